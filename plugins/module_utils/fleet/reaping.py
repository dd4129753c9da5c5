"""Tears down each cluster that is due, a few at a time and each with its own deadline."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from ..connections import choose_providers
from ..core.belongings import Belongings
from ..core.cluster import Cluster
from ..core.errors import Refusal, describe
from ..core.evidence import Evidence
from ..core.ownership import Ownership
from ..core.provider import Context
from ..core.summary import what_is_left
from ..core.survey import Survey, focus_on_name
from ..core.text import items, printable, some
from ..teardown import tear_down
from .census import sighting_of
from .criteria import Criteria, reprieve
from .finding import Site, find_clusters

ACTIONS = ("reaped", "due", "left", "incomplete", "refused")
DEFAULT_MAX_CLUSTERS = 10
CLUSTERS_AT_ONCE = 4

Progress = Callable[[str], None]


def reap_clusters(context: Context, progress: Progress = lambda line: None) -> dict[str, Any]:
    """The fleet's report, in which each cluster also has an action, a reason and its teardown's report."""
    options = context.request.options
    criteria = Criteria.parse(context.request)
    preview = context.request.check_mode or options.get("reap") is not True
    if options.get("cluster_keys") is not None and (left_out := choose_providers(options).warnings):
        # An inventory names the providers that it listed, and the job may have more.
        raise Refusal(f"{left_out[0]} It could hold a protection or a later expiry.")
    fleet = find_clusters(context)
    (site,) = fleet.sites
    _refuse_blind(site)
    keys = items(options.get("cluster_keys"))
    if options.get("cluster_keys") is not None:
        site = replace(site, sightings=[each for each in site.sightings if each.cluster.key in keys], unattributed=())
    rulings = {sighting.cluster: criteria.rule(sighting) for sighting in site.sightings}
    due = [cluster for cluster, ruling in rulings.items() if ruling.due]
    _refuse_too_many(due, options.get("max_clusters", DEFAULT_MAX_CLUSTERS))

    def take(cluster: Cluster) -> dict[str, Any]:
        return _Reaping(cluster, criteria, context, preview).run(lambda line: progress(f"{cluster.key}: {line}"))

    with ThreadPoolExecutor(CLUSTERS_AT_ONCE) as pool:
        results = dict(zip(due, pool.map(take, due), strict=True))
    document = replace(fleet, sites=[site]).as_dict()
    for entry, (cluster, ruling) in zip(document["clusters"], rulings.items(), strict=True):
        entry.update({"action": "left", "reason": ruling.reason, "report": None, **results.get(cluster, {})})
    if absent := [key for key in keys if all(cluster.key != key for cluster in rulings)]:
        document["warnings"].append(f"cluster_keys names {some(absent)}, which was not found; it may be gone already.")
    actions = Counter(entry["action"] for entry in document["clusters"])
    changes = any(result["report"]["changed"] for result in results.values() if "report" in result)
    return document | {
        "preview": preview,
        "changed": changes and options.get("reap") is True,
        "complete": not (actions["incomplete"] or actions["refused"]),
        "summary": {action: actions[action] for action in ACTIONS},
    }


def _refuse_blind(seen: Site | Survey) -> None:
    if seen.gaps:
        kinds = ",".join(dict.fromkeys(gap.kind for gap in seen.gaps))
        raise Refusal(
            f"Could not list {kinds} ({seen.gaps[0].reason}), and one may carry a protection or a later expiry.",
            f"Run again when that works, or set skip_kinds={kinds} to go on without.",
        )


def _refuse_too_many(due: list[Cluster], most: int) -> None:
    if most < 0:
        raise Refusal(f"max_clusters is {most}.", "Give the most clusters that one run may delete.")
    if len(due) > most:
        raise Refusal(
            printable(f"{len(due)} clusters are due, and max_clusters is {most}: {some((c.key for c in due), 30)}."),
            f"If they should all go, set max_clusters={len(due)}.",
        )


class _NoLongerDue(Refusal):
    """Someone has renewed, protected, rebuilt or deleted it since the fleet was listed."""


class _Reaping:
    """One cluster's teardown. It is judged again on the survey that it is deleted from."""

    def __init__(self, cluster: Cluster, criteria: Criteria, fleet: Context, preview: bool) -> None:
        self.cluster, self.criteria, self.abandoned = cluster, criteria, fleet.guard.abandoned
        identity = {"cluster_name": cluster.name, "cluster_namespace": cluster.namespace, "cluster_id": cluster.id}
        self.request = replace(
            fleet.request,
            name=cluster.name,
            namespace=cluster.namespace,
            cluster_id=cluster.id,
            maker=cluster.maker,
            check_mode=preview,
            options={**fleet.request.options, **identity, "report_path": None},
        )
        self.started = False

    def run(self, progress: Progress) -> dict[str, Any]:
        context = Context.start(self.request, self.abandoned)
        try:
            report = tear_down(context, progress=progress, focus=self._focus, approve=self._confirm)
        except _NoLongerDue as change:
            return {"action": "left", "reason": change.cause}
        except Refusal as refusal:
            return {"action": "refused", "reason": str(refusal)}
        except Exception as error:  # one cluster's trouble must not cost the others' turn, or the report
            return {"action": "incomplete", "reason": f"its teardown stopped: {describe(error)}"}
        if not report.complete:
            return {"action": "incomplete", "reason": what_is_left(report), "report": report.as_dict()}
        return {"action": "due" if self.request.check_mode else "reaped", "report": report.as_dict()}

    def _focus(self, evidence: Evidence) -> tuple[Cluster | None, Ownership, Belongings]:
        """By its full identity. Later rounds lack the marks that have gone, so only a new reprieve stops them."""
        focused = focus_on_name(self.request, self.cluster, evidence)
        if self.started and (reason := reprieve(sighting_of(self.cluster, focused[2], evidence, self.request))):
            raise _NoLongerDue(f"the reaper stopped: {reason}")
        return focused

    def _confirm(self, survey: Survey) -> None:
        _refuse_blind(survey)
        sighting = sighting_of(self.cluster, survey.belongings, survey.ownership.evidence, self.request)
        ruling = self.criteria.rule(sighting)
        if not ruling.due:
            raise _NoLongerDue(ruling.reason if sighting.resources else "it has gone since the fleet was listed")
        self.started = True
