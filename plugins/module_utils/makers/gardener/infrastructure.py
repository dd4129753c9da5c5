"""A shoot's network, subnets, router, keypair and share network. Gardener names each with the technical id.

The user may supply the network and the router, which may be another shoot's. Gardener always makes the subnets.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import timedelta

from ...core import marks
from ...core.model import LinkType, Ref, Resource
from ...core.ownership.findings import Claim, Finding, Unproven
from ...core.resource_graph import ResourceGraph
from ...domain.evidence_source import evidence_source
from ...domain.openstack import kinds
from ...domain.openstack.by_name import (
    ByName,
    has_mark,
    interfaces_of,
    is_labelled_apart,
    made_before,
    made_with,
    split_interfaces,
    surroundings,
    used_by,
)
from ...domain.openstack.details import SubnetDetails
from . import names

NAMED_KINDS = (kinds.NETWORK, kinds.SUBNET, kinds.ROUTER, kinds.SECURITY_GROUP, kinds.KEYPAIR, kinds.SHARE_NETWORK)
_IPV6_SUFFIXES = ("-ipv6", "-ipv6-pod", "-ipv6-svc")
_ONLY_A_NAME = "nothing else shows that there was such a shoot"
_MAY_BE_SUPPLIED = "you may have supplied it: it has a description or a tag, or was not made with the shoot's subnet"
# Gardener asks for the network and the router at once, and for the subnet as soon as it has the network. What the user
# supplied is older by at least the time that Gardener takes to schedule a shoot and reach this step.
_TOGETHER = timedelta(seconds=10)


def technical_id_of(resource: Resource) -> str:
    """The shoot that a resource is named for, or an empty string. Only an IPv6 subnet's name has a suffix."""
    found = [resource.name]
    if resource.kind == kinds.SUBNET and SubnetDetails.of(resource).ip_version == 6:
        found = [resource.name.removesuffix(suffix) for suffix in _IPV6_SUFFIXES if resource.name.endswith(suffix)]
    return next(filter(names.is_technical_id, found), "")


