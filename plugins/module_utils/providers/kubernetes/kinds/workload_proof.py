"""Proves that workload_kubeconfig leads to the cluster being deleted, since another cluster lacks its keep marks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from urllib.parse import urlsplit

from ....core.discovery.discover import Discovery
from ....core.errors import CloudError, Refusal
from ....core.model import Resource
from ....core.text import printable, some
from ....domain.capi import names
from ....domain.capi.details import ObjectDetails
from ....domain.capi.fields import Object, dig, each
from ....domain.openstack import kinds as openstack
from ....domain.vsphere.details import VmDetails
from ....domain.vsphere.names import VM
from ..client import api_types
from ..client.objects_api import KubernetesClient

MACHINE_KINDS = (openstack.SERVER, VM)
_FIX = "Give this cluster's kubeconfig, and check workload_context. If its API is gone, leave workload_kubeconfig out."


def prove(client: KubernetesClient, discovery: Discovery) -> None:
    """Raises Refusal when the kubeconfig is another cluster's, and CloudError when nothing shows whose it is."""
    nodes = list(client.listing(api_types.NODE))
    ids = {id for node in nodes for id in _machine_ids(node)}
    machines = [machine for kind in MACHINE_KINDS for machine in discovery.graph.of_kind(kind)]
    running = [machine for machine in machines if _hardware_id(machine) in ids]
    cluster_resources = discovery.cluster_resources
    if any(machine.ref in cluster_resources.owned or machine.ref in cluster_resources.shared for machine in running):
        return
    owners = discovery.ownership.owners
    if others := sorted({owners[machine.ref].cluster for machine in running if machine.ref in owners}):
        raise Refusal(printable(f"workload_kubeconfig leads to cluster {some(others)}, not to this one."), _FIX)
    has_machines = any(machine.ref in cluster_resources.owned for machine in machines)
    maybe_ours = any(machine.ref in cluster_resources.unproven for machine in running)
    unlisted = not discovery.unlisted(client.context.request.skip_kinds).isdisjoint(MACHINE_KINDS)
    if ids and has_machines and not maybe_ours and not unlisted:
        shown = some(sorted(node["metadata"]["name"] for node in nodes), 3)
        cause = (
            f"workload_kubeconfig leads to another cluster: none of its Nodes ({shown}) runs on a machine of this one."
        )
        raise Refusal(printable(cause), _FIX)
    # There are no machines to compare: they are gone or carry no mark, or the control plane is hosted elsewhere.
    owned = [discovery.graph[ref] for ref in cluster_resources.owned]
    if not (_is_its_endpoint(client, owned) or _uses_its_address(client, owned) or _made_its_volume(client, owned)):
        raise CloudError(
            "nothing shows that workload_kubeconfig is this cluster's: no Node, Service or volume there is one of "
            "its own; correct it, or leave it out"
        )


def _hardware_id(machine: Resource) -> str:
    """The id by which a Node names its machine: a VM's BIOS UUID, or an OpenStack server's id."""
    return VmDetails.of(machine).bios_uuid if machine.kind == VM else machine.id


def _machine_ids(node: Object) -> Iterator[str]:
    """Yields a Node's possible machine ids.

    They come from its providerID, `openstack:///<server id>` or `vsphere://<BIOS UUID>`, and from the system UUID that
    the kubelet reports.
    """
    if provider_id := dig(node, "spec.providerID"):
        yield provider_id.rpartition("/")[2].lower()
    if uuid := (dig(node, "status.nodeInfo.systemUUID") or "").lower():
        yield uuid
        # A VMware guest reads the first three fields of its BIOS UUID with their bytes reversed.
        fields = uuid.split("-")
        yield "-".join([*map(_reversed_bytes, fields[:3]), *fields[3:]])


def _reversed_bytes(digits: str) -> str:
    return "".join(reversed([digits[at : at + 2] for at in range(0, len(digits), 2)]))


def _public_addresses(owned: Sequence[Resource]) -> set[str]:
    return {handle for resource in owned if resource.releasable for handle in resource.handles}


def _is_its_endpoint(client: KubernetesClient, owned: Sequence[Resource]) -> bool:
    server = urlsplit(client.settings.url)
    endpoints = (
        ObjectDetails.of(each).field("spec.controlPlaneEndpoint") or {} for each in owned if each.kind == names.CLUSTER
    )
    return server.hostname in _public_addresses(owned) or any(
        (endpoint.get("host"), endpoint.get("port")) == (server.hostname, server.port or 443) for endpoint in endpoints
    )


def served_addresses(record: Object) -> list[str]:
    """Returns a Service's or an Ingress's addresses.

    With the PROXY protocol, the status holds a host name such as 203.0.113.7.nip.io instead.
    """
    hosts = each(record, "status.loadBalancer.ingress", "hostname")
    return [*each(record, "status.loadBalancer.ingress", "ip"), *(".".join(host.split(".")[:4]) for host in hosts)]


def _uses_its_address(client: KubernetesClient, owned: Sequence[Resource]) -> bool:
    addresses = _public_addresses(owned)
    records = (record for type in (api_types.SERVICE, api_types.INGRESS) for record in client.listing(type))
    return bool(addresses) and any(addresses.intersection(served_addresses(record)) for record in records)


def _made_its_volume(client: KubernetesClient, owned: Sequence[Resource]) -> bool:
    """Whether a PersistentVolume has the name and the id of an owned volume.

    A CSI driver names a volume after its PersistentVolume, so a cluster that only imported the volume does not match.
    """
    volumes = {resource.name: resource.id for resource in owned if resource.holds_data}
    for record in client.listing(api_types.PERSISTENT_VOLUME) if volumes else ():
        volume = volumes.get(record["metadata"]["name"])
        # An in-tree vSphere volume holds a path and no id.
        if volume and (volume in volume_ids(record) or dig(record, "spec.vsphereVolume")):
            return True
    return False


def volume_ids(record: Object) -> list[str]:
    """The ids by which a PersistentVolume may name its volume or share."""
    paths = ("spec.csi.volumeHandle", "spec.csi.volumeAttributes.shareID", "spec.cinder.volumeID")
    return [found for path in paths if (found := dig(record, path))]
