"""Follows the changes to one type of object, with the API server's watch."""

from __future__ import annotations

import json
from collections.abc import Iterator
from urllib.parse import urlencode

from ....core.errors import Retryable
from ....domain.capi.fields import Object
from .objects_api import KubernetesClient, Type
from .transport import Transport

# The server ends a watch after this long. The caller then lists again, which repairs anything that was missed.
WATCH_SECONDS = 300


class WatchTransport(Transport):
    def lines(self, path: str) -> Iterator[bytes]:
        from urllib3.exceptions import HTTPError

        headers = self._with_login({})
        pool = self._client.rest_client.pool_manager
        options = {"timeout": WATCH_SECONDS + 30, "retries": False, "redirect": False, "preload_content": False}
        try:
            with pool.request("GET", self.settings.url + path, headers=headers, **options) as reply:
                if reply.status != 200:
                    raise Retryable(f"the watch was answered with {reply.status}")
                yield from reply
        except (HTTPError, OSError) as error:
            raise Retryable(f"the watch of {self.settings.url} broke off ({type(error).__name__})") from None


class WatchingClient(KubernetesClient):
    transport: WatchTransport

    def connect(self, retry: bool = True) -> None:
        self.transport = WatchTransport(self.settings, self.context)
        super().connect(retry)

    def snapshot(self, type: Type, namespace: str, labels: str) -> tuple[list[Object], str]:
        """Returns the objects, and the resourceVersion from which `changes` continues."""
        version = self.api_version(type)
        page = self.transport.send("GET", self._path(type, namespace), query={"labelSelector": labels})
        objects = [{**item, "apiVersion": version, "kind": type.kind} for item in page["items"] or ()]
        return objects, page["metadata"]["resourceVersion"]

    def changes(self, type: Type, namespace: str, labels: str, since: str) -> Iterator[tuple[Object, bool]]:
        """Yields each changed object, and whether it still exists."""
        query = {"watch": "true", "labelSelector": labels, "resourceVersion": since, "timeoutSeconds": WATCH_SECONDS}
        for line in self.transport.lines(f"{self._path(type, namespace)}?{urlencode(query)}"):
            change = json.loads(line)
            if change["type"] == "ERROR":  # `since` is too old
                return
            yield change["object"], change["type"] != "DELETED"
