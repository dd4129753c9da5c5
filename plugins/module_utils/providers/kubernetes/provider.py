"""The Kubernetes provider: a Cluster API management cluster, the workload cluster itself, or both."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from ...core.discovery.discover import Discovery
from ...core.discovery.kind import Kind
from ...core.discovery.provider import Context, Provider, Rights
from ...core.errors import AccessFault, CloudError, Fault, Forbidden, Refusal
from ...core.model import Link, Outcome, Ref
from ...core.planning.plan import Plan
from ...core.text import printable
from ...core.timing import retrying
from ...domain.capi import names
from ...domain.capi.details import ObjectDetails
from ...domain.capi.footprint import Footprint, addresses, footprints, infrastructure_of
from ...domain.capi.namesakes import NamesakeRecord
from ...domain.capi.stage import Stage
from .client import api_types, rights
from .client.api_server import checked_namespace
from .client.capo_version import threat_to_bastion_address
from .client.objects_api import KubernetesClient
from .client.settings import KubernetesSettings
from .client.transport import require_library
from .kinds import governance
from .kinds.accounting import refuse_unaccounted
from .kinds.addons import ChartProxies, ConfigMaps, ListedSecrets, ReleaseProxies, ResourceSets
from .kinds.clusters import Clusters, Parts
from .kinds.controller_wait import ControllerWait
from .kinds.magnum_secrets import MagnumSecrets, secrets_last
from .kinds.own_cluster import OwnCluster
from .kinds.preparation import Preparation
from .kinds.same_names import refuse_same_names
from .kinds.workload import Workload, WorkloadServices, WorkloadVolumes
from .kinds.workload_csi import WorkloadCsiId


class Kubernetes(Provider):
    name = names.PROVIDER

    def __init__(self, context: Context) -> None:
        require_library()
        self.context, self.settings = context, context.request.settings.of(KubernetesSettings)
        self.namespace = self.settings.management_namespace
        self.cluster_namespace = checked_namespace(context.request.namespace, "cluster_namespace")
        management, workload = self.settings.management, self.settings.workload
        both = (self.cluster_namespace, self.namespace)
        self.management = KubernetesClient(management, context, both if all(both) else ()) if management else None
        self.workload = KubernetesClient(workload, context) if workload else None
        self.wait = ControllerWait(context.request)
        self._clusters: Clusters | None = None
        self._first_plan = True

    def connect(self) -> None:
        kinds: list[Kind] = []
        if client := self.management:
            client.connect()
            self.require_namespace("management_namespace", self.namespace)
            self._clusters = Clusters(client, self.wait, OwnCluster(client, self.namespace))
            others = (Parts, ChartProxies, ReleaseProxies, ResourceSets, ConfigMaps, ListedSecrets, MagnumSecrets)
            kinds += [self._clusters, *(kind(client, self.wait) for kind in others)]
        if self.workload:
            workload = Workload(self.workload)
            kinds += [WorkloadServices(workload), WorkloadVolumes(workload), WorkloadCsiId(workload)]
        self.kinds = kinds

    def require_namespace(self, option: str, namespace: str) -> None:
        """Refuses a namespace that does not exist. A mistyped one lists as empty, as if the cluster were gone."""
        client = self.management
        if not (client and namespace):
            return
        try:
            found = retrying(lambda: client.get(api_types.NAMESPACE, "", namespace), self.context.deadline)
        except Forbidden:
            return
        if not found:
            cause = f"The management cluster has no namespace '{namespace}'."
            raise AccessFault(Fault.UNKNOWN_PROJECT, cause, f"Correct {option}.")

    def place(self) -> Mapping[str, str]:
        place = {"endpoint": self.management.settings.url if self.management else "", "namespace": self.namespace}
        place["workload"] = self.workload.settings.url if self.workload else ""
        return {key: value for key, value in place.items() if value}

    def rights(self) -> Rights:
        needs: list[rights.Permission] = []
        warnings = []
        if client := self.management:
            creates = self.settings.creates_addons
            needs += rights.management_needs(client, self.cluster_namespace, self.namespace, creates)
            if not client.api_version(api_types.CLUSTER):
                warnings.append(f"Cluster API is not installed at {client.settings.url}.")
        if self.workload:
            try:
                self.workload.connect(retry=False)
                needs += rights.workload_needs(self.workload)
            except AccessFault as fault:
                # An unreachable workload cluster is only a warning: it may be half deleted, or not yet created.
                if fault.fault is not Fault.UNREACHABLE:
                    raise
                warnings.append(fault.cause)
        return rights.review(needs, warnings)

    def relate(self, discovery: Discovery) -> Iterable[Link]:
        yield from secrets_last(discovery)
        yield from governance.controller_links(discovery, self.context.request, self.wait.may_remove)

    def vet(self, discovery: Discovery, plan: Plan) -> None:
        first, self._first_plan = self._first_plan, False
        if first and not discovery.cluster_resources.certain:
            self.require_namespace("cluster_namespace", self.cluster_namespace)
        if first and self.management:
            self._refuse_other_cluster(discovery)
            if self.management.api_version(api_types.CLUSTER):
                refuse_unaccounted(discovery, plan, self.context.request)
        unseen, stage = "", self.context.request.settings.of(Stage)
        for footprint in footprints(discovery.graph):
            cluster = footprint.cluster
            if cluster.ref not in plan.decisions or not self._clusters:
                continue
            if self.place().get("workload") == self.place()["endpoint"]:
                fix = "Give the workload cluster's own kubeconfig. A management cluster cannot delete itself."
                raise Refusal("workload_kubeconfig leads to the management cluster itself.", fix)
            governance.refuse_undeletable(footprint, discovery)
            if stage is Stage.SAVE:
                governance.refuse_unlisted(footprint, discovery.graph, self.context.request.skip_kinds)
            elif governance.is_deleted(cluster.ref, plan):
                self._vet_delete(self._clusters.client, footprint, discovery, plan)
            self._clusters.preparations[cluster.ref] = self._prepare(self._clusters.client, footprint, discovery, plan)
            infrastructure = infrastructure_of(cluster)
            unseen = unseen or ("" if infrastructure in names.CLOUDS else infrastructure)
        self.wait.note(discovery, plan, unseen)

    def _refuse_other_cluster(self, discovery: Discovery) -> None:
        ref, key = Ref(names.CLUSTER, self.settings.cluster_uid), self.context.request.wanted.key
        # While Clusters cannot be listed, nothing is deleted anyway.
        unlisted = any(failure.kind == names.CLUSTER for failure in discovery.listing_failures)
        if not ref.id or unlisted or ref in discovery.cluster_resources:
            return
        if proof := discovery.ownership.owners.get(ref):
            raise Refusal(
                printable(f"Cluster {key} is part of cluster {proof.cluster}, which an event does not tear down."),
                "Remove the label clusterops.io/teardown from it, and use delete_cluster.yml.",
            )
        raise Refusal(
            printable(f"Cluster {key} with the UID {ref.id} no longer exists."),
            "A new Cluster of that name needs a run of its own.",
        )

    def _prepare(self, client: KubernetesClient, footprint: Footprint, discovery: Discovery, plan: Plan) -> Preparation:
        by_address = addresses(discovery.graph)
        pins = {by_address[pin.address]: pin for pin in footprint.pins}
        going = {ref for ref, decision in plan.decisions.items() if decision.outcome is Outcome.DELETED}
        # The Cluster's own namespace is often deleted with it.
        namespace = self.namespace or ObjectDetails.of(footprint.cluster).namespace
        return Preparation(client, pins, pins.keys() - going, NamesakeRecord.still_to_write(discovery), namespace)

    def _vet_delete(self, client: KubernetesClient, footprint: Footprint, discovery: Discovery, plan: Plan) -> None:
        cluster = footprint.cluster
        if self.wait.may_remove and infrastructure_of(cluster) == names.SUPERVISOR_CLUSTER:
            raise Refusal(
                f"Cluster {cluster.name} runs in vSphere's supervisor mode, where this run cannot tell which VMs are "
                "its own. Without its finalizers, they would go on running.",
                "Run again without remove_finalizers.",
            )

        def threat() -> str:
            try:
                return retrying(lambda: threat_to_bastion_address(client), self.context.deadline)
            except CloudError as error:
                return f"its version is unknown: {error}"

        at_our_hook = self.context.request.settings.of(Stage) is Stage.BEFORE_CONTROLLERS
        under_way = bool(ObjectDetails.of(cluster).deleted_at) and not at_our_hook
        governance.refuse_unlisted(footprint, discovery.graph, self.context.request.skip_kinds)
        refuse_same_names(footprint, discovery)
        governance.refuse_losses(footprint, discovery, plan, under_way)
        governance.refuse_named_volumes(footprint, discovery, plan, under_way)
        governance.refuse_bastion_address(footprint, discovery, plan, under_way, threat)

    def close(self) -> None:
        for client in (self.management, self.workload):
            if client:
                client.transport.close()
