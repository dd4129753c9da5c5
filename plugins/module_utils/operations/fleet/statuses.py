"""Gives each resource of a project one status: in a cluster, leftover, idle or in other use. Sends no request."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from enum import Enum
from typing import NamedTuple

from ...core import marks
from ...core.cluster import UNKNOWN_MAKER, Cluster
from ...core.discovery.discover import Discovery
from ...core.model import KEEPING_LINKS, Outcome, Ref, Resource, Role
from ...core.planning.decide import Decision
from ...core.planning.retention import Retention
from ...core.text import moment
from ...domain.account import Use
from ..purge.construction import sign_of_build
from ..purge.released import ReleasedAddresses
from .commands import LeftoverCommands
from .forecast import Forecast


class AccountStatus(str, Enum):
    """The values are stored in reports, whose rows have this order."""

    LEFTOVER = "leftover"
    IDLE = "idle"
    CLUSTER = "cluster"
    OTHER_USE = "other_use"


class Classified(NamedTuple):
    status: AccountStatus
    # The key of the cluster that has it, left it behind, uses it or may own it.
    cluster: str = ""
    reason: str = ""
    # For a leftover: keep_mark, data, needed, released, unproven, shared or out_of_reach.
    why: str = ""
    advice: str = ""
    command: str = ""


_TEARDOWN_WOULD = {
    Outcome.RETAINED: "a teardown would keep it",
    Outcome.RELEASED: "a teardown would release it",
    Outcome.BLOCKED: "a teardown could not delete it",
}
_CHECK_OWNER = "No playbook deletes it. Find out whose it is, and delete it yourself."
_MAY_RUN = "A purge is refused while a cluster of this name may be running. If nothing needs it, delete it yourself."
_CLEAR_MARK = "A resource with a keep mark stays until you clear the mark. The purge's report says how."


class Classifier:
    def __init__(
        self,
        discovery: Discovery,
        forecasts: Sequence[Forecast],
        retention: Retention,
        use_of: Callable[[Resource], Use],
        commands: LeftoverCommands,
    ) -> None:
        self._graph, self._ownership = discovery.graph, discovery.ownership
        self._retention, self._use_of, self._commands = retention, use_of, commands
        self._by_key = {forecast.summary.cluster.key: forecast for forecast in forecasts}
        self._released_by = ReleasedAddresses(discovery.ownership.evidence, retention.request).exact
        self._releasers = Counter(name for name, _ in {(each.name, each.key) for each in self._released_by.values()})
        self._by_released_value: dict[str, list[Forecast]] = defaultdict(list)
        self._claimed: dict[Ref, Classified] = {}
        # The first cluster that may own each resource, and the first that the user supplied it to.
        self._unproven: dict[Ref, tuple[str, str]] = {}
        self._supplied: dict[Ref, str] = {}
        for forecast in forecasts:
            key = forecast.summary.cluster.key
            for value in marks.released_values(forecast.summary.cluster):
                self._by_released_value[value].append(forecast)
            for ref, classified in self._of_cluster(forecast):
                # A shared resource is a leftover only if all its clusters have gone.
                earlier = self._claimed.get(ref)
                if not earlier or (earlier.why and not classified.why):
                    self._claimed[ref] = classified
            for ref, doubt in forecast.resources.unproven.items():
                self._unproven.setdefault(ref, (key, f"{doubt.evidence}, but {doubt.reason}"))
            for ref in forecast.resources.user_provided:
                self._supplied.setdefault(ref, key)

    def classify(self, resource: Resource) -> Classified:
        if claimed := self._claimed.get(resource.ref):
            return claimed
        use, ref = self._use_of(resource), resource.ref
        if any(values := self._ownership.evidence.released.get(ref, [])):
            return self._released(resource, values[0], use)
        if use.idle and resource.releasable and (values := marks.values(resource, marks.UNPROVEN)):
            return self._disassociated(resource, Cluster.from_key(values[0]))
        key, doubt = self._unproven.get(ref) or self._unattributed(ref)
        if doubt and use.idle:
            return Classified(AccountStatus.LEFTOVER, key, doubt, "unproven", _CHECK_OWNER)
        if doubt:
            return Classified(AccountStatus.OTHER_USE, key, _joined(use.reason, f"it is unproven: {doubt}"))
        if key := self._supplied.get(ref, ""):
            return Classified(AccountStatus.OTHER_USE, key, "the cluster uses it, but did not make it")
        if use.idle and resource.hides_marks:
            return Classified(AccountStatus.OTHER_USE, reason=f"it may be a cluster's: {resource.unknowns[0]}")
        if use.idle:
            return Classified(AccountStatus.IDLE, reason=_joined(use.reason, self._retention.keep_reason(resource)))
        return Classified(AccountStatus.OTHER_USE, reason=use.reason)

    def _unattributed(self, ref: Ref) -> tuple[str, str]:
        for key, doubt in self._ownership.unproven_reasons.get(ref, {}).items():
            return key, f"{doubt.evidence}, but {doubt.reason}"
        return "", ""

    def _of_cluster(self, forecast: Forecast) -> Iterator[tuple[Ref, Classified]]:
        summary, decisions = forecast.summary, forecast.decisions
        key, ended = summary.cluster.key, _has_ended(forecast)
        born = None if ended else self._born(forecast)
        for ref in forecast.resources.owned:
            resource, decision = self._graph[ref], decisions[ref]
            if decision.outcome is Outcome.RETAINED and (ended or self._predates(resource, born)):
                yield ref, self._retained(resource, decision, forecast)
            else:
                would = _TEARDOWN_WOULD.get(decision.outcome)
                yield ref, Classified(AccountStatus.CLUSTER, key, f"{would}: {decision.reason}" if would else "")
        for ref, shared in forecast.resources.shared.items():
            if ended:
                yield ref, Classified(AccountStatus.LEFTOVER, key, shared.reason, "shared", _CHECK_OWNER)
            else:
                yield ref, Classified(AccountStatus.CLUSTER, key, shared.reason)

    def _born(self, forecast: Forecast) -> datetime | None:
        """Only its network or its record can date a running cluster for this, because nodes are replaced."""
        going = (ref for ref in forecast.resources.owned if forecast.decisions[ref].outcome is not Outcome.RETAINED)
        lasting = (self._graph[ref] for ref in going if self._graph.role(ref) in (Role.NETWORK, Role.RECORD))
        first = min(filter(None, (moment(each.created_at) for each in lasting)), default=None)
        born = forecast.summary.lifetime.born
        return first and born and min(first, born)

    def _predates(self, resource: Resource, born: datetime | None) -> bool:
        """Whether an earlier cluster of the same name left it, and the running one does not use it."""
        made = moment(resource.created_at)
        if not (made and born and made < born):
            return False
        users = (link.source for link in self._graph.links_to(resource.ref) if link.link_type in KEEPING_LINKS)
        return self._use_of(resource).idle or (resource.holds_data and not any(users))

    def _retained(self, resource: Resource, decision: Decision, forecast: Forecast) -> Classified:
        summary = forecast.summary
        if decision.held_by:
            why, advice = "needed", "It goes when the resource that needs it has gone."
        elif self._retention.keep_reason(resource):
            why, advice = "keep_mark", _CLEAR_MARK
        elif resource.beyond_reach:
            return Classified(AccountStatus.LEFTOVER, summary.cluster.key, decision.reason, "out_of_reach")
        else:
            why, advice = "data", ""
        is_data = resource.holds_data and resource.ref not in self._ownership.evidence.node_disks
        obstacle, command = self._removal(summary.cluster, **({"delete_volumes": True} if is_data else {}))
        return Classified(
            AccountStatus.LEFTOVER, summary.cluster.key, decision.reason, why, obstacle or advice, command
        )

    def _released(self, address: Resource, value: str, use: Use) -> Classified:
        """The mark cluster-released often holds only a name. cluster-released-by then has the cluster's key."""
        exact = self._released_by.get(address.ref)
        # Its volumes may be all that is listed of the cluster, and they show only its name.
        by_name = exact and self._releasers[exact.name] == 1 and self._by_key.get(Cluster(exact.name).key)
        if by_name and by_name.summary.cluster.maker == UNKNOWN_MAKER:
            exact = by_name.summary.cluster
        fitting = [each.summary.cluster for each in (() if exact else self._by_released_value.get(value, ()))]
        cluster = exact or (fitting[0] if len(fitting) == 1 else Cluster.from_key(value))
        if not use.idle:
            return Classified(AccountStatus.OTHER_USE, cluster.key, f"the cluster released it, but {use.reason}")
        keep_reason = self._retention.keep_reason(address)
        advice, command = self._removal(cluster)
        if len(fitting) > 1 or not cluster.name or "~" in cluster.key:  # a tilde marks a key that was shortened
            advice, command = "Its mark does not tell which cluster to purge. Delete it yourself.", ""
        reason = _joined("a teardown disassociated it instead of deleting it", keep_reason)
        advice = advice or (_CLEAR_MARK if keep_reason else "")
        return Classified(AccountStatus.LEFTOVER, cluster.key, reason, "released", advice, command)

    def _disassociated(self, address: Resource, cluster: Cluster) -> Classified:
        """An address that a teardown took off a node, but could not tell from one that the user supplied."""
        keep_reason = self._retention.keep_reason(address)
        reason = _joined("the cluster had it, but it may be an address that you supplied", keep_reason)
        obstacle, command = self._removal(cluster, claim_ids=address.id)
        advice = obstacle or (_CLEAR_MARK if keep_reason else "Remove an address only if you did not supply it.")
        return Classified(AccountStatus.LEFTOVER, cluster.key, reason, "unproven", advice, command)

    def _removal(self, cluster: Cluster, **variables: object) -> tuple[str, str]:
        """What is in the way, if anything, and the command that removes the leftover."""
        forecast = self._by_key.get(cluster.key)
        if forecast and forecast.summary.protected_by:
            return f"Its cluster is protected. Clear {marks.PROTECTED} with the cluster_retain module first.", ""
        if forecast and not _has_ended(forecast):
            return _MAY_RUN, ""
        if forecast and forecast.summary.nodes:  # a purge refuses a cluster that has nodes, even retained ones
            return "The cluster has a retained node. Clear that node's keep mark, then run delete_cluster.yml.", ""
        if forecast and sign_of_build(self._graph, forecast.resources, forecast.decisions, self._retention.request.now):
            return "Its cluster may be under construction. If it is not, run delete_cluster.yml first.", ""
        return "", self._commands.purge(cluster, **variables)


def _has_ended(forecast: Forecast) -> bool:
    """True also when the only nodes are retained ones, and a teardown has taken everything else."""
    summary = forecast.summary
    return summary.remnant or (bool(summary.nodes) and not summary.lifetime.has_more_than_data)


def _joined(*reasons: str) -> str:
    return "; ".join(filter(None, reasons))
