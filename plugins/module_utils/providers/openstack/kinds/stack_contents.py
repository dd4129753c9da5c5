"""Reads the resources of a Heat stack, including those of its nested stacks."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from ....core.errors import Gone
from ....core.model import Ref
from ....domain.openstack import kinds
from ....domain.openstack.details import StackMember
from ..client.session import OpenStackClient, Record, segment

KIND_OF_TYPE = {
    "OS::Nova::Server": kinds.SERVER,
    "OS::Nova::ServerGroup": kinds.SERVER_GROUP,
    "OS::Nova::KeyPair": kinds.KEYPAIR,
    "OS::Neutron::Net": kinds.NETWORK,
    "OS::Neutron::ProviderNet": kinds.NETWORK,
    "OS::Neutron::Subnet": kinds.SUBNET,
    "OS::Neutron::Router": kinds.ROUTER,
    "OS::Neutron::Port": kinds.PORT,
    "OS::Neutron::Trunk": kinds.TRUNK,
    "OS::Neutron::FloatingIP": kinds.FLOATING_IP,
    "OS::Neutron::SecurityGroup": kinds.SECURITY_GROUP,
    "OS::Octavia::LoadBalancer": kinds.LOAD_BALANCER,
    "OS::Cinder::Volume": kinds.VOLUME,
    "OS::Glance::WebImage": kinds.IMAGE,
    "OS::Manila::Share": kinds.SHARE,
}
# Prefixes of the Heat types to ignore: they are only settings, or parts of one of the kinds above.
_HOLD_NOTHING = (
    "OS::Heat::",
    "OS::Octavia::",
    "OS::Neutron::RouterInterface",
    "OS::Neutron::ExtraRoute",
    "OS::Neutron::SecurityGroupRule",
    "OS::Neutron::FloatingIPAssociation",
    "OS::Cinder::VolumeAttachment",
)


def has_known_kind(member: StackMember) -> bool:
    return member.ref.kind in KIND_OF_TYPE.values()


def stack_path(name: str, stack_id: str) -> str:
    """A stack's full path. Heat redirects a path that has only the id."""
    return f"/stacks/{segment(name)}/{segment(stack_id)}"


def members(client: OpenStackClient, path: str) -> Iterator[StackMember]:
    with suppress(Gone):
        aliases = client.get("heat", f"{path}/environment").get("resource_registry") or {}
        yield from _members(client, path, aliases, spared=False)


def _members(client: OpenStackClient, path: str, aliases: Record, spared: bool) -> Iterator[StackMember]:
    try:
        made = [r for r in client.get("heat", f"{path}/resources")["resources"] if r["physical_resource_id"]]
        template = client.get("heat", f"{path}/template") if made else {}
    except Gone:
        return
    definitions = template.get("resources") or template.get("Resources") or {}
    for record in made:
        left = spared or _is_spared(definitions.get(record["resource_name"]) or {})
        kind = _resolved(record["resource_type"], aliases)
        nested = next((link["href"] for link in record["links"] if link["rel"] == "nested"), None)
        if nested:
            yield from _members(client, stack_path(*nested.split("/")[-2:]), aliases, left)
        elif kind in KIND_OF_TYPE or not kind.startswith(_HOLD_NOTHING):
            yield StackMember(Ref(KIND_OF_TYPE.get(kind, kind), record["physical_resource_id"]), left)


def _resolved(kind: str, aliases: Record) -> str:
    """Resolves a type's aliases.

    Heat reports a type as the template spells it, and Magnum's templates use aliases for floating IPs and volumes.
    """
    for _ in aliases:
        if isinstance(aliases.get(kind), str):
            kind = aliases[kind]
    return kind.replace("OS::Neutron::LBaaS::", "OS::Octavia::")


def _is_spared(definition: Record) -> bool:
    policy = definition.get("deletion_policy") or definition.get("DeletionPolicy") or "Delete"
    return "external_id" in definition or policy not in ("Delete", "delete")
