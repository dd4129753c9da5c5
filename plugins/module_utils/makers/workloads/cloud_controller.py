"""Finds what the cloud controller and the Octavia ingress controller create: load balancers, floating IPs, security
groups and routes.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ...core.model import LinkType, Ref, Resource
from ...core.ownership.findings import Finding, Keep, MakerInput, NameMatch, OwnedViaParent, UserProvided
from ...core.resource_graph import ResourceGraph
from ...domain.installer_text import installer_text
from ...domain.openstack import kinds
from ...domain.openstack.details import LoadBalancerDetails, MemberDetails, PortDetails, RouteDetails
from ...domain.openstack.service_ports import is_leaked_vip_port

# Names that identify no cluster, such as the defaults of --cluster-name and of Kubespray's cluster_name.
DEFAULT_NAMES = frozenset({"kubernetes", "default", "cluster.local", ""})

# The name is kube_service_<cluster>_<namespace>_<service>. Only <cluster> can contain an underscore.
_NAME = re.compile(r"kube_(?:service|ingress)_(.*)_[^_]+_[^_]+")
_LONGEST_NAME = 255
_BALANCER = re.compile(
    r"Kubernetes (?:external service \S+|[Ii]ngress \S+ in namespace \S+) from cluster (.*?)(?:, version: \S*)?"
)
# Kubernetes' in-tree provider named a load balancer `a<the Service's uid>`, and wrote no cluster's name on it.
_IN_TREE_NAME = re.compile(r"a[0-9a-f]{31}")
_IN_TREE_BALANCER = re.compile(r"Kubernetes external service \S+")
_IN_TREE_GROUP = re.compile(r"Securi?ty Group for \S+ Service LoadBalancer")
_SERVICE_ADDRESS = re.compile(r"Floating IP for Kubernetes external service \S+ from cluster (.*)")
_INGRESS_ADDRESS = re.compile(r"Floating IP for Kubernetes ingress \S+ in namespace \S+ from cluster (.*)")
_GROUP = re.compile(
    r"Security (?:Group for \S+ Service LoadBalancer in|group created for Ingress \S+ from) cluster (.*)"
)


def name_match(
    resource: Resource, name: str, where: str, users: Iterable[Ref] = (), places: Iterable[Ref] = ()
) -> NameMatch:
    evidence = f"{where} names cluster {name}" if name else f"{where} shows a Kubernetes driver, but no cluster"
    return NameMatch(resource.ref, name, evidence, tuple(users), tuple(places), generic=name in DEFAULT_NAMES)


def cluster_named_on(balancer: Resource) -> str | None:
    """The cluster that a load balancer's name, or else its description, refers to.

    The name wins, because renaming a cluster updates names and tags but not descriptions. A truncated name is ignored.
    """
    by_name = _NAME.fullmatch(balancer.name) if len(balancer.name) < _LONGEST_NAME else None
    match = by_name or _BALANCER.fullmatch(installer_text(balancer))
    return match[1] if match else None


def cluster_described_on(resource: Resource) -> str | None:
    """The cluster that the description of a floating IP or a security group refers to."""
    text = installer_text(resource)
    match = _SERVICE_ADDRESS.fullmatch(text) or _INGRESS_ADDRESS.fullmatch(text) or _GROUP.fullmatch(text)
    return match[1] if match else None


def is_service_address(address: Resource) -> bool:
    """Whether the cloud controller created this floating IP.

    It searches the whole description, because we may have put "Kept: " before it to hide it from Magnum.
    """
    return bool(_SERVICE_ADDRESS.search(address.seen_description))


def _service_tags(resource: Resource, cut_name: str | None = None) -> dict[str, list[str]]:
    """The resource's `kube_service_` and `kube_ingress_` tags, grouped by the cluster that each one names."""
    found: dict[str, list[str]] = {}
    for tag in resource.seen_tags:
        if len(tag) >= _LONGEST_NAME and cut_name is not None and tag.startswith(f"kube_service_{cut_name}_"):
            found.setdefault(cut_name, []).append(tag)
        elif match := _NAME.fullmatch(tag):
            found.setdefault(match[1], []).append(tag)
    return found


def read(maker_input: MakerInput) -> Iterator[Finding]:
    graph = maker_input.graph
    backends = Backends(graph)
    for balancer in graph.of_kind(kinds.LOAD_BALANCER):
        yield from _balancer(balancer, backends, maker_input)
    for address in graph.of_kind(kinds.FLOATING_IP):
        holders = [link.source for link in graph.links_to(address.ref) if link.link_type is LinkType.HOLDS]
        ingress = _INGRESS_ADDRESS.fullmatch(installer_text(address))
        if match := ingress or _SERVICE_ADDRESS.fullmatch(installer_text(address)):
            yield name_match(address, match[1], "description", holders)
            yield from _leaked_vip_port(address, match[1], maker_input)
        if ingress:
            yield Keep(address.ref, "the ingress controller writes this description on users' own addresses too")
    for group in graph.of_kind(kinds.SECURITY_GROUP):
        ports = graph.sources(group.ref, LinkType.USES, kinds.PORT)
        if match := _GROUP.fullmatch(installer_text(group)):
            yield name_match(group, match[1], "description", (_node_of(port, graph) for port in ports))
        elif _IN_TREE_GROUP.fullmatch(installer_text(group)):
            yield name_match(group, "", "description", (_node_of(port, graph) for port in ports))
    yield from _routes(graph)


