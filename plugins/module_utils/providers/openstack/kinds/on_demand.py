"""Kinds that few clusters have, in services that many members may not use."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ....core.discovery.discover import Survey
from ....core.errors import Forbidden
from ....core.model import Resource
from .rest import RestKind


class OccasionalKind(RestKind):
    """Not listed for a fleet. For one cluster it is, whatever the maker: it may be all that a killed run has left."""

    def list(self) -> Iterable[Resource]:
        return ()

    def fetch(self, ids: Sequence[str]) -> Iterable[Resource]:
        return ()

    def follow(self, survey: Survey) -> Iterable[Resource]:
        if survey.cluster is None and not survey.belongings.owned:
            return ()
        if self.client.visiting:
            raise Forbidden(f"{self.service} shows only the login's own project; log in to that project")
        return [*self.resources(self.records())]
