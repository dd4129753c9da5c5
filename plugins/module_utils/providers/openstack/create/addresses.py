"""Attaches floating IPs.

The order of preference is: api_floating_ip, an address that the cluster had before, one from floating_ip_pool, a new
one. A cluster of molecule's also takes an address that any other cluster of molecule's has released.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from ....core import marks
from ....core.cluster import Cluster
from ....core.errors import CloudError, Conflict, Refusal
from ....core.model import Resource
from ....core.text import printable, some
from ....core.unknown import known
from ....domain.create.backend import PlannedChange, Update
from ....domain.molecule import MoleculeRun
from ....domain.openstack import kinds
from ..kinds.floating_ips import FloatingIps
from .marking import role_of
from .parts import Part, refuse_change
from .reservation import is_reserved_by_another, own_tags, reserved
from .state import CreateState

KIND = kinds.FLOATING_IP
# What a released address loses when it is taken. With its old tag, another installer would own the address again.
_EARLIER_OWNERS_TAG = re.compile(rf"(openshiftClusterID|KubernetesCluster|{marks.ROLE}|{marks.MOLECULE})=")


@dataclass(frozen=True)
class WantedAddress:
    # "api" or "bastion".
    role: str
    # Returns the id of the port to attach to, or "" while that port does not exist.
    port_id: Callable[[], str]
    after: Sequence[Hashable]
    given: str = ""

    @property
    def user(self) -> str:
        return "the API" if self.role == "api" else f"the {self.role}"


def _is_free(address: Resource) -> bool:
    return not address.facts["port_id"] and not address.facts.get("port_forwardings")


def _attached(addresses: Iterable[Resource], port_id: str) -> Resource | None:
    return next((address for address in addresses if port_id and address.facts["port_id"] == port_id), None)


def _is_called(address: Resource, entry: str) -> bool:
    return entry.lower() in (address.id, address.name)


class FloatingIpPlanner:
    def __init__(self, state: CreateState, external_id: str) -> None:
        self.state, self.spec, self.external_id = state, state.spec, external_id
        self.known = [address for address in state.graph.of_kind(KIND) if not address.outsider]
        self.by_port = {address.facts["port_id"]: address.name for address in self.known if address.facts["port_id"]}
        self.kind = FloatingIps(state.client)
        self.is_molecule = bool(state.spec.settings.of(MoleculeRun))
        self._promised: set[str] = set()
        # The address that the plan attaches, by role. It is empty if the run allocates one.
        self.planned: dict[str, str] = {}

    def plan(self, need: WantedAddress) -> None:
        state, key, run = self.state, (KIND, need.role), partial(self._attach, need)
        current = _attached(self.known, need.port_id())
        if current:
            if need.given and not _is_called(current, need.given):
                refuse_change("api_floating_ip", current, "the API", need.given)
            updates = state.mark_changes(self._part(need), current) if self._is_ours(current, need) else []
            unmarks = self._outdated_marks(current, need) or own_tags(current, need.port_id())
            if updates or unmarks:
                detail = "remove the cluster's marks" if unmarks else ""
                state.changes.append(PlannedChange(key, "update", KIND, current.name, run, (), detail, updates=updates))
            return
        self._check_named(need)
        for address in self.known:
            if self._is_ours(address, need) and not _is_free(address):
                state.warnings.append(
                    f"This cluster's earlier address {address.name} is in use elsewhere, and is left there. "
                    "The cluster gets another one. To reuse it, disassociate it first."
                )
        choice = next((found for found in self._choices(self.known, need) if found.id not in self._promised), None)
        if choice:
            self._promised.add(choice.id)
        elif self.spec.allocate_floating_ips:
            state.needs[KIND] += 1
        else:
            raise Refusal(
                f"No free floating IP is left for the {need.role}, and allocate_floating_ips is false.",
                "Add one to floating_ip_pool, or set api_floating_ip.",
            )
        self.planned[need.role] = choice.name if choice else ""
        if choice:
            updates = [Update("associated with", "nothing", need.user)]
            change = PlannedChange(key, "update", KIND, choice.name, run, need.after, updates=updates)
        else:
            detail = state.describe(self._part(need))
            change = PlannedChange(key, "create", KIND, state.name(need.role), run, need.after, detail)
        state.changes.append(change)

    def _check_named(self, need: WantedAddress) -> None:
        if unknown := [entry for entry in self.spec.floating_ip_pool if not self._pool(self.known, [entry])]:
            raise Refusal(
                printable(f"floating_ip_pool names {some(unknown)}, which is not a floating IP of this project."),
                "Give addresses, ids, or a tag that they carry.",
            )
        if not need.given:
            return
        address = next((found for found in self.known if _is_called(found, need.given)), None)
        if address is None:
            problem = "is not a floating IP of this project"
        elif not _is_free(address):
            problem = f"is in use by {address.facts['fixed_ip_address'] or 'a port forwarding'}"
        elif address.facts["floating_network_id"] != self.external_id:
            problem = "is not on external_network"
        elif self._is_anothers(address):
            problem = f"belongs to cluster {marks.values(address, marks.OWNER)[0]}"
        else:
            return
        raise Refusal(printable(f"api_floating_ip {need.given} {problem}."), "Give one that exists and is free.")

    def _is_anothers(self, address: Resource) -> bool:
        return bool(marks.values(address, marks.OWNER)) and not self.state.marking.names_us(address)

    def _is_ours(self, address: Resource, need: WantedAddress) -> bool:
        """Whether the cluster owns the address. The one in api_floating_ip is the user's, whatever its marks say."""
        if self._is_named(address) or self._is_anothers(address):
            return False
        if marks.released_values(Cluster.from_key(self.spec.key)).intersection(marks.values(address, marks.RELEASED)):
            # A lasting cluster may want its address back, so a test of the same name must not take it.
            may_take = not self.is_molecule or marks.values(address, marks.MOLECULE)
            return bool(may_take) and role_of(address) in (need.role, "")
        return self.state.marking.names_us(address) and role_of(address) == need.role

    def _is_shared(self, address: Resource) -> bool:
        """Whether a cluster of molecule's has released the address, and nobody has asked to keep it since."""
        found = list(marks.marks_of(address))
        keys = {mark.key for mark in found}
        # A release drops the owner tag last. An owner in the description alone was killed while it took the address.
        is_owned = any(marks.parse(tag).key == marks.OWNER for tag in address.seen_tags)
        is_released = {marks.MOLECULE, marks.RELEASED} <= keys and not is_owned
        request = self.state.client.context.request
        is_kept = any(mark.is_keep_mark for mark in found) or any(_is_called(address, e) for e in request.retain_ids)
        is_kept |= any(marks.parse(tag) in found or tag.lower() in keys for tag in request.retain_tags)
        return self.is_molecule and is_released and not is_kept and not self._is_users(address)

    def _outdated_marks(self, address: Resource, need: WantedAddress) -> list[str]:
        """The keys of the marks that an attached address must lose."""
        keys = [] if self.is_molecule else [marks.MOLECULE]
        if not self._is_ours(address, need):
            if not self._is_users(address):
                return []
            keys = [marks.MOLECULE]
            if self._is_named(address) and self.state.marking.names_us(address):  # create allocated it earlier
                keys += [marks.OWNER, marks.ROLE, marks.EXPIRES]
        return [key for key in keys if marks.values(address, key)]

    def _is_users(self, address: Resource) -> bool:
        return self._is_named(address) or bool(self._pool([address], self.spec.floating_ip_pool))

    def _is_named(self, address: Resource) -> bool:
        return bool(self.spec.api_floating_ip) and _is_called(address, self.spec.api_floating_ip)

    @staticmethod
    def _pool(addresses: Sequence[Resource], entries: Iterable[str]) -> list[Resource]:
        return [
            found for entry in entries for found in addresses if _is_called(found, entry) or entry in found.seen_tags
        ]

    def _choices(self, addresses: Sequence[Resource], need: WantedAddress) -> list[Resource]:
        """The free addresses that could be attached, with the preferred one first."""
        free = [a for a in addresses if _is_free(a) and a.facts["floating_network_id"] == self.external_id]
        free.sort(key=lambda address: (not role_of(address), not self.state.marking.names_us(address), address.name))
        if need.given:
            return [address for address in free if self._is_named(address)]
        pool = self._pool(free, self.spec.floating_ip_pool)
        unclaimed = [a for a in pool if not marks.values(a, marks.OWNER) and not self._is_named(a)]
        shared = filter(self._is_shared, free)
        return [*(address for address in free if self._is_ours(address, need)), *unclaimed, *shared]

    def _part(self, need: WantedAddress) -> Part:
        def body() -> dict[str, str]:
            return {"floating_network_id": self.external_id, "port_id": need.port_id()}

        retained = f"{need.role}_floating_ip" in self.spec.retain
        return Part(KIND, need.role, "", body, retained=retained, detail=f"a new address for {need.user}")

    def _attach(self, need: WantedAddress) -> None:
        state, port_id = self.state, need.port_id()
        addresses = [address for address in self.kind.list() if not address.outsider]
        address, is_new = _attached(addresses, port_id), False
        if address:
            self.kind.drop_tags(address, own_tags(address, port_id))
        else:
            choices = self._choices(addresses, need)
            if choices:
                address = self._take(min(choices, key=lambda each: is_reserved_by_another(each, port_id)), need)
            elif self.spec.allocate_floating_ips and not need.given:
                address, is_new = state.post(self._part(need)), True
            else:
                raise CloudError("someone else has taken the address that was free when this run began")
        if self._is_ours(address, need):
            state.mark(self._part(need), address, is_new)
        if outdated := self._outdated_marks(address, need):
            for fresh in self.kind.reread([address]):
                self.kind.mark(fresh, (), outdated)
        if self._is_users(address) and not self._is_ours(address, need):
            self._unlink_release(address)
        self.by_port[port_id] = address.name

    def _unlink_release(self, address: Resource) -> None:
        """An address that the user supplies is theirs now, so a purge of the cluster that released it must leave it.

        The mark stays, without a value, or an installer's description would make it the old cluster's again.
        """
        if address.markable and any(marks.values(address, marks.RELEASED)):
            for fresh in self.kind.reread([address]):
                self.kind.mark(fresh, [marks.Mark(marks.RELEASED)], (marks.RELEASED_BY,))

    def _take(self, address: Resource, need: WantedAddress) -> Resource:
        """Attaches a free address. If another run takes it first, this raises Conflict and the job picks another."""
        kind, changes = self.kind, {"port_id": need.port_id()}
        with reserved(kind, address, need.port_id()) as fresh:
            if not self._choices([fresh], need):
                raise Conflict(f"the marks of {address.name} have changed")
            if marks.values(fresh, marks.RELEASED) and (self._is_ours(fresh, need) or self._is_shared(fresh)):
                kept = [str(mark) for mark in marks.in_description(known(fresh.description)) if mark.is_keep_mark]
                changes["description"] = " ".join([self.state.marking.description(need.role), *kept])
                if outdated := list(filter(_EARLIER_OWNERS_TAG.match, known(fresh.tags))):
                    kind.drop_tags(fresh, outdated)
                    (fresh,) = kind.reread([fresh])  # for its new revision
            kind.update(fresh, **changes)
        taken = _attached(kind.reread([address]), need.port_id())
        if taken is None:
            raise Conflict(f"{address.name} was taken by someone else")
        return taken
