"""The application credentials for this project: those of the logged-in user and, for an admin, of other users."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ....core.discovery.capabilities import HoldsLogin, RarelyUsed
from ....core.discovery.discover import Discovery
from ....core.errors import Blocked, Forbidden, Gone
from ....core.model import Link, LinkType, Resource
from ....domain.openstack import kinds
from ....domain.openstack.details import ProjectDetails
from ..client.session import OpenStackClient, Record, segment
from .keystone import KeystoneKind
from .on_demand import OnDemandKind
from .project_users import ProjectUsers


def _path(user_id: str) -> str:
    return f"/users/{segment(user_id)}/application_credentials"


class ApplicationCredentials(OnDemandKind, KeystoneKind, HoldsLogin, RarelyUsed):
    name, member = kinds.APPLICATION_CREDENTIAL, "application_credential"
    collection = "application_credentials"
    follows_in = 2  # in the second pass, the failed listings are known

    def __init__(self, client: OpenStackClient) -> None:
        super().__init__(client)
        self.path = _path(client.user_id)
        self._users = ProjectUsers(client)
        self._listed_users: Sequence[str] = ()
        try:
            self._in_use: Record = client.login.access.application_credential
        except KeyError:
            self._in_use = {}

    def expected(self, discovery: Discovery) -> bool:
        return discovery.cluster is not None and discovery.cluster.maker == "magnum"

    def records(self, **filters: Any) -> Iterable[Record]:
        """The login's own. Keystone answers 404 before Queens, which added application credentials."""
        try:
            return () if self.client.visiting else [*self.client.pages(self.service, self.path, self.collection)]
        except Gone:
            if self._in_use:
                raise
            return ()

    def _of_users(self, user_ids: Sequence[str]) -> Iterator[Resource]:
        def of_user(user_id: str) -> Iterator[Resource]:
            # A deleted user is a 404. In the login's own project, a role called admin may not reach other users.
            with suppress(Gone) if self.client.visiting else suppress(Gone, Forbidden):
                for record in self.client.pages(self.service, _path(user_id), self.collection):
                    if record["project_id"] == self.client.project_id:
                        yield self.resource({**record, "user_id": user_id})

        return self.each(of_user, user_ids)

    def path_of(self, resource: Resource) -> str:
        return f"{_path(resource.facts.get('user_id') or self.client.user_id)}/{segment(resource.id)}"

    def reread(self, resources: Sequence[Resource]) -> Iterable[Resource]:
        return self.resources(filter(None, map(self.read, resources)))

    def _who_can(self, record: Mapping[str, Any]) -> str:
        user = record.get("user_id") or self.client.user_id
        user = self.client.login.access.username if user == self.client.user_id else user
        return f"user {user} can remove it after a login with a password, and so can an admin ({record['id']})"

    def resource(self, record: Record) -> Resource:
        refused = f"a restricted application credential may delete none; {self._who_can(record)}"
        beyond_reach = refused if self._in_use.get("restricted") else ""
        return self.build(record, beyond_reach=beyond_reach, details=ProjectDetails(self.client.project_id))

    def ends_access(self, resource: Resource) -> bool:
        return resource.id == self._in_use.get("id")

    def list(self) -> Iterable[Resource]:
        """Without Magnum's record, a credential may be all that has the cluster's name. Other kinds follow from it."""
        if not self.client.context.request.name:
            return ()
        self._listed_users = self._users.others()
        return [*self.resources(self.records()), *self._of_users(self._listed_users)]

    def follow(self, discovery: Discovery) -> Iterable[Resource]:
        """Adds the credentials of the users whom only the cluster's resources name."""
        is_listed = bool(self.client.context.request.name)
        if not (is_listed or discovery.cluster or discovery.cluster_resources.owned):
            return ()
        found = [] if is_listed else [*super().follow(discovery)]
        found += self._of_users([user for user in self._users.others(discovery) if user not in self._listed_users])
        if discovery.listing_failures:
            obstacle = f"it goes last, and {discovery.listing_failures[0].kind} could not be listed"
            return [replace(each, obstacle=obstacle) for each in (*discovery.graph.of_kind(self.name), *found)]
        return found

    def relate(self, discovery: Discovery) -> Iterator[Link]:
        """Makes the credential the last delete.

        The credential of this run's login also stays while any resource stays, because the next run may need it to log
        in.
        """
        others = [ref for ref in discovery.cluster_resources.owned if ref.kind != self.name]
        for credential in discovery.owned(self.name):
            yield from (
                Link(ref, LinkType.USES if self.ends_access(credential) else LinkType.PRECEDES, credential.ref)
                for ref in others
            )

    def delete(self, resource: Resource) -> None:
        try:
            super().delete(resource)
        except Forbidden as refusal:
            raise Blocked(f"{refusal}; {self._who_can(resource.facts)}") from None
