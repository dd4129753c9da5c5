"""The event source's main loop. It compares all Clusters with their Leases, so it has no event to lose."""

from __future__ import annotations

import asyncio
import logging
import threading
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import AsyncExitStack, contextmanager
from typing import Any

from ...module_utils.core.errors import CloudError, Outdated, Refusal, describe
from ...module_utils.domain.capi.fields import Object
from ...module_utils.operations.events import stages
from ...module_utils.operations.events.kubernetes_events import write_event
from ...module_utils.operations.events.leases import LEASE, UID_LABEL, RunHistory
from ...module_utils.providers.kubernetes.client import api_types
from . import holds, hook
from .cache import WatchCache
from .schedule import Schedule
from .settings import SourceSettings

log = logging.getLogger(__name__)

# A pass follows each change, but at most this often. Without a change it only looks for timers that have run out.
SHORTEST_PASS_SECONDS = 0.2
LONGEST_PASS_SECONDS = 2
RECONNECT_SECONDS = 300

_PAUSED = "The Cluster is paused, so the cluster may be alive elsewhere. Nothing is deleted until you unpause it."
_NOT_STARTED = "The rulebook was asked for a {} of this Cluster, but no run has started. See its log, or AWX's jobs."


class ClusterSource:
    def __init__(self, settings: SourceSettings) -> None:
        self.settings, self.schedule = settings, Schedule(settings)
        self.client, self._connected_at = settings.connect(), time.monotonic()
        self.clusters = WatchCache(settings.connect, api_types.CLUSTER)
        self.leases = WatchCache(settings.connect, LEASE, settings.lease_namespace, UID_LABEL)
        self._told_paused: set[str] = set()
        # For each Lease, the run and the Secret for which that Secret's finalizer was last checked.
        self._secret_checked: dict[str, tuple[int, str]] = {}
        self._logged: set[str] = set()

    def check_access(self) -> None:
        if not self.client.api_version(api_types.CLUSTER):
            raise Refusal(f"Cluster API is not installed at {self.client.settings.url}.", "Check the kubeconfig.")
        try:
            for cache in (self.clusters, self.leases):
                self.client.snapshot(cache.type, *cache.scope)
        except CloudError as error:
            fix = "Apply extensions/eda/deploy/rbac.yml, and check lease_namespace."
            raise Refusal(f"The event source cannot list Clusters and Leases: {error}.", fix) from None

    def one_pass(self) -> list[Object]:
        """Returns the events to send."""
        clusters, listed = self.clusters.objects, self.leases.objects
        if clusters is None or listed is None:
            return []
        self._reconnect()
        leases = {lease["metadata"]["labels"][UID_LABEL]: lease for lease in listed}
        self._hold(clusters, leases)
        self._tell_paused(clusters)
        events = []
        for cluster, stage, repeated in self.schedule.due(clusters, leases, self.client.context.request.now):
            if repeated:
                with self._logging("write an Event on", cluster):
                    write_event(self.client, cluster, "TeardownNotStarted", _NOT_STARTED.format(stage.value), True)
            # The API server allows only letters, digits, dots and hyphens in these, so none can hold a template.
            identity = {key: cluster["metadata"][key] for key in ("namespace", "name", "uid")}
            # One string, because the rulebook's templates and AWX's surveys would turn the name 1e5 into a number.
            reference = "/".join([*identity.values(), self.settings.lease_namespace])
            events.append({"stage": stage.value, "cluster": identity, "cluster_ref": reference})
        return events

    def _reconnect(self) -> None:
        """Picks up a renewed token, a Cluster API upgrade and the API server's clock."""
        if time.monotonic() - self._connected_at > RECONNECT_SECONDS:
            self._connected_at = time.monotonic()
            try:
                self.client = self.settings.connect()
            except Refusal as refusal:
                log.warning("%s", refusal.cause)

    def _hold(self, clusters: list[Object], leases: Mapping[str, Object]) -> None:
        by_uid = {cluster["metadata"]["uid"]: cluster for cluster in clusters}
        for cluster in clusters:
            with self._logging("change the finalizer of", cluster):
                holds.hold_cluster(self.client, cluster)
        checked = {}
        for uid, lease in leases.items():
            with self._logging("hold or release the Secret of", lease):
                holds.tend_lease(self.client, lease, by_uid.get(uid), leases.values())
                state = RunHistory.of(lease).runs, lease["metadata"]["annotations"].get(holds.HELD_SECRET, "")
                if self._secret_checked.get(uid) != state:
                    holds.hold_noted_secret(self.client, lease)
                checked[uid] = state
        self._secret_checked = checked

    def _tell_paused(self, clusters: list[Object]) -> None:
        stuck = {
            each["metadata"]["uid"]: each
            for each in clusters
            if stages.opted_in(each) and stages.is_deleting(each) and stages.is_paused(each)
        }
        for uid in stuck.keys() - self._told_paused:
            with self._logging("write an Event on", stuck[uid]):
                write_event(self.client, stuck[uid], "TeardownPaused", _PAUSED, True)
        self._told_paused = set(stuck)

    @contextmanager
    def _logging(self, action: str, thing: Object) -> Iterator[None]:
        """Trouble with one object must not stop the work on the others. The next pass tries again."""
        try:
            yield
        except Outdated:
            pass
        except Exception as error:
            metadata = thing["metadata"]
            line = f"Cannot {action} {thing['kind']} {metadata['namespace']}/{metadata['name']}: {describe(error)}"
            if line not in self._logged:
                self._logged = {line, *list(self._logged)[:1000]}
                log.warning("%s", line)


async def run(send: Callable[[Object], Awaitable[None]], arguments: Mapping[str, Any]) -> None:
    settings = SourceSettings.parse(arguments)
    source = await asyncio.to_thread(ClusterSource, settings)
    await asyncio.to_thread(source.check_access)
    changed, stopping = threading.Event(), threading.Event()
    async with AsyncExitStack() as stack:
        stack.callback(stopping.set)
        if settings.hook_certfile:
            await stack.enter_async_context(hook.serving(settings, lambda: source.client))
        for cache in (source.clusters, source.leases):
            cache.start(changed.set, stopping)
        while True:
            await asyncio.to_thread(changed.wait, LONGEST_PASS_SECONDS)
            changed.clear()
            for event in await asyncio.to_thread(source.one_pass):
                await send(event)
            await asyncio.sleep(SHORTEST_PASS_SECONDS)
