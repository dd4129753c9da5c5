"""Nova keypairs. A keypair belongs to a user, not to a project, and its name is its id."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from ....core.discovery.capabilities import ListsForCluster
from ....core.discovery.discover import Discovery
from ....core.model import Ref, Resource
from ....domain.openstack import kinds
from ....domain.openstack.details import ProjectDetails
from ....domain.openstack.kinds import PROVIDER
from ..client.session import Record
from .rest import RestKind


class Keypairs(RestKind, ListsForCluster):
    name, member = kinds.KEYPAIR, "keypair"
    service, path, collection = "nova", "/os-keypairs", "keypairs"
    holds_marks = False

    def records(self, **filters: Any) -> Iterator[Record]:
        return (record["keypair"] for record in self.client.pages("nova", self.path, self.collection))

    def resource(self, record: Record) -> Resource:
        # The fingerprint shows when a keypair was replaced by another of the same name.
        return self._keypair(record["name"], description=record["fingerprint"])

    def _keypair(self, name: str, **fields: Any) -> Resource:
        return Resource(PROVIDER, Ref(self.name, name), name, details=ProjectDetails(self.client.project_id), **fields)

    def follow(self, discovery: Discovery) -> Iterable[Resource]:
        """Adds other users' keypairs. Nova does not list them, but their names show on the cluster's servers."""
        creators = {
            server.facts["key_name"]: server.facts["user_id"]
            for server in discovery.owned(kinds.SERVER)
            if server.facts.get("key_name") and server.facts["user_id"] != self.client.user_id
        }
        return [
            self._keypair(name, beyond_reach=f"it belongs to user {user_id}; only they or an admin can remove it")
            for name, user_id in creators.items()
            if Ref(self.name, name) not in discovery.graph
        ]
