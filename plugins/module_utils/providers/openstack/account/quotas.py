"""The project's quotas in Nova, Neutron, Cinder and Octavia, and how much of them each resource takes."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from ....core.errors import Gone
from ....core.model import Resource
from ....domain.account import UNLIMITED, Quota
from ....domain.openstack import kinds
from ..client.session import OpenStackClient, Record, segment
from ..kinds.servers import SOFT_DELETED


class Total(NamedTuple):
    service: str
    # The service's name for the quota.
    quota: str
    kinds: tuple[str, ...]


TOTALS = {
    "servers": Total("nova", "instances", (kinds.SERVER,)),
    "cores": Total("nova", "cores", (kinds.SERVER,)),
    "ram_mb": Total("nova", "ram", (kinds.SERVER,)),
    "addresses": Total("neutron", "floatingip", (kinds.FLOATING_IP,)),
    "load_balancers": Total("octavia", "load_balancer", (kinds.LOAD_BALANCER,)),
    "volumes": Total("cinder", "volumes", (kinds.VOLUME,)),
    "gigabytes": Total("cinder", "gigabytes", (kinds.VOLUME, kinds.SNAPSHOT)),
    "snapshots": Total("cinder", "snapshots", (kinds.SNAPSHOT,)),
    "backups": Total("cinder", "backups", (kinds.BACKUP,)),
    "backup_gigabytes": Total("cinder", "backup_gigabytes", (kinds.BACKUP,)),
    "networks": Total("neutron", "network", (kinds.NETWORK,)),
    "subnets": Total("neutron", "subnet", (kinds.SUBNET,)),
    "routers": Total("neutron", "router", (kinds.ROUTER,)),
    "ports": Total("neutron", "port", (kinds.PORT, kinds.ROUTER_INTERFACE)),
    "security_groups": Total("neutron", "security_group", (kinds.SECURITY_GROUP,)),
    "security_group_rules": Total("neutron", "security_group_rule", (kinds.SECURITY_GROUP,)),
}
_ONE_EACH = {
    kinds.FLOATING_IP: "addresses",
    kinds.LOAD_BALANCER: "load_balancers",
    kinds.NETWORK: "networks",
    kinds.SUBNET: "subnets",
    kinds.ROUTER: "routers",
    kinds.PORT: "ports",
    kinds.ROUTER_INTERFACE: "ports",
}
_SIZED = {
    kinds.VOLUME: ("volumes", "gigabytes"),
    kinds.SNAPSHOT: ("snapshots", "gigabytes"),
    kinds.BACKUP: ("backups", "backup_gigabytes"),
}


def amounts(resource: Resource) -> Mapping[str, int]:
    record = resource.facts
    if resource.kind == kinds.SERVER and resource.state != SOFT_DELETED:  # Nova does not count a soft-deleted one
        flavor = record.get("flavor") or {}
        return {"servers": 1, "cores": flavor.get("vcpus") or 0, "ram_mb": flavor.get("ram") or 0}
    if resource.kind in _SIZED:
        number, size = _SIZED[resource.kind]
        return {number: 1, size: record.get("size") or 0}
    if resource.kind == kinds.SECURITY_GROUP:
        return {"security_groups": 1, "security_group_rules": len(record.get("security_group_rules") or ())}
    return {_ONE_EACH[resource.kind]: 1} if resource.kind in _ONE_EACH else {}


def read_quotas(client: OpenStackClient, service: str) -> dict[str, Quota]:
    found = _document(client, service)
    return {name: _quota(found.get(total.quota)) for name, total in TOTALS.items() if total.service == service}


def _document(client: OpenStackClient, service: str) -> Record:
    project = segment(client.project_id)
    if service == "nova":
        return dict(client.get(service, f"/os-quota-sets/{project}/detail")["quota_set"])
    if service == "cinder":
        return dict(client.get(service, f"/os-quota-sets/{project}", params={"usage": "true"})["quota_set"])
    if service == "octavia":
        return dict(client.get(service, f"/lbaas/quotas/{project}")["quota"])
    with suppress(Gone):  # only Neutron's database drivers offer the details
        return dict(client.get(service, f"/quotas/{project}/details")["quota"])
    return dict(client.get(service, f"/quotas/{project}")["quota"])


def _quota(entry: Any) -> Quota:
    """Octavia, and Neutron without the details, give the limit alone."""
    fields = entry if isinstance(entry, dict) else {"limit": entry}
    used, limit = fields.get("used", fields.get("in_use")), fields.get("limit")
    return Quota(
        None if used is None else int(used) + int(fields.get("reserved") or 0),
        None if limit is None else max(int(limit), UNLIMITED),
    )
