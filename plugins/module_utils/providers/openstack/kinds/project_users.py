"""Finds the users who may hold a cluster's keypairs and application credentials. Those are listed user by user."""

from __future__ import annotations

from functools import cached_property

from ....core.discovery.discover import Discovery
from ....domain.openstack import kinds
from ..client.session import OpenStackClient, Record

# The kinds whose records name the user who made them.
_NAMING_KINDS = (kinds.SERVER, kinds.SERVER_GROUP, kinds.VOLUME, kinds.MAGNUM_CLUSTER)
_DELETED_SERVERS_READ = 200


class ProjectUsers:
    def __init__(self, client: OpenStackClient) -> None:
        self._client = client
        # Kept for the whole run, because the resources that named these users are deleted.
        self._creators: set[str] = set()

    def others(self, discovery: Discovery | None = None) -> list[str]:
        """The ids of the users to ask about, other than the login's own user in its own project.

        Only an admin may ask about another user. In another project, the members count too, and so do the users
        of deleted servers: a user who has left has no role any more.
        """
        client = self._client
        if not client.is_admin:
            return []
        owned = [each for kind in _NAMING_KINDS for each in discovery.owned(kind)] if discovery else []
        self._creators.update(filter(None, (resource.facts.get("user_id") for resource in owned)))
        if not client.visiting:
            return sorted(self._creators - {client.user_id})
        return sorted({*self._creators, *self._members, *(server["user_id"] for server in self.deleted_servers)})

    @cached_property
    def _members(self) -> set[str]:
        if self._client.project_deleted:
            return set()
        query = {"scope.project.id": self._client.project_id, "effective": "true"}
        assignments = self._client.pages("keystone", "/role_assignments", "role_assignments", query)
        return {assignment["user"]["id"] for assignment in assignments}

    @cached_property
    def deleted_servers(self) -> list[Record]:
        """The newest deleted servers of a project that an admin visits. Nova shows them until it archives them."""
        client = self._client
        if not (client.visiting and client.has("nova")) or kinds.SERVER in client.context.request.skip_kinds:
            return []
        query = {"all_tenants": 1, "tenant_id": client.project_id, "deleted": True, "limit": _DELETED_SERVERS_READ}
        servers = client.get("nova", "/servers/detail", params=query).get("servers") or ()
        return [
            {"user_id": server["user_id"], "key_name": server.get("key_name")}
            for server in servers
            if server.get("tenant_id") == client.project_id and server.get("user_id")
        ]
