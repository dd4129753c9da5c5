"""OpenShift's user-provisioned install.

Its playbooks tag each Neutron resource in a later step than they create it, and older ones mark no server at all.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ...core.cluster import Cluster
from ...core.model import LinkType, Resource
from ...core.ownership.findings import Finding, MakerInput, OwnedViaParent, Unproven
from ...domain.openstack import kinds

_NODE_PORT = re.compile(r"(.+-(?:master|worker|bootstrap))-port(-\d+)?")
# What follows the infra id in the playbooks' names.
_NAMES = {
    kinds.NETWORK: "network",
    kinds.SUBNET: "nodes",
    kinds.ROUTER: "external-router",
    kinds.SECURITY_GROUP: "master|worker",
    kinds.PORT: r"(?:api|ingress|bootstrap)-port|(?:master|worker)-port-\d+",
    kinds.SERVER: r"bootstrap|(?:master|worker)-\d+",
}


def node_named_by(port: Resource) -> str:
    """The server that the playbooks create for this port: `<id>-master-0` for `<id>-master-port-0`."""
    match = _NODE_PORT.fullmatch(port.name)
    return "".join(match.groups("")) if match else ""


def untagged_resources(maker_input: MakerInput, cluster: Cluster, marked: Sequence[Resource]) -> Iterator[Finding]:
    graph, request = maker_input.graph, maker_input.request
    tagged = {resource.ref for resource in marked}
    for port in (resource for resource in marked if resource.kind == kinds.PORT):
        for server in graph.sources(port.ref, LinkType.USES, kinds.SERVER):
            if server.ref not in tagged and server.name == node_named_by(port):
                yield OwnedViaParent(server.ref, (port.ref,), f"the server behind {port.label}")
            elif server.ref not in tagged:
                yield Unproven(server.ref, f"it has {port.label}", "that port was not made for this server", port.ref)
    if request.name in (cluster.name, cluster.id) and request.cluster_id in ("", cluster.id):
        for kind, pattern in _NAMES.items():
            name = re.compile(f"{re.escape(cluster.id)}-(?:{pattern})")
            for resource in graph.of_kind(kind):
                if name.fullmatch(resource.name):
                    yield Unproven(resource.ref, f"named for install {cluster.id}", "it lacks the install's tag")
