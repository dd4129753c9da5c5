"""Tells the network, subnet, router and load balancer that Kubespray's Terraform made from those of the user."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import timedelta

from ...core import marks
from ...core.marks import Mark
from ...core.model import LinkType, Ref, Resource
from ...core.ownership.cluster_age import ONE_INSTALL
from ...core.ownership.findings import Claim, Finding, OwnedViaParent, Unproven, UserProvided
from ...core.resource_graph import ResourceGraph
from ...domain.openstack import kinds
from ...domain.openstack.by_name import (
    ByName,
    has_description,
    has_mark,
    interfaces_of,
    is_labelled_apart,
    made_before,
    made_with,
    split_interfaces,
    surroundings,
    used_by,
)
from ..workloads.cloud_controller import DEFAULT_NAMES, cluster_named_on
from . import names

# Terraform begins with the router, the network and the security groups, in any order. A router that the user supplied
# is older than them all, by at least the time that Terraform takes to start and to plan.
_SAME_MOMENT, _SLOW_REQUEST, _FIRST_STEPS = timedelta(seconds=2), timedelta(seconds=10), timedelta(minutes=1)


def reminder(name: str) -> Mark:
    """The mark that links an unproven resource to the cluster after the teardown, spelt as a tag holds it."""
    return Mark(marks.UNPROVEN, names.cluster(name).key.replace("/", ":"))


def _is_plain(resource: Resource) -> bool:
    """Whether it has no tag and no description, as Terraform leaves it. Keep marks and an expiry do not count."""
    tags = map(marks.parse, resource.seen_tags)
    return all(tag.is_keep_mark or tag.key == marks.EXPIRES for tag in tags) and not has_description(resource)


class TerraformNetworks:
    """One cluster's networks. `claimed` has the resources that are already known to be the cluster's."""

    def __init__(self, graph: ResourceGraph, by_name: ByName, name: str, claimed: Sequence[Resource]) -> None:
        self.graph, self.name, self.cluster = graph, name, names.cluster(name)
        self.servers = [each for each in claimed if each.kind == kinds.SERVER]
        self.groups = [each for each in claimed if each.kind == kinds.SECURITY_GROUP]
        self.subnets = by_name.get(kinds.SUBNET, name + names.SUBNET_SUFFIX)
        self.routers = by_name.get(kinds.ROUTER, name + names.ROUTER_SUFFIX)
        self.balancers = by_name.get(kinds.LOAD_BALANCER, name + names.BALANCER_SUFFIX)
        self._proven: set[Ref] = set()

    def proven(self) -> Iterator[Finding]:
        for subnet in self.subnets:
            nodes = [server for server in self.servers if subnet in used_by(server, kinds.SUBNET, self.graph)]
            # The metadata `depends_on` holds a router's id, or only a space if Terraform made no network.
            with_router = [server for server in nodes if server.seen_metadata.get("depends_on", "").strip()]
            if has_mark(subnet, marks.OWNER, self.cluster):
                yield from self._with_subnet(subnet, self._claim(subnet, "an earlier run marked it", ()))
            elif nodes and not with_router:
                # Without the nodes, a later run would take it for what a half-finished `terraform destroy` left.
                yield UserProvided(subnet.ref, f"used by {nodes[0].label}", nodes[0].ref, remember=reminder(self.name))
            elif second := with_router[0] if with_router else self._second_mark(subnet):
                via = (second.ref, *(each.ref for each in interfaces_of(subnet, self.graph)))
                yield from self._with_subnet(subnet, self._claim(subnet, f"so is {second.label}", via))

    def unproven(self) -> Iterator[tuple[Resource, str]]:
        """What has the right name, but was not found by `proven`. Call that first."""
        reasons = (
            (self.subnets, "nothing shows that Terraform made it, and you may supply your own network"),
            (self.routers, "nothing shows that Terraform made it with the subnet, and you may supply your own router"),
            (self.balancers, "it is not on a subnet that Terraform made for the cluster"),
        )
        for resources, reason in reasons:
            yield from ((resource, reason) for resource in resources if resource.ref not in self._proven)

    def behind_unproven_subnets(self) -> Iterator[Finding]:
        """A Service's load balancer stops `terraform destroy` at the subnet. A claim of the subnet takes both."""
        for subnet in () if self.servers else (each for each in self.subnets if each.ref not in self._proven):
            if has_mark(subnet, marks.UNPROVEN, self.cluster):
                continue
            yield from self._network_of(subnet)
            for balancer in self.graph.sources(subnet.ref, LinkType.USES, kinds.LOAD_BALANCER):
                if cluster_named_on(balancer) in DEFAULT_NAMES:
                    yield Unproven(
                        balancer.ref, f"a Service's load balancer on {subnet.label}", "that subnet is unproven"
                    )

    def _claim(self, resource: Resource, second_mark: str, via: tuple[Ref, ...]) -> Claim:
        self._proven.add(resource.ref)
        return Claim(resource.ref, self.cluster, f"named for cluster {self.name}, and {second_mark}", via)

    def _networks(self, subnet: Resource) -> list[Resource]:
        return [each for each in self.graph.targets(subnet.ref, LinkType.USES, kinds.NETWORK) if not each.outsider]

    def _second_mark(self, subnet: Resource) -> Resource | None:
        """For a subnet without nodes, as a failed `apply` or `destroy` leaves it: its router or load balancer."""
        networks = self._networks(subnet)
        if (
            not networks
            or has_mark(subnet, marks.UNPROVEN, self.cluster)
            or made_before(networks[0], subnet, ONE_INSTALL)
        ):
            return None
        # Anyone might pick these names. So what has a tag, a description or a server is not taken for Terraform's.
        ports = self.graph.sources(subnet.ref, LinkType.USES, kinds.PORT)
        in_use = any(self.graph.sources(port.ref, LinkType.USES, kinds.SERVER) for port in ports if not port.outsider)
        if in_use or not (_is_plain(subnet) and _is_plain(networks[0])):
            return None
        # People make the router after the subnet. Terraform does not wait for the subnet.
        early = (router for router in self.routers if not made_before(subnet, router, _SAME_MOMENT))
        routers = [router for router in early if self._made_beside(router, subnet)]
        return next(filter(_is_plain, (*routers, *self._balancers_on(subnet))), None)

    def _balancers_on(self, subnet: Resource) -> list[Resource]:
        return [each for each in self.balancers if subnet in self.graph.targets(each.ref, LinkType.USES, kinds.SUBNET)]

    def _made_beside(self, router: Resource, subnet: Resource) -> Resource | None:
        """The network or security group that Terraform made with this router, or None if it may be the user's.

        Terraform does not label its router, and gives it no other subnet.
        """
        interfaces, served_others = split_interfaces(router, {subnet.ref}, self.graph)
        networks = self._networks(subnet)
        if served_others or is_labelled_apart(router, (subnet, *networks)):
            return None
        if not interfaces and interfaces_of(subnet, self.graph):
            return None
        # An older group may be left from an earlier cluster of this name, whose router the user now supplies.
        groups = (g for g in self.groups if any(made_with(g, each, _FIRST_STEPS, _FIRST_STEPS) for each in networks))
        return next(
            (each for each in (*networks, *groups) if made_with(router, each, _SAME_MOMENT, _SLOW_REQUEST)), None
        )

    def _network_of(self, subnet: Resource) -> Iterator[Finding]:
        """Terraform puts its subnet only on a network that it made. The network's name is free text."""
        for network in self._networks(subnet):
            yield OwnedViaParent(network.ref, (subnet.ref,), f"the network of {subnet.label}")

    def _with_subnet(self, subnet: Resource, claim: Claim) -> Iterator[Finding]:
        yield claim
        yield from surroundings(subnet, self.graph)
        yield from self._network_of(subnet)
        for router in self.routers:
            if beside := self._made_beside(router, subnet):
                via = (subnet.ref, beside.ref, *(each.ref for each in interfaces_of(subnet, self.graph)))
                yield self._claim(router, f"it was made with {beside.label}", via)
        for balancer in self._balancers_on(subnet):
            yield self._claim(balancer, f"it is on {subnet.label}", (subnet.ref,))
