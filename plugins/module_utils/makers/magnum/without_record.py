"""Magnum clusters whose record is gone, as after a restore of Magnum's database or a delete that Magnum gave up."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from ...core.cluster import Cluster
from ...core.model import Ref, Resource
from ...core.ownership.findings import Caveat, Claim, Finding, MakerInput, NodeDisk, Unproven
from ...core.text import some
from ...domain.capi import names as capi
from ...domain.capi.details import ObjectDetails
from ...domain.magnum import drivers
from ...domain.magnum.drivers import MAKER, Driver
from ...domain.openstack import kinds
from ...domain.openstack.details import MagnumClusterDetails
from ..capo.names import MAKER as CAPO
from . import stacks, traces
from .stacks import MagnumStackDetails
from .traces import Credential, DriverCluster, Trace


def _autoscaler_release(made: DriverCluster) -> Caveat:
    return Caveat(
        "If the cluster had auto-scaling, its autoscaler's Helm release stays on Magnum's management cluster. "
        f"An admin can remove it: helm uninstall --namespace {made.namespace} {made.stack_id}"
    )


class WithoutRecord:
    def __init__(self, maker_input: MakerInput, known: Mapping[str, Cluster]) -> None:
        """`known` has the clusters that a record, an owner mark or an earlier round gave, by uuid."""
        self.graph, self.request, self.known = maker_input.graph, maker_input.request, dict(known)
        self.recorded = {record.id for record in self.graph.of_kind(kinds.MAGNUM_CLUSTER)}
        # A run that skips the records, or has no OpenStack login, cannot tell that one is gone.
        reads_openstack = not maker_input.listed.isdisjoint((kinds.MAGNUM_CLUSTER, kinds.NETWORK))
        self.sees_records = reads_openstack and kinds.MAGNUM_CLUSTER not in self.request.skip_kinds
        self.credentials = list(traces.credentials(self.graph))

    def findings(self) -> Iterator[Finding]:
        if self.sees_records:
            yield from self._heat()
            yield from self._cluster_api()
        for credential in self.credentials:
            yield from self._credential(credential)
        for trustee in self.graph.of_kind(kinds.TRUSTEE):
            yield from self._trustee(trustee)

    def _trustee(self, trustee: Resource) -> Iterator[Finding]:
        """The kind lists only a user whose name is `<cluster uuid>_<project id>`."""
        uuid = trustee.name.partition("_")[0]
        evidence = f"named for Magnum cluster {uuid} and this project"
        if uuid in self.recorded:
            yield Claim(trustee.ref, self.known[uuid], evidence)
        elif self.sees_records:
            cluster = self.known.get(uuid) or Cluster(self._name(uuid, ""), id=uuid, maker=MAKER)
            # It holds no mark, so it goes before the stack that links the cluster's name to the uuid.
            yield Claim(trustee.ref, cluster, evidence, tuple(ref for ref in cluster.via if ref.kind == kinds.STACK))

    def _is_asked_for(self, uuid: str) -> bool:
        return uuid in (self.request.name, self.request.cluster_id)

    def _name(self, uuid: str, shown: str) -> str:
        """`shown` is the name that the cloud shows, if any. Otherwise it is cluster_name, if cluster_id fits."""
        return shown or (self.request.name if self.request.cluster_id == uuid else uuid)

    def _heat(self) -> Iterator[Finding]:
        by_uuid: dict[str, list[Resource]] = defaultdict(list)
        for stack in self.graph.of_kind(kinds.STACK):
            if isinstance(stack.details, MagnumStackDetails) and stack.details.cluster_uuid not in self.recorded:
                by_uuid[stack.details.cluster_uuid].append(stack)
        for uuid, found in by_uuid.items():
            named = {self._name_in(stack): stack.ref for stack in found}
            name = max(named)
            cluster = self.known.get(uuid) or Cluster(self._name(uuid, name), id=uuid, maker=MAKER)
            cluster = self.known[uuid] = replace(cluster, via=(named[name],))
            for stack in found:
                evidence = f"its parameter cluster_uuid is {uuid}, and Magnum has no record of that cluster"
                yield Claim(stack.ref, cluster, evidence, () if stack.ref in cluster.via else cluster.via)
                members = MagnumStackDetails.of(stack).members
                yield from (NodeDisk(each.ref) for each in members if each.ref.kind == kinds.VOLUME and not each.spared)
            if not any(trustee.name.startswith(uuid) for trustee in self.graph.of_kind(kinds.TRUSTEE)):
                fix = f"An admin can remove it by running this teardown with cluster_name={uuid}."
                yield Caveat(f"Magnum's trustee user {uuid}_<project id> may remain. {fix}", named[name])

    def _name_in(self, stack: Resource) -> str:
        """A stack's name is the cluster's cut to 30 characters, so it proves only a shorter name that is unchanged."""
        name = self.request.name
        is_whole = len(name) < 30 and stack.name.startswith(f"{name}-") and stacks.is_named_for(stack.name, name)
        details = MagnumStackDetails.of(stack)
        return details.cluster_name or (name if is_whole and details.is_cluster_stack else "")

    def _cluster_api(self) -> Iterator[Finding]:
        found = {uuid: trace for uuid, trace in traces.labelled(self.graph).items() if uuid not in self.recorded}
        for credential in self.credentials:
            if credential.uuid not in (*found, *self.recorded) and (made := self._cluster_of(credential)):
                found[credential.uuid] = Trace(made, credential.resource.ref)
        for uuid, trace in found.items():
            cluster = self.known[uuid] = self._identity(uuid, trace)
            yield cluster
            yield from self._objects(uuid, trace, cluster)
            yield from self._server_groups(trace.made, cluster)
        if all(trace.made.stack_id != self.request.name for trace in found.values()):
            yield from self._named_by_stack_id()

    def _cluster_of(self, credential: Credential) -> DriverCluster | None:
        """The one Cluster that a credential is for, when no label shows it."""
        earlier = self.known.get(credential.uuid)
        candidates = traces.candidates(credential, self.graph)
        if self._is_asked_for(credential.uuid) or earlier:
            given = {*self.request.aliases} if self._is_asked_for(credential.uuid) else set()
            given |= {*earlier.aliases, earlier.name} if earlier else set()
            if named := [made for made in candidates if made.stack_id in given]:
                return named[0] if len(named) == 1 else None
        # Names are not unique. If only one credential and one Cluster have this one, they are the cluster of that name.
        by_name = credential.driver is Driver.HELM and credential.name == self.request.name != credential.uuid
        namesakes = {each.uuid for each in self.credentials if each.name == credential.name} - self.recorded
        settled = bool(earlier and earlier.capi_names)
        if by_name and not (self.request.cluster_id or settled) and len(namesakes) == len(candidates) == 1:
            return candidates[0]
        return None

    def _identity(self, uuid: str, trace: Trace) -> Cluster:
        request, (driver, namespace, stack_id) = self.request, trace.made
        plain, earlier = Cluster(stack_id, namespace, maker=CAPO, via=(trace.source,)), self.known.get(uuid)
        as_capo = request.maker == CAPO or request.key == plain.key or (earlier and earlier.name != stack_id)
        if request.name == stack_id and not request.cluster_id and (driver is Driver.HELM or as_capo):
            # The user means the Cluster object. Under magnum-cluster-api, its controllers' marks hold the uuid.
            return replace(plain, aliases=frozenset({uuid}))
        shown = next((each.name for each in self.credentials if each.uuid == uuid != each.name), "")
        if earlier:
            cluster = earlier
        elif driver is Driver.HELM or (request.cluster_id == uuid and request.name not in (stack_id, uuid)):
            cluster = Cluster(self._name(uuid, shown), id=uuid)
        else:
            cluster = Cluster(stack_id, namespace, uuid)  # nothing that magnum-cluster-api makes has Magnum's name
        aliases, capi_names = frozenset({uuid, stack_id}), frozenset({trace.made.capi_name})
        return replace(cluster, maker=MAKER, aliases=aliases, capi_names=capi_names, via=(trace.source,))

    def _objects(self, uuid: str, trace: Trace, cluster: Cluster) -> Iterator[Finding]:
        driver, namespace, stack_id = trace.made
        own_names = drivers.secret_names(uuid, stack_id) if driver is Driver.CLUSTER_API else ()
        for kind in (capi.RESOURCE_SET, capi.MAGNUM_SECRET):
            for resource in self.graph.of_kind(kind):
                details = ObjectDetails.of(resource)
                selects_it = details.spec.get("clusterSelector") == {"matchLabels": {drivers.UUID_LABEL: uuid}}
                named = details.name in own_names and (kind == capi.MAGNUM_SECRET or selects_it)
                if details.namespace == namespace and (named or details.labels.get(drivers.HELM_UUID_LABEL) == uuid):
                    via: tuple[Ref, ...] = () if resource.ref == trace.source else cluster.via
                    yield Claim(resource.ref, cluster, f"{driver.value} made it for Magnum cluster {uuid}", via)
        if driver is Driver.HELM and self.request.name in (cluster.name, uuid):
            command = f"helm uninstall --namespace {namespace} {stack_id}"
            yield Caveat(f"The Helm release stays on Magnum's management cluster. An admin can remove it: {command}")
        elif driver is Driver.CLUSTER_API and self.request.name in (cluster.name, uuid, stack_id):
            yield _autoscaler_release(trace.made)

    def _groups_of(self, stack_id: str) -> list[Resource]:
        """magnum-cluster-api makes `<stack_id>` for the control plane, and `<stack_id>-<node group>`."""
        return [each for each in self.graph.of_kind(kinds.SERVER_GROUP) if f"{each.name}-".startswith(f"{stack_id}-")]

    def _server_groups(self, made: DriverCluster, cluster: Cluster) -> Iterator[Finding]:
        for group in self._groups_of(made.stack_id) if made.driver is Driver.CLUSTER_API else ():
            yield Claim(group.ref, cluster, f"named for stack_id {made.stack_id}", cluster.via)

    def _named_by_stack_id(self) -> Iterator[Finding]:
        """Finds the server groups of `kube-xxxxx` from the cloud alone, where nothing shows the cluster's uuid."""
        made = DriverCluster(Driver.CLUSTER_API, drivers.NAMESPACE, self.request.name)
        records = self.graph.of_kind(kinds.MAGNUM_CLUSTER)
        is_recorded = any(MagnumClusterDetails.of(each).stack_id == made.stack_id for each in records)
        if is_recorded or drivers.driver_of({"stack_id": made.stack_id}) is not made.driver:
            return
        earlier = [each for each in self.known.values() if (each.namespace, each.name) == made[1:]]
        if earlier or self.request.namespace == made.namespace or made.capi_name in traces.capi_names(self.graph):
            cluster = earlier[0] if earlier else Cluster(made.stack_id, made.namespace, maker=CAPO)
            yield from self._server_groups(made, cluster)
            yield _autoscaler_release(made)
            return
        for group in self._groups_of(made.stack_id):
            reason = f"if it is magnum-cluster-api's, set cluster_namespace={made.namespace}"
            yield Unproven(group.ref, "it is named for the cluster", reason)

    def _credential(self, credential: Credential) -> Iterator[Finding]:
        ref, uuid, name = credential.resource.ref, credential.uuid, self.request.name
        evidence = f"named for Magnum cluster {uuid}"
        if cluster := self.known.get(uuid):
            yield Claim(ref, cluster, evidence, tuple(each for each in cluster.via if each != ref))
            return
        # The credential is deleted last, so it may be the only resource that still identifies the cluster.
        cluster = Cluster(self._name(uuid, "" if credential.name == uuid else credential.name), id=uuid, maker=MAKER)
        users = sorted(made.stack_id for made in traces.candidates(credential, self.graph))
        if not users:
            yield Claim(ref, cluster, evidence)
        elif name in (cluster.name, uuid, *users) and self.request.cluster_id in ("", uuid):
            yield cluster
            fix = f"give management_kubeconfig, or set cluster_name={uuid} and put the right one in cluster_aliases"
            yield Unproven(ref, evidence, f"the Cluster {some(users)} may log in with it; {fix}")
        if cluster.name == uuid != name and not any(name in resource.name for resource in self.graph):
            cause = f"Magnum has no record of cluster {uuid}, and nothing shows its name."
            yield Caveat(f"{cause} If it is {name}, set cluster_id={uuid}.")
