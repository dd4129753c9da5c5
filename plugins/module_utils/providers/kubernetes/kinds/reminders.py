"""Makes a controller try a failed delete again now."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

from ....core.errors import Forbidden, Gone
from ....core.model import Resource
from ....domain.capi.details import ObjectDetails
from ..client.objects_api import KubernetesClient
from .objects import address_of

ANNOTATION = "clusterops.io/retry-requested-at"
EVERY_SECONDS = 10.0


class Reminders:
    """A controller doubles its pause after each failure, up to 1,000 s. Any change to its object ends the pause.

    Without that, a cluster that has hung for an hour would go on hanging long after we have removed the cause.
    """

    def __init__(self, client: KubernetesClient) -> None:
        self.client = client
        self._last = math.inf

    def send(self, parts: Callable[[], Iterable[Resource]]) -> None:
        """The first call only starts the timer, so that a controller that is not stuck is left alone."""
        self._last = min(self._last, time.monotonic())
        if time.monotonic() - self._last < EVERY_SECONDS:
            return
        self._last, now = time.monotonic(), self.client.context.request.now.isoformat(timespec="seconds")
        for part in parts():
            if part.leaving and ObjectDetails.of(part).finalizers:
                with suppress(Forbidden, Gone):
                    self.client.patch(
                        *address_of(part), {"metadata": {"uid": part.id, "annotations": {ANNOTATION: now}}}
                    )
