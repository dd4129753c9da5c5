"""Magnum's API in one project, at the best microversion that both sides know."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

from ....core.errors import CloudError, Conflict, Forbidden, Gone, Refusal, Retryable
from ....core.text import printable, some
from ....core.timing import retrying
from .replies import status_of
from .session import OpenStackClient, Record, segment

# 1.13 renames stack_id, so nothing later is asked for unless a feature needs it.
USUAL_MINOR = 10
FEATURES = {
    "rollback": 3,
    "quotas": 6,
    "resize": 7,
    "upgrade": 8,
    "node groups": 9,
    "zero nodes": 10,
    "node labels and taints": 14,
}
# The conductor writes a record some time after the API has answered.
APPEARANCE_SECONDS = 30.0


def cluster_path(cluster: Mapping[str, Any], *more: str) -> str:
    return "/".join(["/clusters", *map(segment, (cluster["uuid"], *more))])


def the_one(records: Sequence[Record], wanted: str, what: str) -> Record | None:
    found = [r for r in records if r["uuid"] == wanted.lower()] or [r for r in records if r["name"] == wanted]
    if len(found) > 1:
        raise Refusal(
            f"{len(found)} {what}s are named '{printable(wanted)}'.",
            f"Give the uuid of the one you mean: {some(sorted(record['uuid'] for record in found), 20)}.",
        )
    return found[0] if found else None


class Magnum:
    """Takes a connected client."""

    def __init__(self, client: OpenStackClient, say: Callable[[str], None] = lambda line: None) -> None:
        if not client.has("magnum"):
            raise Refusal("This cloud's catalog has no Magnum (container-infra).", "Check the cloud and the region.")
        self.client, self.context, self.say = client, client.context, say
        # True once Magnum has accepted a write.
        self.wrote = False

    @cached_property
    def highest(self) -> int:
        """Every reply under /v1 carries it, and a catalog need not lead to the version document above that."""
        reply = self._patiently(lambda: self.client.request("magnum", "GET", "/"))
        match = re.search(r"\b1\.(\d+)", reply.headers.get("OpenStack-API-Maximum-Version", ""))
        return int(match[1]) if match else 1

    def offers(self, feature: str) -> bool:
        return self.highest >= FEATURES[feature]

    def need(self, feature: str) -> None:
        if not self.offers(feature):
            raise Refusal(
                f"Magnum has {feature} from microversion 1.{FEATURES[feature]}, "
                f"and this cloud offers only 1.{self.highest}.",
                "Do without it, or ask the cloud's operator to upgrade Magnum.",
            )

    def need_own_project(self, action: str) -> None:
        if self.client.visiting:
            raise Refusal(
                f"Magnum lets nobody {action} in a project other than the login's own, not even an admin.",
                f"Log in to project {printable(self.client.project_name)}.",
            )

    def _headers(self, path: str) -> dict[str, str]:
        minor = FEATURES["node labels and taints"] if "/nodegroups" in path else USUAL_MINOR
        return {"OpenStack-API-Version": f"container-infra 1.{min(minor, self.highest)}"}

    def _patiently(self, read: Callable[[], Any]) -> Any:
        return retrying(read, self.context.deadline.within(60))

    def get(self, path: str, service: str = "magnum") -> Record:
        """Empty when there is no such thing."""
        headers = self._headers(path) if service == "magnum" else {}
        try:
            return self._patiently(lambda: self.client.get(service, path, headers=headers))
        except Gone:
            return {}

    def listing(self, path: str, key: str, service: str = "magnum", **query: Any) -> list[Record]:
        headers = self._headers(path) if service == "magnum" else {}
        return self._patiently(lambda: list(self.client.pages(service, path, key, query, headers=headers)))

    def clusters(self) -> list[Record]:
        """An admin is shown every project's, asked or not."""
        return [c for c in self.listing("/clusters/detail", "clusters") if c["project_id"] == self.client.project_id]

    def cluster(self, wanted: str) -> Record | None:
        return the_one(self.clusters(), wanted, "Magnum cluster")

    def templates(self, public_too: bool = False) -> list[Record]:
        found = self.listing("/clustertemplates", "clustertemplates")
        return [t for t in found if t["project_id"] == self.client.project_id or (public_too and t["public"])]

    def groups(self, cluster: Record) -> list[Record]:
        """Without their labels and bounds, which only `group` has."""
        return self.listing(cluster_path(cluster, "nodegroups"), "nodegroups") if self.offers("node groups") else []

    def group(self, cluster: Record, name_or_uuid: str) -> Record:
        return self.get(cluster_path(cluster, "nodegroups", name_or_uuid))

    def write(self, method: str, path: str, body: Any = None, landed: Callable[[], Any] | None = None) -> Any:
        """`landed` is for a write that must not be sent twice: after a lost reply, it finds what the write made."""

        def attempt() -> Any:
            try:
                reply = self.client.request("magnum", method, path, body, headers=self._headers(path))
                return reply.json() if reply.content else {}
            except Conflict as error:  # here a 409 is bad input, such as an ambiguous name
                raise CloudError(str(error)) from None
            except Forbidden as error:
                raise _explained(error) from None
            except (Retryable, ValueError) as error:
                if landed and status_of(error) != 429 and (found := self.look_for(landed)):
                    return found
                raise error if isinstance(error, Retryable) else Retryable("Magnum's reply is not JSON") from None

        answer = retrying(attempt, self.context.deadline.within(120))
        self.wrote = True
        return answer

    def look_for(self, landed: Callable[[], Any]) -> Any:
        deadline = self.context.deadline.within(APPEARANCE_SECONDS)
        while not (found := landed()) and not deadline.passed:
            time.sleep(1)
        return found


def _explained(error: Forbidden) -> Forbidden:
    detail = getattr(error, "detail", "").rstrip(".")
    if detail.startswith("Resource limit exceeded"):
        return Forbidden(f"The project's Magnum quota is used up; failed clusters count too. Magnum says: {detail}.")
    return Forbidden(f"Magnum's policy refuses this login: {str(error).rstrip('.')}. Ask an admin for the right.")
