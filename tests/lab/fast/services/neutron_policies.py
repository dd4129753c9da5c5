"""Neutron's subnet pools, QoS policies and segment ranges, and Manila's share networks."""

from __future__ import annotations

from tests.lab.fast.services.base import Call, Collection, Refuse
from tests.lab.fast.services.neutron import Neutron


class SubnetPools(Neutron):
    kind, singular, extension = "subnet_pool", "subnetpool", "subnet_allocation"
    path, plural = "/v2.0/subnetpools", "subnetpools"

    def delete(self, record: dict, call: Call) -> None:
        if self.store.all("subnet", subnetpool_id=record["id"]):
            raise Refuse(400, "Unable to delete subnet pool: Subnet pool has existing allocations.")
        super().delete(record, call)


class QosPolicies(Neutron):
    kind, singular, extension = "qos_policy", "policy", "qos"
    path, plural = "/v2.0/qos/policies", "policies"

    def delete(self, record: dict, call: Call) -> None:
        if not {"admin", "manager"}.intersection(self.store.roles):
            raise Refuse(403, "rule:delete_policy is disallowed by policy")
        if any(self.store.all(kind, qos_policy_id=record["id"]) for kind in ("network", "port", "floating_ip")):
            raise Refuse(409, f"QoS Policy {record['id']} is used by another resource.")
        super().delete(record, call)


class SegmentRanges(Neutron):
    """The lab's Neutron lacks this extension, so the list of extensions does too."""

    kind = singular = "network_segment_range"
    path, plural = "/v2.0/network_segment_ranges", "network_segment_ranges"


class ShareNetworks(Collection):
    kind = singular = "share_network"
    service, path, plural = "manila", "/v2/share-networks", "share_networks"
    has_detail = True
    created, deleted = 200, 202

    def create(self, fields: dict, call: Call) -> dict:
        subnet = {name: fields.pop(name) for name in ("neutron_net_id", "neutron_subnet_id")}
        record = super().create({**fields, "share_network_subnets": [subnet]}, call)
        del record["tags"]
        return record

    def delete(self, record: dict, call: Call) -> None:
        if self.store.all("share", share_network_id=record["id"]):
            raise Refuse(409, f"Can not delete share network {record['id']}, it has shares.")
        super().delete(record, call)


COLLECTIONS = (SubnetPools, QosPolicies, SegmentRanges, ShareNetworks)
