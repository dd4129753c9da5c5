"""The bastions that `gardenctl ssh` asks for: a server, a security group and an address, with no mark but a name."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from ...core.model import LinkType, Resource
from ...core.ownership.findings import Claim, Finding, OwnedViaParent, Unproven
from ...core.resource_graph import ResourceGraph
from ...domain.openstack import kinds
from ...domain.openstack.by_name import in_project, is_described, used_by
from . import names
from .infrastructure import Infrastructure

# The first 33 characters of `<technical id>-<the Bastion object's name>`, and the start of their hash.
_GROUP = re.compile(r"(shoot--.{1,26}-bastion-[0-9a-f]{5})-sg")


def bastions(graph: ResourceGraph, shoots: Mapping[str, Infrastructure]) -> Iterator[Finding]:
    for group in in_project(graph, kinds.SECURITY_GROUP):
        if (match := _GROUP.fullmatch(group.name)) and is_described(group, group.name):
            yield from _bastion(match[1], group, shoots, graph)


def _bastion(
    name: str, group: Resource, shoots: Mapping[str, Infrastructure], graph: ResourceGraph
) -> Iterator[Finding]:
    """The name of a bastion of `prod-2` fits `prod` too, so a rule or a network must show which shoot it is for."""
    namesakes = [server for server in in_project(graph, kinds.SERVER) if server.name == name]
    servers = [
        server
        for server in namesakes
        if group in used_by(server, kinds.SECURITY_GROUP, graph) or not used_by(server, kinds.NETWORK, graph)
    ]
    networks = [network for server in servers for network in used_by(server, kinds.NETWORK, graph)]
    subnets = [subnet for network in networks for subnet in graph.targets(network.ref, LinkType.TAKES, kinds.SUBNET)]
    fitting = [shoots[each] for each in names.readings(name) if each in shoots]
    # Gardener adds a rule to the nodes' security group that admits the bastion's.
    admitting = graph.sources(group.ref, LinkType.WANTS, kinds.SECURITY_GROUP)
    links = [(shoot, each) for shoot in fitting for each in admitting if each in shoot.groups]
    links = links or [(shoot, each) for shoot in fitting for each in subnets if each.ref in shoot.subnets]
    evidence = "named as Gardener names a bastion"
    if len({shoot.id for shoot, _ in links}) == 1:
        shoot, link = links[0]
        via = (link.ref, *(server.ref for server in servers if link.kind == kinds.SUBNET))
        yield Claim(group.ref, shoot.cluster, f"{evidence}, and linked to {link.label}", via)
    elif fitting:
        yield Unproven(group.ref, evidence, "nothing shows which shoot it is for", fitting[0].source[0])
    for server in servers:
        yield OwnedViaParent(server.ref, (group.ref,), f"the bastion that {group.label} is named for")
    for address in in_project(graph, kinds.FLOATING_IP):
        if is_described(address, name):
            yield OwnedViaParent(address.ref, (group.ref,), f"described as the address of bastion {name}")
