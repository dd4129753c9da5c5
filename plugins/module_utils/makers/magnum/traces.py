"""What links a Magnum cluster's uuid to its `stack_id` once Magnum's record is gone, under the Cluster API drivers."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...core import marks
from ...core.model import Ref, Resource
from ...core.resource_graph import ResourceGraph
from ...domain.capi import names as capi
from ...domain.capi.details import ObjectDetails
from ...domain.magnum import drivers
from ...domain.magnum.drivers import UUID, Driver
from ...domain.openstack import kinds
from ...domain.openstack.details import MagnumClusterDetails, ProjectDetails
from ..capo.names import described_cluster

_CREDENTIAL_NAME = re.compile(f"(magnum-)?({UUID.pattern})(?:-[0-9a-f]{{8}})?")
_CREDENTIAL_DESCRIPTION = re.compile(r"Magnum cluster \((.+)\)")
_NETWORK_PREFIX = "k8s-clusterapi-cluster-"


class Credential(NamedTuple):
    """An application credential that a Cluster API driver made."""

    resource: Resource
    driver: Driver
    uuid: str
    # magnum-capi-helm writes the cluster's name. magnum-cluster-api writes the uuid again.
    name: str


class DriverCluster(NamedTuple):
    """The Cluster that a driver made. Its name is Magnum's `stack_id`."""

    driver: Driver
    namespace: str
    stack_id: str

    @property
    def capi_name(self) -> str:
        return f"{self.namespace}-{self.stack_id}"


class Trace(NamedTuple):
    made: DriverCluster
    # The resource that shows the link.
    source: Ref


def credentials(graph: ResourceGraph) -> Iterator[Credential]:
    for resource in graph.of_kind(kinds.APPLICATION_CREDENTIAL):
        named = _CREDENTIAL_NAME.fullmatch(resource.name)
        described = _CREDENTIAL_DESCRIPTION.fullmatch(resource.seen_description)
        if named and described:
            yield Credential(resource, Driver.HELM if named[1] else Driver.CLUSTER_API, named[2], described[1])


def labelled(graph: ResourceGraph) -> dict[str, Trace]:
    """The links that the drivers' labels give, by uuid. A Secret wins over a Cluster, because it is deleted later."""
    found = {}
    for resource in (*graph.of_kind(capi.CLUSTER), *graph.of_kind(capi.MAGNUM_SECRET)):
        details = ObjectDetails.of(resource)
        uuid, stack_id = details.labels.get(drivers.UUID_LABEL, ""), details.name.removesuffix(drivers.CLOUD_CONFIG)
        driver = Driver.CLUSTER_API
        if details.namespace != drivers.NAMESPACE or not uuid:
            uuid, stack_id = details.labels.get(drivers.HELM_UUID_LABEL, ""), details.labels.get(capi.CLUSTER_LABEL, "")
            driver = Driver.HELM
        is_a_certificate = resource.kind == capi.MAGNUM_SECRET and not details.name.endswith(drivers.LOGIN_SECRETS)
        is_the_drivers = UUID.fullmatch(uuid) and drivers.driver_of({"stack_id": stack_id}) is driver
        if is_the_drivers and not (is_a_certificate and uuid in found):
            found[uuid] = Trace(DriverCluster(driver, details.namespace, stack_id), resource.ref)
    return found


def capi_names(graph: ResourceGraph) -> dict[str, set[str]]:
    """Each `<namespace>-<name>` that a Cluster or CAPO's resources carry, with the uuids in our owner marks on them."""
    found: dict[str, set[str]] = {ObjectDetails.of(each).cloud_name: set() for each in graph.of_kind(capi.CLUSTER)}
    for kind in (kinds.NETWORK, kinds.SUBNET, kinds.ROUTER, kinds.LOAD_BALANCER, kinds.SECURITY_GROUP):
        for resource in graph.of_kind(kind):
            group = re.fullmatch(r"k8s-cluster-(.+)-secgroup-\w+", resource.name)
            named = resource.name.removeprefix(_NETWORK_PREFIX) if resource.name.startswith(_NETWORK_PREFIX) else ""
            if not resource.outsider and (name := group[1] if group else named or described_cluster(resource)):
                owners = (key.rpartition("@")[2] for key in marks.values(resource, marks.OWNER))
                found.setdefault(name, set()).update(filter(UUID.fullmatch, owners))
    return found


def candidates(credential: Credential, graph: ResourceGraph) -> list[DriverCluster]:
    """The Clusters that may log in with the credential: no record, label or owner mark gives them to another uuid."""
    if credential.driver is Driver.HELM:
        project = re.sub("[^a-z0-9]", "", ProjectDetails.of(credential.resource).project_id.lower())
        stem = ".+" if credential.name == credential.uuid else re.escape(drivers.helm_stem(credential.name))
        shape = re.compile(f"(.+-{project})-({stem}-[a-z2-7]{{12}})")
    else:
        shape = re.compile(f"({drivers.NAMESPACE})-(kube-[a-z0-9]{{5}})")
    taken = {MagnumClusterDetails.of(record).stack_id for record in graph.of_kind(kinds.MAGNUM_CLUSTER)}
    taken |= {trace.made.stack_id for trace in labelled(graph).values()}
    matches = (shape.fullmatch(name) for name, uuids in capi_names(graph).items() if uuids <= {credential.uuid})
    return [
        DriverCluster(credential.driver, match[1], match[2]) for match in matches if match and match[2] not in taken
    ]
