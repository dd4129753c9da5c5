"""Notices when a live controller makes again what the run has deleted (docs/safety.md, rule 18)."""

from __future__ import annotations

from ..discovery.discover import Discovery
from ..model import Link, LinkType, Ref
from ..planning.decide import BlockReason
from ..planning.plan import Action, Step
from ..remedy import Remedy, Who

_REMEDY = Remedy(Who.USER, "delete its Service or Ingress, or stop the cluster's nodes")
_BLOCK = BlockReason(f"the running cluster made it again after this run deleted it; {_REMEDY}", remedy=_REMEDY)


class MadeAgain:
    """For a run that leaves the nodes running. A second delete would only start a fight with their controllers."""

    def __init__(self) -> None:
        self._seen: set[Ref] = set()
        self._deleted: dict[Ref, str] = {}
        self._found: set[Ref] = set()

    def step_done(self, step: Step) -> None:
        if step.action is Action.DELETE:
            self._deleted[step.resource.ref] = step.resource.name

    def blocks(self, discovery: Discovery) -> dict[Ref, BlockReason]:
        """A route or a DNS record comes back with the same id, and a load balancer with the same name.

        Each one keeps its parts, so that a load balancer is not left without its listeners.
        """
        names = {(ref.kind, name) for ref, name in self._deleted.items() if name}
        owned = discovery.cluster_resources.owned
        for resource in (discovery.graph[ref] for ref in owned):
            is_new = resource.ref not in self._seen or (resource.ref in self._deleted and not resource.leaving)
            if is_new and (resource.kind, resource.name) in names and not resource.releasable:
                self._found.add(resource.ref)
        self._seen.update(owned)
        wholes = [*(self._found & owned.keys())]
        blocks = dict.fromkeys(wholes, _BLOCK)
        for whole in wholes:
            parts = [part.ref for part in discovery.graph.targets(whole, LinkType.TAKES) if part.ref not in wholes]
            discovery.graph.add_links(Link(whole, LinkType.KEEPS, part) for part in parts)
            wholes += parts
        return blocks
