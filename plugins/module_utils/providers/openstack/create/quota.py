"""Checks before the first write that the project's quotas allow everything that the plan creates."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ....core.errors import CloudError, Refusal
from ....core.timing import retrying
from ....domain.create.spec import BASTION
from ....domain.openstack import kinds
from .state import CreateState

# Maps our name for a quota to the service's name for it.
_NEUTRON = {
    **{
        kind: kind
        for kind in (kinds.NETWORK, kinds.SUBNET, kinds.ROUTER, kinds.PORT, kinds.SECURITY_GROUP, "security_group_rule")
    },
    kinds.FLOATING_IP: "floatingip",
}
_NOVA = {"server": "instances", "cores": "cores", "ram": "ram", "server_group": "server_groups", "keypair": "key_pairs"}
_CINDER = {kinds.VOLUME: "volumes", "gigabytes": "gigabytes"}
_OCTAVIA = {"load_balancer": "load_balancer"}
# These quotas limit each resource, not the project.
_FOR_EACH = {"nova": "metadata_items", "cinder": "per_volume_gigabytes"}


class QuotaUsage(NamedTuple):
    name: str
    needed: int
    used: int
    # Negative or None when there is no limit.
    limit: int | None

    @property
    def exceeded(self) -> bool:
        return self.needed > 0 and self.limit is not None and 0 <= self.limit < self.used + self.needed

    def __str__(self) -> str:
        room = (
            f"the limit is {self.limit}"
            if self.name in _FOR_EACH.values()
            else f"{self.used} of {self.limit} are in use"
        )
        return f"{self.name}: needs {self.needed}, and {room}"


def need_storage(state: CreateState, type_name: str, size: int, grown_from: int = 0) -> None:
    """Counts a new volume, or the growth of one, against the project's quotas and those of its type."""
    state.needs.update(gigabytes=size - grown_from)
    state.largest["per_volume_gigabytes"] = max(size, state.largest["per_volume_gigabytes"])
    if type_name:
        state.needs.update({f"gigabytes_{type_name}": size - grown_from, f"volumes_{type_name}": int(not grown_from)})


def check_quota(state: CreateState) -> None:
    short = []
    cinder = _CINDER | {name: name for name in state.needs if name.startswith(("gigabytes_", "volumes_"))}
    for service, names in (("neutron", _NEUTRON), ("nova", _NOVA), ("cinder", cinder), ("octavia", _OCTAVIA)):
        if any(state.needs[name] for name in names) or state.largest[_FOR_EACH.get(service, "")]:
            try:
                short += [quota for quota in _read(state, service, names) if quota.exceeded]
            except CloudError as error:
                state.warnings.append(
                    f"The quota of {service} could not be checked: {error}. If the run fails, check that quota."
                )
    if short:
        details = "; ".join(map(str, short))
        raise Refusal(
            f"The project's quota is too small. {details}.",
            "Delete unused resources, ask for a higher quota, or make the cluster smaller.",
        )


def _read(state: CreateState, service: str, names: Mapping[str, str]) -> Iterator[QuotaUsage]:
    project = state.client.project_id
    path, key, query = {
        "neutron": (f"/quotas/{project}/details", "quota", None),
        "nova": (f"/os-quota-sets/{project}/detail", "quota_set", None),
        "cinder": (f"/os-quota-sets/{project}", "quota_set", {"usage": "true"}),
        "octavia": (f"/lbaas/quotas/{project}", "quota", None),
    }[service]
    deadline = state.client.context.deadline
    quotas = retrying(lambda: state.client.get(service, path, params=query), deadline)[key]
    for ours, theirs in names.items():
        entry = quotas.get(theirs)
        if not isinstance(entry, dict):  # Octavia gives the limit alone
            entry = {"limit": entry}
        # Nova always says that no keypair is in use.
        counted = len(state.graph.of_kind(ours)) if ours in (kinds.KEYPAIR, kinds.LOAD_BALANCER) else 0
        used = counted or entry.get("used", entry.get("in_use", 0)) + entry.get("reserved", 0)
        yield QuotaUsage(theirs, state.needs[ours], used - _freed(state, ours), entry["limit"])
    if name := _FOR_EACH.get(service):
        yield QuotaUsage(name, state.largest[name], 0, quotas.get(name, {}).get("limit"))
    if service == "nova" and state.needs[kinds.SERVER]:
        largest = max(group.count for group in state.spec.groups if group.name != BASTION)
        yield QuotaUsage("server_group_members", largest, 0, quotas.get("server_group_members", {}).get("limit"))


def _freed(state: CreateState, name: str) -> int:
    """How much of a quota is freed by deleting the failed resources, which happens before anything is created."""
    broken = [state.graph[ref] for ref in state.broken]
    if name in ("cores", "ram"):
        return sum(r.facts["flavor"]["vcpus" if name == "cores" else "ram"] for r in broken if r.kind == kinds.SERVER)
    unit, _, type_name = name.partition("_")
    if unit in ("gigabytes", "volumes"):
        volumes = [r for r in broken if r.kind == kinds.VOLUME and type_name in ("", r.facts["volume_type"])]
        return sum(volume.facts["size"] if unit == "gigabytes" else 1 for volume in volumes)
    return sum(resource.kind == name for resource in broken)
