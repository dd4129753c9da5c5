"""Magnum's API in one project, at the best microversion that both sides know."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar

from ....core.errors import CloudError, Conflict, Forbidden, Gone, Refusal, Retryable
from ....core.executor import Job, Pending, execute
from ....core.text import printable, some
from ....core.timing import Deadline, retrying
from .magnum_hidden import HIDDEN, from_node_groups
from .replies import HiddenTemplate, status_of
from .session import OpenStackClient, Record, segment

T = TypeVar("T")

# Microversion 1.13 renames stack_id, so we ask for a version above 1.10 only where a feature needs it.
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
# How long to wait for a new record. Magnum's conductor stores it some time after the API has answered.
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
    """Reads and writes Magnum's records through an OpenStack client that has already logged in."""

    def __init__(self, client: OpenStackClient, say: Callable[[str], None] = lambda line: None) -> None:
        if not client.has("magnum"):
            raise Refusal("This cloud's catalog has no Magnum (container-infra).", "Check the cloud and the region.")
        self.client, self.context, self.say = client, client.context, say
        # True once Magnum has accepted a write.
        self.wrote = False

    @cached_property
    def highest(self) -> int:
        """The highest minor microversion.

        It is read from a header, because the catalog may not lead to the version list.
        """
        reply = self._with_retries(lambda: self.client.request("magnum", "GET", "/"))
        match = re.search(r"\b1\.(\d+)", reply.headers.get("OpenStack-API-Maximum-Version", ""))
        return int(match[1]) if match else 1

    def offers(self, feature: str) -> bool:
        return self.highest >= FEATURES[feature]

    def need(self, feature: str) -> None:
        if not self.offers(feature):
            raise Refusal(
                f"Magnum has {feature} from microversion 1.{FEATURES[feature]}, "
                f"and this cloud offers only 1.{self.highest}.",
                "Leave that option out, or ask the cloud's operator to upgrade Magnum.",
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

    def _with_retries(self, read: Callable[[], T]) -> T:
        return retrying(read, self.context.deadline)

    def get(self, path: str, service: str = "magnum") -> Record:
        """The record at `path`, or an empty one after a 404."""
        headers = self._headers(path) if service == "magnum" else {}
        try:
            return self._with_retries(lambda: self.client.get(service, path, headers=headers))
        except Gone:
            return {}

    def listing(self, path: str, key: str, service: str = "magnum", **query: Any) -> list[Record]:
        headers = self._headers(path) if service == "magnum" else {}
        return self._with_retries(lambda: list(self.client.pages(service, path, key, query, headers=headers)))

    def clusters(self, all_projects: bool = False) -> list[Record]:
        """This project's clusters. Magnum shows an admin those of every project, so they are filtered here."""
        found = self.listing("/clusters/detail", "clusters")
        return [cluster for cluster in found if all_projects or cluster["project_id"] == self.client.project_id]

    def cluster(self, wanted: str) -> Record | None:
        try:
            return the_one(self.clusters(), wanted, "Magnum cluster")
        except HiddenTemplate:
            return self._with_retries(lambda: self._unlisted_cluster(wanted))

    def _unlisted_cluster(self, wanted: str) -> Record | None:
        """Reads one cluster while the listing fails. That happens only to members, who see no other project's."""
        path = cluster_path({"uuid": wanted})
        try:
            return self.client.get("magnum", path, headers=self._headers(path))
        except Gone:
            return None
        except Conflict:
            cause = f"Several Magnum clusters are named '{printable(wanted)}'."
            raise Refusal(cause, "Give the uuid of the one you mean.") from None
        except HiddenTemplate as hidden:
            groups = [self.group({"uuid": wanted}, group["uuid"]) for group in self.groups({"uuid": wanted})]
            return from_node_groups(wanted, hidden.template_id, groups)

    def need_visible_template(self, cluster: Record) -> None:
        """Magnum would accept the change, and then drop it or fail it."""
        if cluster.get(HIDDEN):
            cause = printable(f"Cluster {cluster['name']} cannot be changed.")
            raise Refusal(cause, f"{HiddenTemplate(cluster['cluster_template_id'])}.")

    def templates(self, public_too: bool = False, all_projects: bool = False) -> list[Record]:
        found = self.listing("/clustertemplates", "clustertemplates")
        own = self.client.project_id
        return [t for t in found if all_projects or t["project_id"] == own or (public_too and t["public"])]

    def template_of(self, cluster: Record) -> Record:
        """Empty if the template is hidden from this login."""
        try:
            return self.get(f"/clustertemplates/{segment(cluster['cluster_template_id'])}")
        except Forbidden:
            return {}

    def groups(self, cluster: Record) -> list[Record]:
        """The cluster's node groups. This listing lacks their labels and size limits; `group` returns those."""
        return self.listing(cluster_path(cluster, "nodegroups"), "nodegroups") if self.offers("node groups") else []

    def group(self, cluster: Record, name_or_uuid: str) -> Record:
        return self.get(cluster_path(cluster, "nodegroups", name_or_uuid))

    def write(self, method: str, path: str, body: Any = None, landed: Callable[[], Any] | None = None) -> Any:
        """Sends a write, with retries.

        After a lost reply, `landed` looks for its result so that it is not sent twice.
        """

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

        answer = retrying(attempt, self.context.deadline)
        self.wrote = True
        return answer

    def look_for(self, landed: Callable[[], Any]) -> Any:
        """Waits up to APPEARANCE_SECONDS for `landed` to find the result of a write, and returns its last answer."""
        found = None

        def has_appeared(_waited: float) -> bool:
            nonlocal found
            found = landed()
            return bool(found)

        _wait_until(has_appeared, self.context.deadline.within(APPEARANCE_SECONDS))
        return found

    def wait_until(self, is_done: Callable[[float], bool]) -> bool:
        """Polls `is_done` with the seconds waited so far. Returns False if the run times out or is stopped first."""
        return _wait_until(is_done, self.context.deadline, self.context.guard.abandoned)


def _wait_until(
    is_done: Callable[[float], bool], deadline: Deadline, abandoned: Callable[[], bool] = lambda: False
) -> bool:
    """Checks immediately, then lets the executor poll. An error that `is_done` raises reaches the caller."""
    errors: list[Exception] = []

    def watch(waited: Mapping[str, float]) -> dict[str, None]:
        try:
            return {token: None for token, seconds in waited.items() if is_done(seconds)}
        except Exception as error:  # each read has had its retries, so the executor must not retry it
            errors.append(error)
            return dict.fromkeys(waited)

    if is_done(0.0):
        return True
    results = execute([Job("wait", lambda: Pending(watch, "wait"), "magnum")], 1, deadline, abandoned=abandoned)
    if errors:
        raise errors[0]
    return bool(results.done)


def _explained(error: Forbidden) -> Forbidden:
    detail = getattr(error, "detail", "").rstrip(".")
    if detail.startswith("Resource limit exceeded"):
        return Forbidden(f"The project's Magnum quota is used up; failed clusters count too. Magnum says: {detail}.")
    return Forbidden(f"Magnum's policy refuses this login: {str(error).rstrip('.')}. Ask an admin for the right.")