class Infrastructure:
    """One shoot's. `marked` has its machines' servers, ports and volumes, and its nodes' security group."""

    def __init__(self, graph: ResourceGraph, by_name: ByName, technical_id: str, marked: Sequence[Resource]) -> None:
        self.graph, self.by_name, self.id, self.cluster = graph, by_name, technical_id, names.shoot(technical_id)
        self.marked = marked
        self.servers = [each for each in marked if each.kind == kinds.SERVER]
        self.groups = [each for each in marked if each.kind == kinds.SECURITY_GROUP]
        subnets = (each for suffix in ("", *_IPV6_SUFFIXES) for each in by_name.get(kinds.SUBNET, self.id + suffix))
        self._named_subnets = [subnet for subnet in subnets if technical_id_of(subnet) == self.id]
        # Each subnet that is the shoot's, with the resources that show it.
        self.subnets = {subnet.ref: via for subnet in self._named_subnets if (via := self._second_mark(subnet))}
        # A resource that proves that the shoot exists. Empty if only one name is left.
        self.source = evidence_source(self.groups or [*(graph[ref] for ref in self.subnets), *marked])

    @property
    def is_untouched(self) -> bool:
        """Whether it has what Gardener keeps of a hibernated shoot, and no teardown has begun to delete its nodes."""
        return bool(self.subnets) and any(not has_mark(group, marks.OWNER, self.cluster) for group in self.groups)

    def findings(self, is_asked_for: bool) -> Iterator[Finding]:
        for kind in NAMED_KINDS:
            for resource in self._named_subnets if kind == kinds.SUBNET else self._named(kind):
                evidence = f"named {resource.name}"
                if via := self.subnets.get(resource.ref) or self._proof(resource):
                    others = tuple(ref for ref in via if ref != resource.ref)
                    second = f", and made with {self.graph.label(others[0])}" if others else ""
                    yield Claim(resource.ref, self.cluster, evidence + second, others)
                elif self.source:
                    yield Unproven(resource.ref, evidence, self._doubt(resource), self.source[0])
                elif is_asked_for:
                    yield Unproven(resource.ref, evidence, _ONLY_A_NAME)
        for ref in self.subnets:
            yield from surroundings(self.graph[ref], self.graph)

    def _named(self, kind: str) -> Sequence[Resource]:
        return self.by_name.get(kind, self.id)

    def _network_of(self, subnet: Resource) -> Ref:
        return Ref(kinds.NETWORK, SubnetDetails.of(subnet).network_id)

    def _second_mark(self, subnet: Resource) -> tuple[Ref, ...]:
        """What shows that a subnet with the right name is the shoot's. Those that outlast the subnet come first."""
        if has_mark(subnet, marks.OWNER, self.cluster):
            return (subnet.ref,)
        network = self._network_of(subnet)
        if any(each.ref == network for each in self._named(kinds.NETWORK)):
            return (network,)
        neighbours = {each.ref for each in self._named_subnets if self._network_of(each) == network}
        for router in self._named(kinds.ROUTER):
            if interfaces := split_interfaces(router, neighbours, self.graph)[0]:
                return (router.ref, *(each.ref for each in interfaces))
        for server in self.servers:
            if any(each.ref == network for each in used_by(server, kinds.NETWORK, self.graph)):
                return (server.ref,)
        # A hibernated shoot on the user's network and router has only its security group to show.
        is_alone = len(neighbours) == len(self._named_subnets)
        return evidence_source(self.marked) if is_alone else ()

    def _proof(self, resource: Resource) -> tuple[Ref, ...]:
        """The resources that show that Gardener made this one. Empty if none does."""
        companions = (*self._named_subnets, *self.groups)
        if resource.kind in (kinds.NETWORK, kinds.ROUTER) and is_labelled_apart(resource, companions):
            return ()
        if resource.kind == kinds.NETWORK:
            return self._network_proof(resource)
        if resource.kind == kinds.ROUTER:
            return self._router_proof(resource)
        if resource.kind == kinds.SHARE_NETWORK:
            subnets = self.graph.targets(resource.ref, LinkType.USES, kinds.SUBNET)
            return tuple(subnet.ref for subnet in subnets if subnet.ref in self.subnets)
        if resource.kind == kinds.KEYPAIR and not self._other_key_users():
            return self.source
        return ()

    def _network_proof(self, network: Resource) -> tuple[Ref, ...]:
        subnets = self.graph.targets(network.ref, LinkType.TAKES, kinds.SUBNET)
        if not subnets:
            return self._made_beside(network, self.groups)
        ours = [subnet for subnet in subnets if subnet.ref in self.subnets]
        others = (subnet for subnet in subnets if subnet.ref not in self.subnets)
        held_others = any(all(made_before(other, each, timedelta()) for each in ours) for other in others)
        is_as_new = any(made_with(network, subnet, _TOGETHER) for subnet in ours)
        return tuple(subnet.ref for subnet in ours) if is_as_new and not held_others else ()

    def _router_proof(self, router: Resource) -> tuple[Ref, ...]:
        subnets = [self.graph[ref] for ref in self.subnets]
        interfaces, served_others = split_interfaces(router, set(self.subnets), self.graph)
        if served_others:
            return ()
        if interfaces:
            is_as_new = any(made_with(router, subnet, _TOGETHER) for subnet in subnets)
            return (*self.subnets, *(each.ref for each in interfaces)) if is_as_new else ()
        if any(interfaces_of(subnet, self.graph) for subnet in subnets):
            return ()
        return self._made_beside(router, subnets or self.groups)

    @staticmethod
    def _made_beside(resource: Resource, others: Sequence[Resource]) -> tuple[Ref, ...]:
        """For a network or router that a failed reconcile or delete left unconnected. Only its age links it."""
        return tuple(other.ref for other in others if made_with(resource, other, _TOGETHER, _TOGETHER))

    def _other_key_users(self) -> list[Resource]:
        return [server for server in self.by_name.servers_with_key(self.id) if server not in self.servers]

    def _doubt(self, resource: Resource) -> str:
        if resource.kind == kinds.KEYPAIR:
            return f"{self._other_key_users()[0].label} has this key too"
        if resource.kind == kinds.SECURITY_GROUP:
            return "it does not have Gardener's description"
        if resource.kind in (kinds.NETWORK, kinds.ROUTER):
            return _MAY_BE_SUPPLIED
        return "it is not on the shoot's network"
