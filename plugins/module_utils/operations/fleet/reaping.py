"""Tears down each cluster that is due, a few at a time and each with its own deadline."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any

from ...core.cluster import Cluster
from ...core.discovery.clearance import clearance
from ...core.discovery.discover import Discovery, focus_on_name
from ...core.discovery.provider import Context
from ...core.errors import Refusal, describe
from ...core.ownership.cluster_resources import ClusterResources
from ...core.ownership.evidence import Evidence
from ...core.ownership.owners import Ownership
from ...core.request import Request
from ...core.summary import what_is_left
from ...core.text import printable, some
from ...providers.connections import ProviderSettings, choose_providers
from ..teardown import tear_down
from .cluster_summary import ClusterSummarizer
from .criteria import Criteria, ReapDecision, reason_to_spare
from .listing import find_clusters
from .settings import ReaperSettings

ACTIONS = ("reaped", "due", "left", "incomplete", "refused")
CLUSTERS_AT_ONCE = 4

Document = Mapping[str, Any]
Progress = Callable[[str], None]


def reap_clusters(context: Context, progress: Progress = lambda line: None) -> dict[str, Any]:
    """Returns the fleet listing, with `action`, `reason` and the teardown's `report` added to each cluster."""
    settings, providers = context.request.settings.of(ReaperSettings), context.request.settings.of(ProviderSettings)
    criteria, keys = Criteria.of(context.request), settings.cluster_keys
    preview = context.request.check_mode or not settings.reap
    if keys is not None and (left_out := choose_providers(providers).warnings):
        # cluster_keys comes from an inventory, which may have listed fewer providers than this job can log in to.
        raise Refusal(f"{left_out[0]} That provider could hold a protection mark or a later expiry.")
    if settings.has_vcenter_folder and any(spec.name == "vsphere" for spec in choose_providers(providers).specs):
        raise Refusal(
            "vcenter_folder is set, but it does not narrow the reaper.",
            "Unset it. Narrow the run with vcenter_datacenter or cluster_keys.",
        )
    fleet = find_clusters(context)
    (project,) = fleet.listings
    project.clearance.require()
    if keys is not None:
        project = replace(
            project, summaries=[each for each in project.summaries if each.cluster.key in keys], unattributed=()
        )
    decisions = {cluster_summary.cluster: criteria.decide(cluster_summary) for cluster_summary in project.summaries}
    due = [cluster for cluster, decision in decisions.items() if decision.due]
    _refuse_too_many(due, settings.max_clusters)

    listing = replace(fleet, listings=[project]).as_dict()
    if absent := [key for key in keys or () if all(cluster.key != key for cluster in decisions)]:
        listing["warnings"].append(f"cluster_keys names {some(absent)}, which was not found; it may be gone already.")
    builder = _FleetReportBuilder(listing, decisions, context, preview)
    stopped = threading.Event()

    def abandoned() -> bool:
        return stopped.is_set() or context.guard.abandoned()

    def take(cluster: Cluster) -> None:
        if not abandoned():
            reaper = _ClusterReaper(cluster, criteria, context.request, preview)
            own = replace(Context.start(reaper.request, abandoned), checkpoint=partial(builder.under_way, cluster))
            builder.ended(cluster, reaper.run(own, lambda line: progress(f"{cluster.key}: {line}")))

    context.checkpoint(builder.so_far)
    with ThreadPoolExecutor(CLUSTERS_AT_ONCE) as pool:
        try:
            list(pool.map(take, due))
        finally:
            stopped.set()  # on Ctrl-C, stop the running teardowns; the pool waits for them
    return builder.document()


