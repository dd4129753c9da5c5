"""A copy of the objects of one type, which a watch keeps up to date."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable

from ...module_utils.core.errors import CloudError, describe
from ...module_utils.domain.capi.fields import Object
from ...module_utils.providers.kubernetes.client.objects_api import Type
from ...module_utils.providers.kubernetes.client.watch import WatchingClient

log = logging.getLogger(__name__)
RECONNECT_SECONDS = 5


class WatchCache:
    def __init__(
        self, connect: Callable[[], WatchingClient], type: Type, namespace: str = "", labels: str = ""
    ) -> None:
        self.connect, self.type, self.scope = connect, type, (namespace, labels)
        # By uid. It is None while the watch is broken: an unknown state must not look like an empty one.
        self._objects: dict[str, Object] | None = None

    @property
    def objects(self) -> list[Object] | None:
        known = self._objects
        return None if known is None else list(known.copy().values())

    def start(self, changed: Callable[[], None], stopping: threading.Event) -> None:
        threading.Thread(target=self._run, args=(changed, stopping), daemon=True).start()

    def _run(self, changed: Callable[[], None], stopping: threading.Event) -> None:
        while not stopping.is_set():
            try:
                self._follow(changed, stopping)
            except Exception as error:
                self._objects = None
                log.warning("Cannot watch %s, and will try again: %s", self.type, describe(error))
                stopping.wait(RECONNECT_SECONDS)

    def _follow(self, changed: Callable[[], None], stopping: threading.Event) -> None:
        client = self.connect()
        try:
            if not client.api_version(self.type):
                raise CloudError("the API server does not have that type")
            listed, version = client.snapshot(self.type, *self.scope)
            self._objects = objects = {each["metadata"]["uid"]: each for each in listed}
            changed()
            for thing, exists in client.changes(self.type, *self.scope, version):
                if stopping.is_set():
                    return
                if exists:
                    objects[thing["metadata"]["uid"]] = thing
                else:
                    objects.pop(thing["metadata"]["uid"], None)
                changed()
        finally:
            client.transport.close()
