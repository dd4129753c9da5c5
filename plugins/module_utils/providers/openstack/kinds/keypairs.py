"""Nova keypairs. A keypair belongs to a user, not to a project, and its name is its id."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ....core.discovery.capabilities import ListsForCluster, ReadsContents
from ....core.discovery.discover import Discovery
from ....core.errors import Forbidden, Refusal
from ....core.model import Ref, Resource
from ....core.planning.plan import Action, Plan, StepKey
from ....core.text import printable, some
from ....core.timing import retrying
from ....domain.openstack import kinds
from ....domain.openstack.details import ProjectDetails, StackDetails
from ....domain.openstack.kinds import PROVIDER
from ..client.session import OpenStackClient, Record, segment
from .project_users import ProjectUsers
from .rest import RestKind

# Our own keypairs end in a hash of the project and the cluster. The maker checks the hash.
_HASHED = re.compile(r".*-[0-9a-f]{12}")


class UsersKeypair(NamedTuple):
    user_id: str
    name: str

    @classmethod
    def of_server(cls, record: Any) -> UsersKeypair:
        return cls(record.get("user_id") or "", record.get("key_name") or "")


class Keypairs(RestKind, ListsForCluster, ReadsContents):
    name, member = kinds.KEYPAIR, "keypair"
    service, path, collection = "nova", "/os-keypairs", "keypairs"
    holds_marks = False

    def __init__(self, client: OpenStackClient) -> None:
        super().__init__(client)
        self._users = ProjectUsers(client)
        # The keypairs that an admin has found by user, by their id in this run.
        self._by_id_of_others: dict[str, UsersKeypair] = {}
        # For each keypair name on the cluster's servers, the users who made those servers. Kept after they have gone.
        self._creators: dict[str, set[str]] = defaultdict(set)

    def records(self, **filters: Any) -> Iterator[Record]:
        return (record["keypair"] for record in self.client.pages("nova", self.path, self.collection, filters))

    def list(self) -> Iterable[Resource]:
        """An admin's own keypairs have nothing to do with a project that the admin visits."""
        return () if self.client.visiting else super().list()

    def resource(self, record: Record) -> Resource:
        # The fingerprint shows when a keypair was replaced by another of the same name.
        return self._keypair(record["name"], description=record["fingerprint"])

    def _keypair(self, name: str, id: str = "", **fields: Any) -> Resource:
        details = ProjectDetails(self.client.project_id)
        return Resource(PROVIDER, Ref(self.name, id or name), name, details=details, **fields)

    def path_of(self, resource: Resource) -> str:
        if other := self._by_id_of_others.get(resource.id):
            return f"{self.path}/{segment(other.name)}?user_id={segment(other.user_id)}"
        return super().path_of(resource)

    def fetch(self, ids: Sequence[str]) -> Iterable[Resource]:
        """Leaves other users' keypairs to `follow`. By its name alone, Nova would show the login's own."""
        return () if self.client.visiting else super().fetch([id for id in ids if id not in self._by_id_of_others])

    def reread(self, resources: Sequence[Resource]) -> Iterable[Resource]:
        own = [resource for resource in resources if resource.id not in self._by_id_of_others]
        found = [each for each in super().reread(own) if each.id not in self._by_id_of_others]
        for resource in resources:
            if resource.id in self._by_id_of_others and (record := self.read(resource)):
                found.append(self._keypair(record["name"], resource.id, description=record["fingerprint"]))
        return found

    def follow(self, discovery: Discovery) -> Iterable[Resource]:
        """Adds other users' keypairs. An admin lists them. Anyone else sees their names on the cluster's servers."""
        if not (self.client.context.request.name or discovery.cluster_resources.owned):
            return ()
        if self.client.is_admin:
            try:
                return [*self._of_others(discovery)]
            except Forbidden:
                if self.client.visiting:
                    raise
        keypairs = sorted({UsersKeypair.of_server(server.facts) for server in discovery.owned(kinds.SERVER)})
        return [
            self._keypair(name, beyond_reach=f"it belongs to user {user_id}; only they or an admin can remove it")
            for user_id, name in keypairs
            if name and user_id != self.client.user_id and Ref(self.name, name) not in discovery.graph
        ]

    def _of_others(self, discovery: Discovery) -> Iterator[Resource]:
        """Only those that this project's servers used, or that have a hash. The rest serve the users' other work."""
        servers = [server.facts for server in discovery.graph.of_kind(kinds.SERVER) if not server.outsider]
        used = {*map(UsersKeypair.of_server, (*servers, *self._users.deleted_servers)), *self._by_id_of_others.values()}

        def of_user(user_id: str) -> Iterator[Resource]:
            for record in self.records(user_id=user_id):
                if (user_id, record["name"]) in used or _HASHED.fullmatch(record["name"]):
                    yield replace(self.resource(record), facts={"user_id": user_id})

        for keypair in self.each(of_user, self._users.others(discovery)):
            id = self._id_of(UsersKeypair(keypair.facts["user_id"], keypair.name), discovery)
            yield replace(keypair, ref=Ref(self.name, id))

    def _id_of(self, keypair: UsersKeypair, discovery: Discovery) -> str:
        """Two users can have keypairs of one name. The second gets the id `<name>@<user id>`."""
        id = f"{keypair.name}@{keypair.user_id}"
        is_free = self._by_id_of_others.get(keypair.name, keypair) == keypair
        if is_free and id not in self._by_id_of_others and Ref(self.name, keypair.name) not in discovery.graph:
            id = keypair.name
        self._by_id_of_others[id] = keypair
        return id

    def contents(self, discovery: Discovery) -> Iterator[Resource]:
        """Keeps a keypair that has the cluster's name but serves other work too, or instead."""
        servers = discovery.owned(kinds.SERVER)
        for user_id, name in (UsersKeypair.of_server(server.facts) for server in servers):
            self._creators[name].add(user_id)
        for keypair in discovery.owned(self.name):
            other = self._by_id_of_others.get(keypair.id)
            holder, creators = other.user_id if other else self.client.user_id, self._creators[keypair.name]
            if keypair.beyond_reach:
                continue
            if creators and holder not in creators and not _HASHED.fullmatch(keypair.name):
                reason = f"it is not the cluster's: its servers have user {some(sorted(creators))}'s key of this name"
                yield replace(keypair, beyond_reach=reason)
            elif other and (users := self._servers_with(other, but={server.id for server in servers})):
                yield replace(keypair, beyond_reach=f"user {holder} also uses it for {some(users, 2)}")

    def _servers_with(self, keypair: UsersKeypair, but: set[str]) -> Sequence[str]:
        """Looks in every project."""
        query = {"all_tenants": 1, "user_id": keypair.user_id}
        return [
            f"server {server['name']} of project {server['tenant_id']}"
            for server in self.client.pages("nova", "/servers/detail", "servers", query)
            if UsersKeypair.of_server(server) == keypair and server["id"] not in but
        ]

    def vet(self, discovery: Discovery, plan: Plan) -> None:
        """Heat deletes a stack's keypair by its name, as whoever deletes the stack."""
        for stack in discovery.owned(kinds.STACK) if self.client.visiting else ():
            names = {id for (kind, id), spared in StackDetails.of(stack).members if kind == self.name and not spared}
            if names and StepKey(Action.DELETE, stack.ref) in plan.steps:
                own = retrying(lambda: {record["name"] for record in self.records()}, self.client.context.deadline)
                if at_risk := sorted(names & own):
                    raise Refusal(
                        printable(f"Deleting {stack.label} would make Heat delete your own keypair {some(at_risk)}."),
                        "Run as an admin who has no keypair of that name.",
                    )