def _leaked_vip_port(address: Resource, name: str, maker_input: MakerInput) -> Iterator[Finding]:
    """On the user's subnet, only the Service's address shows whose load balancer left this port behind."""
    for port in maker_input.graph.sources(address.ref, LinkType.HOLDS, kinds.PORT):
        if name not in DEFAULT_NAMES and is_leaked_vip_port(port, maker_input):
            found = name_match(
                port, name, "its load balancer is gone, and its address", (), PortDetails.of(port).subnets
            )
            yield found._replace(via=(address.ref,))


def _node_of(port: Resource, graph: ResourceGraph) -> Ref:
    servers = graph.sources(port.ref, LinkType.USES, kinds.SERVER)
    return servers[0].ref if servers else port.ref


class Backends:
    """Finds the nodes behind a pool. Members are matched by subnet or network too, since private addresses repeat."""

    def __init__(self, graph: ResourceGraph) -> None:
        self._graph = graph
        self._ports = {
            (place, fixed_ip.address): port
            for port in (graph.of_kind(kinds.PORT) if graph.of_kind(kinds.MEMBER) else ())
            if not PortDetails.of(port).is_dhcp
            for fixed_ip in PortDetails.of(port).fixed_ips
            for place in (fixed_ip.subnet_id, PortDetails.of(port).network_id)
        }

    def of(self, parent: Resource, balancer: Resource) -> list[Ref]:
        graph = self._graph
        pools = graph.targets(parent.ref, LinkType.TAKES if parent is balancer else LinkType.USES, kinds.POOL)
        members = [
            MemberDetails.of(member)
            for pool in pools
            for member in graph.targets(pool.ref, LinkType.TAKES, kinds.MEMBER)
        ]
        vip_network_id = LoadBalancerDetails.of(balancer).vip_network_id
        places = [(member.subnet_id or vip_network_id, member.address) for member in members]
        return [_node_of(self._ports[place], graph) for place in places if place in self._ports]


def _balancer(balancer: Resource, backends: Backends, maker_input: MakerInput) -> Iterator[Finding]:
    graph, made_by = maker_input.graph, cluster_named_on(balancer)
    subnet = [Ref(kinds.SUBNET, LoadBalancerDetails.of(balancer).vip_subnet_id)]
    tags = _service_tags(balancer, made_by)
    served: dict[str, list[Ref]] = {}
    for listener in graph.targets(balancer.ref, LinkType.TAKES, kinds.LISTENER):
        for name in _service_tags(listener, made_by):
            nodes = backends.of(listener, balancer)
            served.setdefault(name, []).extend(nodes)
            yield name_match(listener, name, "tag", nodes, [balancer.ref])
            if name not in DEFAULT_NAMES or made_by is None:
                evidence = f"it carries {listener.label}"
                yield UserProvided(balancer.ref, evidence, listener.ref, drop_tags=tuple(_service_tags(listener)[name]))
    if (
        made_by is None
        and _IN_TREE_NAME.fullmatch(balancer.name)
        and _IN_TREE_BALANCER.fullmatch(installer_text(balancer))
    ):
        yield name_match(balancer, "", "description", backends.of(balancer, balancer))
    if made_by is None:
        yield from _borrowed(balancer, tags, maker_input)
        return
    others = {node for name, nodes in served.items() if name != made_by for node in nodes}
    own = served.get(made_by) or [node for node in backends.of(balancer, balancer) if node not in others]
    yield name_match(balancer, made_by, "name" if _NAME.fullmatch(balancer.name) else "description", own, subnet)
    for name in tags.keys() - {made_by}:
        yield name_match(balancer, name, "tag", served.get(name, ()))


def _borrowed(balancer: Resource, tags: dict[str, list[str]], maker_input: MakerInput) -> Iterator[Finding]:
    """Findings for a load balancer that the user created, and that a Service shares."""
    for name in tags.keys() - DEFAULT_NAMES:
        namesakes = maker_input.known.by_alias[name]
        user_provided = UserProvided(balancer.ref, f"tag names cluster {name}", drop_tags=tuple(tags[name]))
        if len(namesakes) <= 1:
            yield user_provided._replace(cluster=namesakes[0]) if namesakes else user_provided._replace(known_as=name)


def _routes(graph: ResourceGraph) -> Iterator[Finding]:
    """Routes to pods have no mark.

    A route belongs to the cluster when its next hop is a node, or an unused address in the cluster's subnet.
    """
    for route in graph.of_kind(kinds.ROUTER_ROUTE):
        ports = graph.sources(route.ref, LinkType.KEEPS, kinds.PORT)
        interfaces = graph.targets(route.ref, LinkType.USES, kinds.ROUTER_INTERFACE)
        if ports:
            yield OwnedViaParent(route.ref, (ports[0].ref,), f"its next hop is {ports[0].label}")
        elif interfaces:
            yield OwnedViaParent(
                route.ref, (interfaces[0].ref,), "its next hop is an unused address in the cluster's subnet"
            )
        else:
            yield OwnedViaParent(
                route.ref, (Ref(kinds.ROUTER, RouteDetails.of(route).router_id),), "a route of the cluster's router"
            )
