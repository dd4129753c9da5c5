"""Limits a run to what an approved plan lists, and builds the plan that a preview returns."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta

from ...core.cluster import Cluster
from ...core.discovery.discover import Discovery
from ...core.discovery.provider import Provider
from ...core.durations import timestamp
from ...core.errors import Refusal
from ...core.execution.planning import Approval
from ...core.model import Ref, Resource
from ...core.owner_tags import TAGGED_MAKER, OwnerTag
from ...core.planning.decide import GOING
from ...core.report import Report
from ...core.request import Request
from ...core.text import printable
from ...domain.run_files import RunFiles
from ...makers.tagged.meaning import why_too_wide
from .document import OPTION, PREVIEW_AGAIN, PlanItem, PlanWrite, SavedPlan
from .settings import ApprovalSettings

# The clocks of a cloud's API servers can differ, so a plan may be dated this far in the future.
CLOCK_SKEW = timedelta(minutes=5)

Places = Mapping[str, Mapping[str, str]]


class Approver:
    """The constructor refuses bad plan options, before any login."""

    def __init__(self, request: Request) -> None:
        self.request, self.settings = request, request.settings.of(ApprovalSettings)
        self.approved, self.plan_path = self.settings.approved, self.settings.plan_path
        self._discovery: Discovery | None = None
        if self.approved and self.approved.operation != request.operation:
            raise Refusal(
                printable(f"{OPTION} is for a {self.approved.operation}, but this run is a {request.operation}."),
                "Give the plan to the playbook that made it, or preview with this playbook and approve that plan.",
            )
        if self.approved and self.approved.scope != request.scope:
            raise _other_options(f"teardown_scope {self.approved.scope}", request.scope)
        if request.check_mode:
            if self.plan_path:
                request.settings.of(RunFiles).check_outputs("plan_path")
        elif not self.approved:
            self._check_may_run_unapproved()

    def _check_dates(self, plan: SavedPlan) -> None:
        if plan.expires_at <= self.request.now:
            raise Refusal(f"{OPTION} is stale: it expired at {timestamp(plan.expires_at)}.", PREVIEW_AGAIN)
        if plan.created_at > self.request.now + CLOCK_SKEW:
            cause = f"{OPTION} was made at {timestamp(plan.created_at)}, which is in the future."
            raise Refusal(cause, PREVIEW_AGAIN)

    def _check_may_run_unapproved(self) -> None:
        if self.settings.required:
            raise Refusal(
                f"require_approved_plan is true, and there is no {OPTION}.",
                f"Preview with --check and plan_path, then give that file as {OPTION}.",
            )
        if self.settings.approved_plan_is_set:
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
        planned, here = (
            self.approved.places,
            _without_passwords({each.name: each.resolved_place() for each in providers}),
        )
        if planned.keys() != here.keys():
            raise _elsewhere(f"providers {', '.join(sorted(planned))}", ", ".join(sorted(here)))
        for provider, place in here.items():
            for part in sorted({*place, *planned[provider]}):
                then, now = planned[provider].get(part, ""), place.get(part, "")
                if then != now:
                    raise _elsewhere(f"{provider} {part} '{then}'", f"'{now}'")

    def approve(self, discovery: Discovery) -> Approval | None:
        """Returns the resources that the run may change, or None without a plan. Called before the first change."""
        self._discovery = discovery
        if not self.approved:
            self._check_reviewed(discovery)
            return None
        self._check_dates(self.approved)  # checked here because the cloud's time is known only after login
        cluster = discovery.cluster or self.request.wanted
        if not _may_be(cluster, self.approved.cluster):
            raise _elsewhere(f"cluster {self.approved.cluster.key}", cluster.key)
        planned, here = self.approved.owner_tags, self._owner_tags(cluster)
        # With owner_tag_keys, a second run no longer finds which marks the cluster had.
        has_gone = self.request.owner_tag_keys and not here and not discovery.cluster_resources.owned
        if planned != here and not has_gone:
            raise _other_options(_in_words(planned), _in_words(here))
        return {
            item.ref: item.outcome
            for item in self.approved.items
            if item.ref not in discovery.graph or _fingerprint(discovery.graph[item.ref]) == item.fingerprint
        }

    def _check_reviewed(self, discovery: Discovery) -> None:
        """Nothing in the cloud tells a database that is marked `env=prod` from a node on the same network."""
        request, graph, owned = self.request, discovery.graph, discovery.cluster_resources.owned
        if request.check_mode or not (request.owner_tags and owned):
            return
        # In the workloads scope, the nodes are among the resources that the cluster only uses.
        found = (graph[ref] for ref in discovery.cluster_resources.certain)
        if reason := why_too_wide(request.owner_tags, request.name, filter(graph.is_node, found)):
            raise Refusal(
                printable(f"{_in_words(request.owner_tags)} may be on more than this cluster's resources. {reason}"),
                "Give a mark that only this cluster has. delete_cluster.yml and purge_cluster.yml also take this one "
                f"if you read the plan first: preview with --check and plan_path, and give that file as {OPTION}.",
            )

    def _owner_tags(self, cluster: Cluster) -> tuple[OwnerTag, ...]:
        """The marks that mean "this cluster's", whichever option gave them."""
        keys = self.request.owner_tag_keys if cluster.maker == TAGGED_MAKER else ()
        return self.request.owner_tags or tuple(OwnerTag(key, cluster.name) for key in keys)

    def plan_of(self, report: Report) -> SavedPlan | None:
        """The plan of a preview. None for a real run."""
        discovery, now = self._discovery, self.request.now.replace(microsecond=0)
        if not (discovery and report.check_mode):
            return None
        items = tuple(
            PlanItem(ref, entry.name, entry.outcome, _fingerprint(discovery.graph[ref]))
            for entry in report.having(*GOING)
            if (ref := Ref(entry.kind, entry.id)) in discovery.cluster_resources.owned
        )
        writes = tuple(
            PlanWrite(Ref(entry.kind, entry.id), entry.name, note) for entry in report.entries for note in entry.notes
        )
        # Previewing an approved plan must not renew it.
        expires_at = now + self.settings.lifetime
        if self.approved:
            expires_at = min(expires_at, self.approved.expires_at)
        plan = SavedPlan(report.cluster, _without_passwords(report.places), now, expires_at, items, writes)
        owner_tags = self._owner_tags(report.cluster)
        plan = replace(plan, operation=self.request.operation, owner_tags=owner_tags, scope=self.request.scope)
        # An approved plan that still holds keeps its checksum, by which an auditor finds the approval.
        if self.approved and replace(plan, created_at=self.approved.created_at).as_dict() == self.approved.as_dict():
            return self.approved
        return plan


def _may_be(found: Cluster, planned: Cluster) -> bool:
    """An empty namespace or id matches: they are unknown once the cluster is gone, and a second run must succeed."""
    same_name = found.name in (planned.name, planned.id)
    return same_name and found.namespace in ("", planned.namespace) and found.id in ("", planned.id)


def _fingerprint(resource: Resource) -> str:
    """A hash of the creation time. A keypair has none, so its description (the key's fingerprint) is used."""
    text = resource.created_at or resource.seen_description
    return "b" + hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:8]


def _without_passwords(places: Places) -> Places:
    """Removes `user:password@` from endpoint URLs."""
    return {
        provider: {part: re.sub(r"(?<=//)[^/]*@", "", text or "") for part, text in place.items()}
        for provider, place in places.items()
    }


def _in_words(tags: Sequence[OwnerTag]) -> str:
    return f"owner_tags {', '.join(map(str, tags))}" if tags else "a cluster without owner_tags"


def _other_options(planned: str, here: str) -> Refusal:
    return Refusal(
        printable(f"{OPTION} is for {planned}, but this run is for {here}."),
        "Run it with the preview's variables, or preview again.",
    )


def _elsewhere(planned: str, here: str) -> Refusal:
    return Refusal(
        printable(f"{OPTION} is for {planned}, but this run is for {here}."),
        "Run it with the preview's cluster and credentials, or preview again.",
    )
