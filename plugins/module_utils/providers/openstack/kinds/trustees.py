"""The Keystone user that Magnum made for a cluster, up to Magnum 22. Keystone deletes the user's trust with it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from ....core.discovery.capabilities import ListsForCluster, RarelyUsed
from ....core.discovery.discover import Discovery
from ....core.model import Link, LinkType, Resource
from ....domain.magnum.drivers import MAKER, UUID
from ....domain.openstack import kinds
from ..client.session import Record
from .keystone import KeystoneKind

# The domain that Magnum's installation guide makes for trustees.
_USUAL_DOMAIN = "magnum"


class Trustees(KeystoneKind, ListsForCluster, RarelyUsed):
    name, member = kinds.TRUSTEE, "user"
    path, collection = "/users", "users"

    def expected(self, discovery: Discovery) -> bool:
        return False

    def list(self) -> Iterable[Resource]:
        return ()

    def resource(self, record: Record) -> Resource:
        return self.build(record, outsider=not record["name"].endswith(f"_{self.client.project_id}"))

    def reread(self, resources: Sequence[Resource]) -> Iterable[Resource]:
        return self.resources(filter(None, map(self.read, resources)))

    def follow(self, discovery: Discovery) -> Iterable[Resource]:
        """Looks for the one name that the cluster's trustee can have. Only an admin may list users."""
        cluster, request = discovery.cluster, self.client.context.request
        uuid = cluster.id if cluster and cluster.maker == MAKER and cluster.id else request.cluster_id or request.name
        if not (self.client.is_admin and self.client.has("magnum") and UUID.fullmatch(uuid)):
            return ()
        name = f"{uuid}_{self.client.project_id}"
        records = [*self.records(name=name)]
        if not records:
            # With a user back end for each domain, Keystone searches only the token's domain unless it is given one.
            domains = self.client.pages("keystone", "/domains", "domains", {"name": _USUAL_DOMAIN})
            records = [record for domain in domains for record in self.records(name=name, domain_id=domain["id"])]
        return [self.resource(record) for record in records if record["name"] == name]

    def relate(self, discovery: Discovery) -> Iterator[Link]:
        """The nodes log in as the trustee, and Magnum follows a delete's progress as the trustee."""
        users = [*discovery.owned(kinds.SERVER), *discovery.owned(kinds.MAGNUM_CLUSTER)]
        for trustee in discovery.owned(self.name):
            yield from (Link(user.ref, LinkType.USES, trustee.ref) for user in users)
