"""The application credentials that the logged-in user holds for this project."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from ....core.discovery.capabilities import HoldsLogin, RarelyUsed
from ....core.discovery.discover import Discovery
from ....core.errors import Blocked, Forbidden, Gone
from ....core.model import Link, LinkType, Resource
from ....domain.openstack import kinds
from ....domain.openstack.details import ProjectDetails
from ..client.session import OpenStackClient, Record, segment
from .on_demand import OnDemandKind


class ApplicationCredentials(OnDemandKind, HoldsLogin, RarelyUsed):
    name, member = kinds.APPLICATION_CREDENTIAL, "application_credential"
    service, collection = "keystone", "application_credentials"
    follows_in = 2  # in the second pass, the failed listings are known
    holds_marks = False

    def __init__(self, client: OpenStackClient) -> None:
        super().__init__(client)
        self.path = f"/users/{segment(client.user_id)}/application_credentials"
        try:
            self._in_use: Record = client.login.access.application_credential
        except KeyError:
            self._in_use = {}

    def expected(self, discovery: Discovery) -> bool:
        return discovery.cluster is not None and discovery.cluster.maker == "magnum" and not self.client.visiting

    def filters(self) -> Mapping[str, Any]:
        return {}

    def records(self, **filters: Any) -> Iterable[Record]:
        """Keystone answers 404 before Queens, which added application credentials."""
        try:
            return [*super().records(**filters)]
        except Gone:
            if self._in_use:
                raise
            return ()

    def _who_can(self, credential_id: str) -> str:
        user = self.client.login.access.username
        return f"user {user} can remove it after a login with a password, and so can an admin ({credential_id})"

    def resource(self, record: Record) -> Resource:
        refused = f"a restricted application credential may delete none; {self._who_can(record['id'])}"
        beyond_reach = refused if self._in_use.get("restricted") else ""
        return self.build(record, beyond_reach=beyond_reach, details=ProjectDetails(self.client.project_id))

    def ends_access(self, resource: Resource) -> bool:
        return resource.id == self._in_use.get("id")

    def list(self) -> Iterable[Resource]:
        """Without Magnum's record, a credential may be all that has the cluster's name. Other kinds follow from it."""
        return self.resources(self.records()) if self._is_listed_first else ()

    @property
    def _is_listed_first(self) -> bool:
        return bool(self.client.context.request.name) and not self.client.visiting

    def follow(self, discovery: Discovery) -> Iterable[Resource]:
        if self._is_listed_first and not discovery.listing_failures:
            return ()
        found = discovery.graph.of_kind(self.name) if self._is_listed_first else super().follow(discovery)
        if discovery.listing_failures:
            obstacle = f"it goes last, and {discovery.listing_failures[0].kind} could not be listed"
            return [replace(credential, obstacle=obstacle) for credential in found]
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
            raise Blocked(f"{refusal}; {self._who_can(resource.id)}") from None
