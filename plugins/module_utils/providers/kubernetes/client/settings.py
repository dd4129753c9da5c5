"""The options of the Kubernetes provider."""

from __future__ import annotations

from dataclasses import dataclass

from ....core.errors import Refusal, misconfigured
from ....core.settings import Options
from ....core.text import clean
from .api_server import ApiServer, checked_namespace, management_settings, workload_settings

DEFAULT_CONTROLLER_TIMEOUT = 300


@dataclass(frozen=True)
class KubernetesSettings:
    management: ApiServer | None
    workload: ApiServer | None
    management_namespace: str
    controller_timeout: int
    remove_finalizers: bool
    # True when the task lists `addons`, so that a credential check must also prove the right to create them.
    creates_addons: bool
    # Set when the run was started for one Cluster object, and must not touch a later one of the same name.
    cluster_uid: str = ""

    @classmethod
    def parse(cls, options: Options) -> KubernetesSettings:
        management_namespace = checked_namespace(clean(options.get("management_namespace")), "management_namespace")
        management, workload = management_settings(options), workload_settings(options)
        if not management and (management_namespace or not workload):
            fix = "Set management_kubeconfig, or management_host and management_api_key. KUBECONFIG is not read."
            raise misconfigured("No management cluster is named.", fix)
        timeout = options.get("controller_timeout")
        if timeout is not None and timeout < 1:
            raise Refusal(f"controller_timeout is {timeout}.", "Give a number of seconds, 1 or more.")
        return cls(
            management=management,
            workload=workload,
            management_namespace=management_namespace,
            controller_timeout=timeout or DEFAULT_CONTROLLER_TIMEOUT,
            remove_finalizers=options.get("remove_finalizers") is True,
            creates_addons=bool(options.get("addons")),
            cluster_uid=clean(options.get("cluster_uid")),
        )
