"""Kinds that few clusters have, in services that many members may not use."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable

from ...core.errors import CloudError
from ...core.model import Resource
from ...core.survey import Survey
from .rest import RestKind


class OccasionalKind(RestKind):
    """A failed listing counts against the run only when the cluster's maker is one that creates the kind (rule 8).

    It is tried for other clusters too, since an interrupted run may have left nothing else that shows the maker.
    """

    # An earlier look expected or found some, so silence now does not mean that they have gone.
    _matters = False

    @abstractmethod
    def expected(self, survey: Survey) -> bool:
        """Whether what has been found so far is of a maker that creates this kind."""

    def list(self) -> Iterable[Resource]:
        return ()

    def follow(self, survey: Survey) -> Iterable[Resource]:
        if survey.cluster is None:
            return ()
        self._matters |= self.expected(survey)
        try:
            if self.client.visiting:
                raise CloudError(f"{self.service} shows only the login's own project; log in to that project")
            found = [*self.resources(self.records())]
        except CloudError:
            if self._matters:
                raise
            return ()
        self._matters |= bool(found)
        return found
