"""cluster_reconcile: does the stage that one labelled Cluster needs now, and writes the result as an Event."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace

from ...core.discovery.provider import Context
from ...core.errors import CloudError, Refusal, describe
from ...core.guard import WriteGuard
from ...core.report import Report
from ...core.request import Request
from ...core.settings import Options
from ...core.text import clean
from ...core.timing import Deadline, retrying
from ...domain.capi import names
from ...domain.capi.fields import Object
from ...providers.connections import ProviderSettings, including
from ...providers.kubernetes.client import api_types
from ...providers.kubernetes.client.api_server import checked_namespace
from ...providers.kubernetes.client.objects_api import KubernetesClient
from .. import cluster_api
from ..cluster_login.identity import IdentityRef, identity_ref
from ..cluster_login.login import ClusterLoginSettings, cluster_login, management_client, with_settings
from ..result import OperationResult
from ..teardown import tear_down
from . import stages
from .kubernetes_events import write_event
from .leases import DEFAULT_NAMESPACE
from .project_check import ProjectCheck
from .run_lock import RunLock
from .stage_result import StageResult, failed_stage, finished_stage
from .stages import RunStage

# How long the Lease and the Event may still be written after teardown_timeout.
_CLOSING_SECONDS = 120
_OPERATIONS: dict[RunStage, Callable[..., Report]] = {
    RunStage.SAVE: cluster_api.save_from_controllers,
    RunStage.PREPARE: cluster_api.before_controllers,
    RunStage.SWEEP: tear_down,
}


@dataclass(frozen=True)
class ReconcileSettings:
    uid: str
    lease_namespace: str

    @classmethod
    def parse(cls, options: Options) -> ReconcileSettings:
        if not (clean(options.get("cluster_uid")) and clean(options.get("cluster_namespace"))):
            raise Refusal("cluster_uid or cluster_namespace is empty.", "Copy both from the Cluster's metadata.")
        namespace = checked_namespace(clean(options.get("lease_namespace")), "lease_namespace")
        return cls(clean(options["cluster_uid"]), namespace or DEFAULT_NAMESPACE)


def reconcile_cluster(context: Context, progress: Callable[[str], None]) -> OperationResult:
    request = context.request
    # The Lease has a client of its own. It goes by the API server's clock alone, and is released after a timeout too.
    own = Context(
        Request(settings=request.settings), Deadline(request.timeout + _CLOSING_SECONDS), WriteGuard(request.check_mode)
    )
    settings = request.settings.of(ReconcileSettings)
    client = management_client(own)
    with closing(client.transport):
        return Reconciliation(context, settings, client, progress).run()


class Reconciliation:
    def __init__(
        self, context: Context, settings: ReconcileSettings, client: KubernetesClient, progress: Callable[[str], None]
    ) -> None:
        self.context, self.request, self.settings = context, context.request, settings
        self.client, self.progress = client, progress

    def run(self) -> OperationResult:
        """An event may be old or repeated, so only the Cluster as it is now decides the stage."""
        cluster = self._cluster()
        if not (cluster and stages.opted_in(cluster)):
            return self._idle(f"is gone, or does not have the label {stages.LABEL}")
        lock = RunLock(self.client, self.settings.lease_namespace, cluster)
        if self.request.check_mode:
            lock.read()
            return self._locked(lock)
        if not lock.acquire():
            return self._idle("is being handled by another run")
        try:
            lock.keep(self._still_wanted)
            return self._locked(lock)
        finally:
            lock.release()

    def _locked(self, lock: RunLock) -> OperationResult:
        cluster, history = self._cluster(), lock.history
        if not cluster or not (stage := stages.next_stage(cluster, history.prepared_for)):
            return self._idle("is gone or paused")

        def abandoned() -> bool:
            return self.context.guard.abandoned() or (lock.lost() and not self.request.check_mode)

        context = replace(self.context, guard=WriteGuard(self.request.check_mode, abandoned))
        try:
            result = self._do(stage, cluster, lock, context)
        except Exception as error:
            result = failed_stage(stage, describe(error))
        if self.request.check_mode or (abandoned() and not result.succeeded):
            return result.as_operation_result()
        history.stage, history.fingerprint = stage.value, stages.fingerprint(cluster)
        history.succeeded, history.message = result.succeeded, result.message
        history.ended_at = self.client.context.request.now.isoformat()
        # After a failed sweep the hook holds again, and a prepare that then works must not end the backoff.
        history.prepared_for = history.fingerprint if stage is RunStage.PREPARE and result.succeeded else ""
        if not result.succeeded:
            history.failures += 1
        elif stage is not RunStage.PREPARE:
            history.failures = 0
        try:
            write_event(self.client, cluster, result.reason, result.message, result.needs_attention)
        except CloudError as error:
            # A namespace that is being deleted takes no new Event.
            return result.as_operation_result(f"The Event on the Cluster was not written: {error}.")
        return result.as_operation_result()

    def _do(self, stage: RunStage, cluster: Object, lock: RunLock, context: Context) -> StageResult:
        history, settings = lock.history, self.request.settings
        if settings.of(ClusterLoginSettings).enabled:
            self._remember_identity(cluster, lock)
            identity = IdentityRef(*history.identity) if history.identity else None
            context = with_settings(context, ClusterLoginSettings(True, identity, history.keep_marks_copied))
        else:
            context = with_settings(context, including(settings.of(ProviderSettings), [names.PROVIDER]))
        with cluster_login(context) as login:
            check = ProjectCheck(login.context.request, lock)
            report = _OPERATIONS[stage](login.context, progress=self.progress, approver=check)
        result = finished_stage(stage, cluster, report, login.warnings)
        if stage is RunStage.PREPARE and result.succeeded and login.reads_workload:
            history.keep_marks_copied = True
        return result

    def _remember_identity(self, cluster: Object, lock: RunLock) -> None:
        """The event source then holds the Secret, and a later run finds it without the OpenStackCluster."""
        identity = retrying(lambda: identity_ref(self.client, cluster), self.context.deadline)
        if identity and list(identity) != lock.history.identity:
            lock.history.identity = list(identity)
            if not self.request.check_mode:
                lock.save()

    def _cluster(self) -> Object | None:
        cluster = retrying(
            lambda: self.client.get(api_types.CLUSTER, self.request.namespace, self.request.name),
            self.context.deadline,
        )
        return cluster if cluster and cluster["metadata"]["uid"] == self.settings.uid else None

    def _still_wanted(self) -> bool:
        """Removing the label or pausing the Cluster stops a run. A Cluster that has gone is the normal end."""
        cluster = self._cluster()
        return not cluster or (stages.opted_in(cluster) and not stages.is_paused(cluster))

    def _idle(self, why: str) -> OperationResult:
        line = f"Cluster {self.request.namespace}/{self.request.name} {why}. Nothing was changed."
        return OperationResult(False, {"stage": "none", "summary": [line]})
