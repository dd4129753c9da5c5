"""Binds a run to an approved plan, and makes the plan of a preview."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Mapping, Sequence
from datetime import timedelta

from ...core.cluster import Cluster
from ...core.discovery.discover import Discovery
from ...core.discovery.provider import Provider
from ...core.durations import duration, timestamp
from ...core.errors import Refusal
from ...core.execution.planning import Approval
from ...core.model import Ref, Resource
from ...core.outputs import check_outputs
from ...core.planning.decide import GOING
from ...core.report import Report
from ...core.request import Request
from ...core.text import clean, printable
from .document import OPTION, PREVIEW_AGAIN, Item, SavedPlan, read_plan

DEFAULT_LIFETIME = "24h"
# A cloud's API servers need not agree on the time to the second.
CLOCK_SKEW = timedelta(minutes=5)

Places = Mapping[str, Mapping[str, str]]


class Approver:
    """Building one makes every check that needs no login."""

    def __init__(self, request: Request) -> None:
        options = request.options
        self.request = request
        self.lifetime = duration(options.get("plan_lifetime") or DEFAULT_LIFETIME, "plan_lifetime")
        given = options.get(OPTION)
        self.approved = read_plan(given) if clean(given) else None
        self.plan_path = clean(options.get("plan_path"))
        self._survey: Discovery | None = None
        if request.check_mode:
            check_outputs(options, "plan_path")
        elif not self.approved:
            self._check_may_run_unapproved()

    def _check_dates(self, plan: SavedPlan) -> None:
        if plan.expires_at <= self.request.now:
            raise Refusal(f"{OPTION} is stale: it expired at {timestamp(plan.expires_at)}.", PREVIEW_AGAIN)
        if plan.created_at > self.request.now + CLOCK_SKEW:
            cause = f"{OPTION} was made at {timestamp(plan.created_at)}, which is in the future."
            raise Refusal(cause, PREVIEW_AGAIN)

    def _check_may_run_unapproved(self) -> None:
        if self.request.options.get("require_approved_plan"):
            raise Refusal(
                f"require_approved_plan is true, and there is no {OPTION}.",
                f"Preview with --check and plan_path, then give that file as {OPTION}.",
            )
        if self.request.options.get(OPTION) is not None:
            raise Refusal(
                f"{OPTION} is empty, so it approves nothing.",
                "Give the plan or its path. To delete without a plan, leave the variable out.",
            )
        if self.plan_path:
            raise Refusal(
                "plan_path asks for a plan, but this run is not a preview: it would delete.",
                f"Add --check to write the plan, or give it as {OPTION} to apply it.",
            )

    def check_places(self, providers: Sequence[Provider]) -> None:
        if not self.approved:
            return
        planned, here = self.approved.places, _public({each.name: each.resolved_place() for each in providers})
        if planned.keys() != here.keys():
            raise _elsewhere(f"providers {', '.join(sorted(planned))}", ", ".join(sorted(here)))
        for provider, place in here.items():
            for part in sorted({*place, *planned[provider]}):
                then, now = planned[provider].get(part, ""), place.get(part, "")
                if then != now:
                    raise _elsewhere(f"{provider} {part} '{then}'", f"'{now}'")

    def approve(self, discovery: Discovery) -> Approval | None:
        """The engine calls this with its first survey, before any change."""
        self._survey = discovery
        if not self.approved:
            return None
        self._check_dates(self.approved)  # only now has the cloud told its time
        cluster = discovery.cluster or self.request.wanted
        if not _may_be(cluster, self.approved.cluster):
            raise _elsewhere(f"cluster {self.approved.cluster.key}", cluster.key)
        return {
            item.ref: item.outcome
            for item in self.approved.items
            if item.ref not in discovery.graph or _birthmark(discovery.graph[item.ref]) == item.birthmark
        }

    def plan_of(self, report: Report) -> SavedPlan | None:
        """Only a preview has one."""
        discovery, now = self._survey, self.request.now.replace(microsecond=0)
        if not (discovery and report.check_mode):
            return None
        items = tuple(
            Item(ref, entry.name, entry.outcome, _birthmark(discovery.graph[ref]))
            for entry in report.having(*GOING)
            if (ref := Ref(entry.kind, entry.id)) in discovery.cluster_resources.owned
        )
        # Previewing an approved plan must not renew it.
        expires_at = min(now + self.lifetime, self.approved.expires_at) if self.approved else now + self.lifetime
        return SavedPlan(report.cluster, _public(report.places), now, expires_at, items)


def _may_be(found: Cluster, planned: Cluster) -> bool:
    """Once a cluster is gone, no mark tells its namespace or id, and a second run must still pass."""
    same_name = found.name in (planned.name, planned.id)
    return same_name and found.namespace in ("", planned.namespace) and found.id in ("", planned.id)


def _birthmark(resource: Resource) -> str:
    """A keypair has no date, but its description is its fingerprint."""
    text = resource.created_at or resource.seen_description
    return "b" + hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:8]


def _public(places: Places) -> Places:
    """An endpoint may be configured with a password in it."""
    return {
        provider: {part: re.sub(r"(?<=//)[^/]*@", "", text or "") for part, text in place.items()}
        for provider, place in places.items()
    }


def _elsewhere(planned: str, here: str) -> Refusal:
    return Refusal(
        printable(f"{OPTION} is for {planned}, but this run is for {here}."),
        "Run it with the preview's cluster and credentials, or preview again.",
    )
