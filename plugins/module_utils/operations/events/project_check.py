"""Refuses a run whose login leads to another project than the Cluster's.

There the run would find nothing and let the Cluster go with its resources still alive, or find a namesake.
"""

from __future__ import annotations

from collections.abc import Sequence

from ...core.discovery.discover import Discovery
from ...core.discovery.provider import Provider
from ...core.errors import Refusal
from ...core.request import Request
from ...domain.capi import names
from ...domain.capi.footprint import Footprint, footprints, infrastructure_of
from ..approval.approver import Approver
from .run_lock import RunLock


class ProjectCheck(Approver):
    """The engine calls an approver after the logins, and again after its first listing."""

    def __init__(self, request: Request, lock: RunLock) -> None:
        super().__init__(request)
        self.lock, self.history = lock, lock.history
        self._places: dict[str, dict[str, str]] = {}

    def check_places(self, providers: Sequence[Provider]) -> None:
        self._places = {provider.name: dict(provider.resolved_place()) for provider in providers}

    def approve(self, discovery: Discovery) -> None:
        for footprint in footprints(discovery.graph):
            here = self._places.get(names.CLOUDS.get(infrastructure_of(footprint.cluster), ""))
            if here and footprint.cluster.id == self.lock.cluster["uid"]:
                self._check(footprint, discovery, here)

    def _check(self, footprint: Footprint, discovery: Discovery, here: dict[str, str]) -> None:
        history, graph = self.history, discovery.graph
        if any(ref in graph and not graph[ref].outsider for ref in footprint.made):
            if history.project != here:
                history.project, history.wrong_project = here, {}
                if not self.request.check_mode:
                    self.lock.save()  # before the run deletes the proof
            return
        if history.project:
            if history.project != here:
                cause = f"The login leads to {_words(here)}, but the Cluster was seen in {_words(history.project)}."
                raise Refusal(cause, "Correct the login.")
            return
        if footprint.made and not discovery.listing_failures and not any(part.leaving for part in footprint.parts):
            history.wrong_project = here
        # The controllers may just have deleted it all. Then their objects go next, and a retry passes.
        if footprint.made or history.wrong_project == here:
            raise Refusal(
                f"Nothing that Cluster {footprint.cluster.name} recorded was seen in {_words(here)}.",
                "Correct the login. If all of it is gone, remove the label clusterops.io/teardown from the Cluster.",
            )


def _words(place: dict[str, str]) -> str:
    return ", ".join(f"{part} {value}" for part, value in sorted(place.items()) if value)
