"""Decides whether each resource is deleted, released, retained or blocked (docs/safety.md, rules 3 to 6)."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Mapping
from enum import Enum
from typing import NamedTuple

from ..model import KEEPING_LINKS, Link, LinkType, Outcome, Ref
from ..ownership.cluster_resources import ClusterResources
from ..remedy import Remedy
from ..request import Request
from ..resource_graph import ResourceGraph
from ..text import some
from ..unknown import Unknown
from .release import release_reasons
from .retention import Retention

GOING = (Outcome.DELETED, Outcome.RELEASED)
_BLOCKERS_NAMED = 3


class Decision(NamedTuple):
    outcome: Outcome
    evidence: str
    reason: str = ""
    # The other resources that make this one stay, if any.
    held_by: tuple[Ref, ...] = ()
    # For a blocked resource: everything that is in its way. `held_by` has only those that the reason names.
    blockers: tuple[Ref, ...] = ()
    remedy: Remedy | None = None


class _Standing(Enum):
    """What a blocking resource is to the cluster. The report shows the value in brackets after its name."""

    RETAINED = "retained"
    HELD_BACK = "held back"
    UNPROVEN = "unproven"
    FOREIGN = "not this cluster's"
    NOT_EXAMINED = "not examined"


class BlockReason(NamedTuple):
    """Why an owned resource cannot be deleted now, for a cause other than a link, such as a failed listing."""

    reason: str
    outcome: Outcome = Outcome.BLOCKED
    remedy: Remedy | None = None


def decide(
    graph: ResourceGraph,
    cluster_resources: ClusterResources,
    retention: Retention,
    request: Request,
    blocks: Mapping[Ref, BlockReason],
    unlisted_kinds: frozenset[str] = frozenset(),
) -> dict[Ref, Decision]:
    return _Decider(graph, cluster_resources, retention, request, unlisted_kinds).decisions(blocks)


class _Decider:
    def __init__(
        self,
        graph: ResourceGraph,
        cluster_resources: ClusterResources,
        retention: Retention,
        request: Request,
        unlisted_kinds: frozenset[str],
    ) -> None:
        self.graph = graph
        self.cluster_resources = cluster_resources
        self.owned = cluster_resources.owned
        self.retention = retention
        self.request = request
        self.unlisted_kinds = unlisted_kinds
        # Each retained resource and all that it needs, with the reason and what needs it. Some are not the cluster's.
        self.retained: dict[Ref, tuple[str, tuple[Ref, ...]]] = {}
        self.blocked: set[Ref] = set()
        self.releases = release_reasons(self.owned, retention)

    def decisions(self, blocks: Mapping[Ref, BlockReason]) -> dict[Ref, Decision]:
        self._spread_retention()
        blocks = {
            ref: block
            for ref in self.owned
            if ref not in self.retained and (block := blocks.get(ref) or self._obstacle(ref))
        }
        self._spread_blocks(blocks)
        decisions = dict(self._not_owned())
        for ref, proof in self.owned.items():
            if ref in self.retained and not self._waits_for_unproven_node(ref):
                decisions[ref] = Decision(Outcome.RETAINED, proof.evidence, *self.retained[ref])
            elif ref in blocks:
                block = blocks[ref]
                decisions[ref] = Decision(block.outcome, proof.evidence, block.reason, remedy=block.remedy)
            elif ref in self.blocked or ref in self.retained:
                decisions[ref] = self._blocked(ref, proof.evidence)
            else:
                decisions[ref] = self._removed(ref, proof.evidence)
        return decisions

    def _waits_for_unproven_node(self, ref: Ref) -> bool:
        """True when it is retained only for another resource's sake, and a possible node of the cluster needs it too.

        It is then reported as blocked, so that a retained volume cannot make a run complete while such nodes run.
        """
        _, held_by = self.retained[ref]
        users = self.graph.sources(ref, LinkType.KEEPS) if held_by else ()
        unproven = (user for user in users if user.ref in self.cluster_resources.unproven)
        return any(self.graph.is_node(user) and not self.retention.keep_reason(user) for user in unproven)

    def _obstacle(self, ref: Ref) -> BlockReason | None:
        resource = self.graph[ref]
        if lock := resource.lock.reason if isinstance(resource.lock, Unknown) else resource.lock:
            return BlockReason(lock)
        return BlockReason(resource.obstacle, remedy=resource.remedy) if resource.obstacle else None

    def _spread_retention(self) -> None:
        queue: deque[tuple[Ref, Ref]] = deque()
        marked = (ref for ref in self.cluster_resources.user_provided if self._is_marked_part(ref))
        for ref in (*self.owned, *sorted(self.retention.named), *marked, *self._retained_users()):
            reason = self.retention.reason(self.graph[ref])
            if reason and ref not in self.retained:
                self.retained[ref] = (reason, ())
                queue.append((ref, ref))
        while queue:
            ref, root = queue.popleft()
            for link in self.graph.links_from(ref):
                needed = link.link_type in KEEPING_LINKS or link.link_type is LinkType.WANTS
                if needed and link.target not in self.retained and link.target in self.graph:
                    self.retained[link.target] = (f"needed by retained {self.graph.label(root)}", (ref,))
                    queue.append((link.target, root))

    def _retained_users(self) -> list[Ref]:
        """Finds resources that the cluster does not own, but that have a keep mark and need one of its resources."""
        users: set[Ref] = set()
        stack = list(self.owned)
        while stack:
            for link in self.graph.links_to(stack.pop()):
                foreign = link.source not in self.owned and link.source in self.graph
                if foreign and link.link_type in KEEPING_LINKS and link.source not in users and not self._lets_go(link):
                    users.add(link.source)
                    stack.append(link.source)
        resources = (self.graph[ref] for ref in sorted(users))
        return [resource.ref for resource in resources if not resource.outsider and self.retention.mark_on(resource)]

    def _lets_go(self, link: Link) -> bool:
        user_provided = self.cluster_resources.user_provided.get(link.source)
        return user_provided is not None and link.target in user_provided.lets_go

    def _is_marked_part(self, ref: Ref) -> bool:
        """Whether a user-provided resource has a keep mark and would be deleted along with its user.

        An example is a port that Nova made for a server.
        """
        wanted = (link.target for link in self.graph.links_from(ref) if link.link_type is LinkType.WANTS)
        holders = {link.source for link in self.graph.links_to(ref) if link.link_type is LinkType.USES}
        return not holders.isdisjoint(wanted) and bool(self.retention.mark_on(self.graph[ref]))

    def _spread_blocks(self, blocks: Mapping[Ref, BlockReason]) -> None:
        self.blocked = set(blocks)
        free = [ref for ref in self.owned if ref not in self.retained and ref not in blocks]
        self.blocked.update([ref for ref in free if any(self._blockers(ref))])
        queue = deque(self.blocked)
        while queue:
            ref = queue.popleft()
            needs = (link.target for link in self.graph.links_from(ref) if self._passes_block(link))
            cascades = (link.source for link in self.graph.links_to(ref) if link.link_type is LinkType.TAKES)
            for other in (*needs, *cascades):
                if other in self.owned and other not in self.retained and other not in self.blocked:
                    self.blocked.add(other)
                    queue.append(other)

    @staticmethod
    def _passes_block(link: Link) -> bool:
        return link.link_type in KEEPING_LINKS or link.link_type is LinkType.PRECEDES

    def _stays(self, ref: Ref) -> bool:
        if ref in self.owned:
            return ref in self.retained or ref in self.blocked
        return ref in self.graph

    def _unseen(self, ref: Ref) -> bool:
        return ref.kind in self.unlisted_kinds and ref not in self.graph

    def _blockers(self, ref: Ref) -> Iterator[tuple[str, Ref]]:
        for link in self.graph.links_to(ref):
            if self._lets_go(link):
                continue
            if link.link_type in KEEPING_LINKS and (self._stays(link.source) or self._unseen(link.source)):
                yield "needed by", link.source
            elif link.link_type is LinkType.HOLDS and link.source not in self.graph:
                yield "attached to", link.source
            elif link.link_type is LinkType.PRECEDES and link.source in self.blocked:
                yield "must wait for", link.source
        for link in self.graph.links_from(ref):
            if link.link_type is LinkType.TAKES and (self._unseen(link.target) or self._stays(link.target)):
                yield "its delete would also remove", link.target

    def _blocked(self, ref: Ref, evidence: str) -> Decision:
        # List foreign resources first, because the user has to deal with those.
        blockers = sorted(set(self._blockers(ref)), key=lambda found: (found[1] in self.owned, found))
        relation = blockers[0][0]
        others = tuple(other for how, other in blockers if how == relation)
        shown = [other for other in others if not self._is_our_incidental(other)] or list(others)
        standings = [self._standing(other) for other in shown]
        labels = (f"{self.graph.label(other)} [{each.value}]" for other, each in zip(shown, standings, strict=True))
        reason = f"{relation} {some(labels, _BLOCKERS_NAMED)}"
        return Decision(Outcome.BLOCKED, evidence, reason, tuple(shown), tuple(other for _, other in blockers))

    def _is_our_incidental(self, ref: Ref) -> bool:
        return ref in self.owned and self.graph[ref].incidental

    def _standing(self, ref: Ref) -> _Standing:
        if ref in self.owned:
            return _Standing.RETAINED if ref in self.retained else _Standing.HELD_BACK
        if ref in self.cluster_resources.unproven or ref in self.cluster_resources.shared:
            return _Standing.UNPROVEN
        return _Standing.FOREIGN if ref in self.graph else _Standing.NOT_EXAMINED

    def _removed(self, ref: Ref, evidence: str) -> Decision:
        if ref in self.releases:
            return Decision(Outcome.RELEASED, evidence, self.releases[ref])
        if self.graph[ref].releasable and self.request.floating_ip_mode == "auto" and self.request.check_mode:
            return Decision(Outcome.DELETED, evidence, "delete, or release if forbidden")
        if self.graph[ref].busy and self.request.check_mode:
            return Decision(Outcome.DELETED, evidence, f"wait: {self.graph[ref].busy}")
        wants = (link for link in self.graph.links_to(ref) if link.link_type is LinkType.WANTS)
        losses = (link.note for link in wants if link.note and self._stays(link.source))
        return Decision(Outcome.DELETED, evidence, "; ".join(dict.fromkeys(losses)))

    def _not_owned(self) -> Iterator[tuple[Ref, Decision]]:
        for ref, unproven in (*self.cluster_resources.unproven.items(), *self.cluster_resources.shared.items()):
            keep_reason = self.retention.keep_reason(self.graph[ref])
            outcome = Outcome.RETAINED if keep_reason else Outcome.UNPROVEN
            yield ref, Decision(outcome, unproven.evidence, keep_reason or unproven.reason)
        for ref, user_provided in self.cluster_resources.user_provided.items():
            if ref not in self.cluster_resources.unproven and ref not in self.cluster_resources.shared:
                usual = user_provided.reason or "the cluster uses it, but did not make it"
                reason = self.retention.keep_reason(self.graph[ref]) or usual
                yield ref, Decision(Outcome.RETAINED, user_provided.evidence, reason)
        for ref, evidence in self.cluster_resources.released.items():
            yield ref, Decision(Outcome.RELEASED, evidence, "disassociated instead of deleted, and still allocated")
