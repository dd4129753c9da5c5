"""Holds a Cluster's Lease for the length of one run."""

from __future__ import annotations

import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress

from ...core.errors import CloudError, Conflict, Gone, Refusal, TeardownError
from ...core.timing import Deadline, retrying
from ...domain.capi.fields import Object, dig
from ...providers.kubernetes.client.objects_api import KubernetesClient
from .leases import CLUSTER_ANNOTATION, LEASE, UID_LABEL, RunHistory, is_held, lease_name

LEASE_SECONDS = 30
RENEW_SECONDS = 3
# A run that cannot renew stops writing after this long, which is before another run can take over.
STOP_SECONDS = 20


class RunLock:
    def __init__(self, client: KubernetesClient, namespace: str, cluster: Object) -> None:
        self.client, self.namespace, self.cluster = client, namespace, cluster["metadata"]
        self.name, self.holder = lease_name(self.cluster["uid"]), str(uuid.uuid4())
        self.history = RunHistory()
        self._valid_until = 0.0
        self._ended = threading.Event()

    def read(self) -> Object | None:
        lease = self.client.get(LEASE, self.namespace, self.name)
        self.history = RunHistory.of(lease)
        return lease

    def acquire(self) -> bool:
        """Returns False when another run holds the Lease."""
        lease, started = self.read(), time.monotonic()
        if is_held(lease, self.client.context.request.now):
            return False
        self.history.runs += 1
        spec = {"holderIdentity": self.holder, "leaseDurationSeconds": LEASE_SECONDS, "renewTime": self._now()}
        try:
            if lease:
                self._patch(lease, spec)
            else:
                self._create(spec)
        except Conflict:
            return False
        self._valid_until = started + STOP_SECONDS
        return True

    def keep(self, still_wanted: Callable[[], bool]) -> None:
        """Renews the Lease in the background until `release`, or until `still_wanted` returns False."""

        def renew() -> None:
            while not self._ended.wait(RENEW_SECONDS) and not self.lost():
                with suppress(TeardownError):
                    started = time.monotonic()
                    kept = still_wanted() and self._update({"renewTime": self._now()})
                    self._valid_until = started + STOP_SECONDS if kept and not self.lost() else 0.0

        threading.Thread(target=renew, daemon=True).start()

    def lost(self) -> bool:
        return time.monotonic() > self._valid_until

    def save(self) -> None:
        retrying(lambda: self._update({}), Deadline(STOP_SECONDS))

    def release(self) -> None:
        """Stores the history too. If that fails, the Lease expires and the run is repeated."""
        self._ended.set()
        with suppress(CloudError):
            retrying(lambda: self._update({"holderIdentity": None}), Deadline(STOP_SECONDS))

    def _update(self, spec: Object) -> bool:
        lease = self.client.get(LEASE, self.namespace, self.name)
        if not lease or dig(lease, "spec.holderIdentity") != self.holder:
            return False
        self._patch(lease, spec)
        return True

    def _patch(self, lease: Object, spec: Object) -> None:
        metadata = {
            "resourceVersion": lease["metadata"]["resourceVersion"],
            "annotations": self.history.as_annotation(),
        }
        self.client.patch(LEASE, self.namespace, self.name, {"metadata": metadata, "spec": spec})

    def _create(self, spec: Object) -> None:
        owner = {CLUSTER_ANNOTATION: f"{self.cluster['namespace']}/{self.cluster['name']}"}
        metadata = {
            "namespace": self.namespace,
            "name": self.name,
            "labels": {UID_LABEL: self.cluster["uid"]},
            "annotations": owner | self.history.as_annotation(),
        }
        try:
            self.client.create(LEASE, {"metadata": metadata, "spec": spec})
        except Gone:
            fix = "Create it, or correct lease_namespace."
            raise Refusal(f"The management cluster has no namespace '{self.namespace}'.", fix) from None

    def _now(self) -> str:
        return self.client.context.request.now.strftime("%Y-%m-%dT%H:%M:%S.%fZ")
