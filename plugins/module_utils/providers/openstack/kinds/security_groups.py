"""Security groups."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ....core.model import Link, LinkType, Ref, Resource, Role
from ....domain.openstack import kinds
from ..client.session import Record
from .neutron import NeutronKind


class SecurityGroups(NeutronKind):
    name, member = kinds.SECURITY_GROUP, "security_group"
    role = Role.FIREWALL
    path, collection = "/security-groups", "security_groups"
    extension = "security-group"

    def records(self, **filters: Any) -> Iterable[Record]:
        if filters or not self.client.visiting:
            return super().records(**filters)
        # A listing makes a default group in the first project that it names, even in one that was deleted.
        records = super().records(project_id=[self.client.login.access.project_id, self.client.project_id])
        return (record for record in records if record.get("project_id") != self.client.login.access.project_id)

    def resource(self, record: Record) -> Resource:
        ref = self.ref(record)
        # Neutron silently removes a rule when the group that it admits is deleted.
        links = tuple(
            Link(
                ref,
                LinkType.WANTS,
                Ref(self.name, rule["remote_group_id"]),
                f"rule {rule['id']} of security group {record['name']} admits only this group, and goes with it",
            )
            for rule in record.get("security_group_rules") or ()
            if rule.get("remote_group_id") not in (None, ref.id)
        )
        return self.build(record, links=links)
