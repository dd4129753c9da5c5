"""Networks and subnets."""

from __future__ import annotations

from collections.abc import Iterable

from ....core.discovery.discover import Survey
from ....core.model import Link, Ref, Resource, Tie
from ..client.session import Record
from .neutron import NeutronKind


class Networks(NeutronKind):
    name = member = "network"
    path, collection = "/networks", "networks"

    def resource(self, record: Record) -> Resource:
        ref = self.ref(record)
        subnets = [Ref("subnet", subnet_id) for subnet_id in record["subnets"]]
        return self.build(record, links=tuple(Link(ref, tie, s) for s in subnets for tie in (Tie.TAKES, Tie.WANTS)))


class Subnets(NeutronKind):
    name = member = "subnet"
    path, collection = "/subnets", "subnets"

    def resource(self, record: Record) -> Resource:
        return self.build(record, links=(Link(self.ref(record), Tie.USES, Ref("network", record["network_id"])),))

    def follow(self, survey: Survey) -> Iterable[Resource]:
        """Another project's subnet on our network would go with it."""
        subnet_ids = (subnet_id for network in survey.owned("network") for subnet_id in network.facts["subnets"])
        unseen = [subnet_id for subnet_id in subnet_ids if Ref("subnet", subnet_id) not in survey.inventory]
        return self.resources(self.records_with("id", unseen))