class _FleetReportBuilder:
    """Collects each cluster's result, and can give the fleet's report at any moment of the run."""

    def __init__(
        self, listing: Document, decisions: Mapping[Cluster, ReapDecision], context: Context, preview: bool
    ) -> None:
        self._listing, self._context, self._preview = listing, context, preview
        self._results: dict[Cluster, Document] = {
            cluster: {"action": "left", "reason": decision.reason, "report": None}
            for cluster, decision in decisions.items()
        }
        # The clusters that are due and have not ended, each with its teardown's report so far.
        self._open: dict[Cluster, Document | None] = {c: None for c, decision in decisions.items() if decision.due}

    def under_way(self, cluster: Cluster, report_so_far: Callable[[], Document]) -> None:
        def updated() -> Document:
            self._open[cluster] = report_so_far()
            return self.so_far()

        self._context.checkpoint(updated)

    def ended(self, cluster: Cluster, result: Document) -> None:
        self._results[cluster] = {**self._results[cluster], "report": self._open[cluster], **result}
        del self._open[cluster]
        self._context.checkpoint(self.so_far)

    def so_far(self) -> Document:
        document = self.document()
        # Report a change in advance: a teardown may delete something before the file is next written.
        changed = bool(self._open and not self._preview) or document["changed"]
        return {**document, "interrupted": True, "complete": False, "changed": changed}

    def document(self) -> dict[str, Any]:
        unfinished = {"action": "incomplete", "reason": "the run was interrupted before its teardown ended"}
        still_open = dict(self._open)
        clusters = [
            {**entry, **result, **({**unfinished, "report": still_open[cluster]} if cluster in still_open else {})}
            for entry, (cluster, result) in zip(self._listing["clusters"], self._results.items(), strict=True)
        ]
        actions = Counter(entry["action"] for entry in clusters)
        reports = [entry["report"] for entry in clusters if entry["report"]]
        return {
            **self._listing,
            "clusters": clusters,
            "preview": self._preview,
            "changed": any(report["changed"] for report in reports)
            and self._context.request.settings.of(ReaperSettings).reap,
            "complete": not (actions["incomplete"] or actions["refused"]),
            "interrupted": bool(still_open) or any(report["interrupted"] for report in reports),
            "summary": {action: actions[action] for action in ACTIONS},
        }


def _refuse_too_many(due: list[Cluster], most: int) -> None:
    if most < 0:
        raise Refusal(f"max_clusters is {most}.", "Give the most clusters that one run may delete.")
    if len(due) > most:
        raise Refusal(
            printable(f"{len(due)} clusters are due, and max_clusters is {most}: {some((c.key for c in due), 30)}."),
            f"If they should all go, set max_clusters={len(due)}.",
        )


class _NoLongerDue(Refusal):
    """Someone has renewed, protected, rebuilt or deleted the cluster since the fleet was listed."""


class _ClusterReaper:
    """Tears down one cluster, after checking on the teardown's own listing that the cluster is still due."""

    def __init__(self, cluster: Cluster, criteria: Criteria, fleet: Request, preview: bool) -> None:
        self.cluster, self.criteria = cluster, criteria
        self.request = replace(
            fleet,
            name=cluster.name,
            namespace=cluster.namespace,
            cluster_id=cluster.id,
            maker=cluster.maker,
            key=cluster.key,
            check_mode=preview,
        )
        self.started = False

    def run(self, context: Context, progress: Progress) -> Document:
        try:
            report = tear_down(context, progress=progress, focus=self._focus, approve=self._confirm)
        except _NoLongerDue as change:
            return {"action": "left", "reason": change.cause}
        except Refusal as refusal:
            return {"action": "refused", "reason": str(refusal)}
        except Exception as error:  # go on with the other clusters, and still write the report
            return {"action": "incomplete", "reason": f"its teardown stopped: {describe(error)}"}
        if not report.complete:
            return {"action": "incomplete", "reason": what_is_left(report), "report": report.as_dict()}
        return {"action": "due" if self.request.check_mode else "reaped", "report": report.as_dict()}

    def _focus(self, evidence: Evidence) -> tuple[Cluster | None, Ownership, ClusterResources]:
        """Finds the cluster by its key in each listing.

        Once deleting has begun, the expiry mark may be gone. Only a new protection or expiry then stops the teardown.
        """
        focused = focus_on_name(self.request, self.cluster, evidence)
        if self.started and (
            reason := reason_to_spare(ClusterSummarizer(evidence, self.request).summary_of(self.cluster, focused[2]))
        ):
            raise _NoLongerDue(f"the reaper stopped: {reason}")
        return focused

    def _confirm(self, discovery: Discovery) -> None:
        cluster_summary = ClusterSummarizer(discovery.ownership.evidence, self.request).summary_of(
            self.cluster, discovery.cluster_resources
        )
        if not cluster_summary.protected_by:  # a protected cluster is skipped below, which is not a failure
            clearance(discovery).require()
        decision = self.criteria.decide(cluster_summary)
        if not decision.due:
            raise _NoLongerDue(
                decision.reason if cluster_summary.resources else "it has gone since the fleet was listed"
            )
        self.started = True
