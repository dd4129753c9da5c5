"""Imitates how Cluster API's controllers delete: each finalizer stays until its cleanup is done."""

from __future__ import annotations

import threading
from collections.abc import Callable

import requests

from tests.lab.kubernetes.api import ApiServer, Object

CLUSTER_LABEL = "cluster.x-k8s.io/cluster-name"
OK_TO_DELETE = "runtime.cluster.x-k8s.io/ok-to-delete"
KCP_HOOK = "pre-terminate.delete.hook.machine.cluster.x-k8s.io/kcp-cleanup"
WAITING_FOR_HOOK = {"type": "Deleting", "status": "True", "reason": "WaitingForBeforeDeleteHook"}
FINALIZERS = {
    "Cluster": "cluster.cluster.x-k8s.io",
    "Machine": "machine.cluster.x-k8s.io",
    "OpenStackCluster": "openstackcluster.infrastructure.cluster.x-k8s.io",
    "OpenStackMachine": "openstackmachine.infrastructure.cluster.x-k8s.io",
    "VSphereCluster": "vspherecluster.infrastructure.cluster.x-k8s.io",
    "VSphereVM": "vspherevm.infrastructure.cluster.x-k8s.io",
    "HelmChartProxy": "helmchartproxy.addons.cluster.x-k8s.io",
    "HelmReleaseProxy": "helmreleaseproxy.addons.cluster.x-k8s.io",
    "ClusterResourceSet": "addons.cluster.x-k8s.io",
}
# A Cluster's parts go in this order, each group once the one before it is gone.
STAGES = (("Machine", "OpenStackMachine", "VSphereVM"), ("OpenStackCluster", "VSphereCluster"))


class Controller:
    """`cleanup[kind]` is that kind's work in the cloud. While it returns False, the finalizer stays."""

    def __init__(self, server: ApiServer) -> None:
        self.server = server
        self.cleanup: dict[str, Callable[[Object], bool]] = {}
        # When true, a failed cleanup is tried again only once the object changes, as in the real ones' long pauses.
        self.backs_off = False
        self._failed_at: set[tuple[str, str]] = set()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._error: Exception | None = None

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()
        if self._error:
            raise self._error

    def _run(self) -> None:
        listed_at, world = "", []
        while not self._stopping.wait(0.3):
            try:
                if listed_at != (revision := self.server.revision()):
                    listed_at, world = revision, [thing for kind in FINALIZERS for thing in self.server.list(kind)]
                for thing in world:
                    self._reconcile(thing, world)
            except Exception as error:
                if not (isinstance(error, requests.HTTPError) and error.response.status_code == 409):
                    self._error = error
                    return

    def _reconcile(self, thing: Object, world: list[Object]) -> None:
        metadata, finalizer = thing["metadata"], FINALIZERS[thing["kind"]]
        if "deletionTimestamp" not in metadata or finalizer not in metadata.get("finalizers", []):
            return
        if thing.get("spec", {}).get("paused"):
            return
        if _hooked(thing):
            if thing["kind"] == "Cluster" and "status" not in thing:
                self.server.patch(thing, {"status": {"conditions": [WAITING_FOR_HOOK]}})
            return
        children = _children(
            thing, [other for other in world if other["metadata"]["namespace"] == metadata["namespace"]]
        )
        for child in children:
            if "deletionTimestamp" not in child["metadata"]:
                self.server.delete(child)
        version = metadata["uid"], metadata["resourceVersion"]
        if children or version in self._failed_at:
            return
        if not self.cleanup.get(thing["kind"], lambda _: True)(thing):
            self._failed_at |= {version} if self.backs_off else set()
        else:
            others = [name for name in metadata["finalizers"] if name != finalizer]
            change = {"finalizers": others, "resourceVersion": metadata["resourceVersion"]}
            self.server.patch(thing, {"metadata": change})


def _hooked(thing: Object) -> bool:
    """Whether deletion must wait: a Cluster for its BeforeClusterDelete hook, or a Machine for its hook annotations."""
    annotations = thing["metadata"].get("annotations", {})
    if thing.get("spec", {}).get("topology"):
        return OK_TO_DELETE not in annotations
    return thing["kind"] == "Machine" and any(".delete.hook." in key and key != KCP_HOOK for key in annotations)


def _children(parent: Object, neighbours: list[Object]) -> list[Object]:
    uid = parent["metadata"]["uid"]
    if parent["kind"] == "Cluster":
        name = parent["metadata"]["name"]
        parts = [other for other in neighbours if other["metadata"].get("labels", {}).get(CLUSTER_LABEL) == name]
        # A Machine deletes its own infrastructure, once its hooks let it.
        parts = [part for part in parts if not _owners(part) & {other["metadata"]["uid"] for other in parts} - {uid}]
        stages = ([part for part in parts if part["kind"] in stage] for stage in STAGES)
        return next(filter(None, stages), [])
    return [other for other in neighbours if uid in _owners(other)]


def _owners(thing: Object) -> set[str]:
    return {owner["uid"] for owner in thing["metadata"].get("ownerReferences", [])}
