"""How long controllers get to release their finalizers, and when we may remove them instead."""

from __future__ import annotations

import time

from ....core.discovery.discover import Discovery
from ....core.model import Outcome, Ref
from ....core.planning.plan import Plan
from ....core.request import Request
from ....core.text import some
from ....domain.capi import names
from ..client.settings import KubernetesSettings


class ControllerWait:
    def __init__(self, request: Request) -> None:
        settings = request.settings.of(KubernetesSettings)
        # We wait for controllers both before and after deleting cloud resources, so each wait gets at most a quarter of
        # teardown_timeout.
        self.seconds = min(settings.controller_timeout, request.timeout / 4)
        self.may_remove = settings.remove_finalizers
        self._skipped = request.skip_kinds
        # True while the latest plan still has steps for cloud resources.
        self.sweeping = False
        # Why we cannot confirm that the cluster's cloud resources are gone. Finalizers are removed only when this is
        # empty.
        self.unverified = "nothing was listed"
        # The latest plan's steps, and the resources that it cannot remove.
        self.planned: set[Ref] = set()
        self.unfinished = ""
        self._waiting_since: dict[Ref, float] = {}

    def note(self, discovery: Discovery, plan: Plan, unseen_infrastructure: str) -> None:
        self.sweeping = any(step.resource.provider != names.PROVIDER for step in plan.steps.values())
        left = [ref for ref, each in plan.decisions.items() if each.outcome in (Outcome.BLOCKED, Outcome.FAILED)]
        self.planned = {key.ref for key in plan.steps}
        unlisted = [f"{failure.kind} can be listed" for failure in discovery.listing_failures]
        self.unfinished = some([*unlisted, *(f"{discovery.graph.label(ref)} is gone" for ref in left)], 3)
        if discovery.listing_failures or self._skipped:
            self.unverified = "some kinds were not listed"
        elif self.sweeping or left:
            self.unverified = "some of the cluster's resources are left"
        else:
            self.unverified = unseen_infrastructure and f"a {unseen_infrastructure}'s resources cannot be listed"

    def timed_out(self, ref: Ref) -> bool:
        """Whether the wait for `ref` is over. Its timer starts at the first call, and again after `renew`."""
        return time.monotonic() - self._waiting_since.setdefault(ref, time.monotonic()) > self.seconds

    def renew(self, ref: Ref) -> None:
        del self._waiting_since[ref]
