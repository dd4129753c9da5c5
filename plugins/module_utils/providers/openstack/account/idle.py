"""Tells idle resources from those in use. Sends no request. A failed listing or a missing field never means idle."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Set
from ipaddress import IPv4Network, IPv6Network, ip_network

from ....core.model import LinkType, Ref, Resource
from ....core.resource_graph import ResourceGraph
from ....core.text import stems
from ....core.wording import counted, kind_words
from ....domain.account import Use, idle, in_use, may_be_in_use
from ....domain.openstack import kinds
from ....domain.openstack.details import PortDetails
from ....domain.openstack.service_ports import balancer_of_vip

# These two stand for reads of the account, which can fail as a kind's listing can.
FOREIGN_PORT = "foreign_port"
RBAC_POLICY = "rbac_policy"

# For each kind that can be idle: the listings that could show a user of it.
_NEEDS = {
    kinds.FLOATING_IP: (),
    kinds.VOLUME: (),
    kinds.PORT: (kinds.FLOATING_IP, kinds.TRUNK),
    kinds.LOAD_BALANCER: (kinds.POOL, kinds.LISTENER),
    kinds.SECURITY_GROUP: (kinds.PORT, kinds.SERVER, RBAC_POLICY),
    kinds.NETWORK: (kinds.PORT, kinds.ROUTER_INTERFACE, FOREIGN_PORT, RBAC_POLICY),
}
# A record has each of these fields only if Neutron has the extension.
EXTENSIONS = {
    "port_forwardings": "floating-ip-port-forwarding",
    "allowed_address_pairs": "allowed-address-pairs",
    "security_groups": "security-group",
    "router:external": "external-net",
}


class IdleRules:
    def __init__(
        self, graph: ResourceGraph, unlisted: Set[str], shared_ids: Set[str], occupied: Set[str], lacking: Set[str]
    ) -> None:
        """`shared_ids` are offered to other projects, and `occupied` networks have another project's port.

        `lacking` has the Neutron extensions that the cloud is known to lack.
        """
        self._graph, self._unlisted, self._lacking = graph, unlisted, lacking
        self._shared_ids, self._occupied = shared_ids, occupied
        self._stacks = {stack.name: stack for stack in graph.of_kind(kinds.STACK)}
        ports = [port for port in graph.of_kind(kinds.PORT) if not PortDetails.of(port).is_dhcp]
        self._groups_unsent = any(self._unsent(port, "security_groups") for port in ports)
        self._pairs_unsent = {_network(port) for port in ports if self._unsent(port, "allowed_address_pairs")}
        # By network: each address range that a port may answer on, as with keepalived, kube-vip or MetalLB.
        self._pairs: dict[str, dict[IPv4Network | IPv6Network, Resource]] = defaultdict(dict)
        for port in ports:
            for pair in port.facts.get("allowed_address_pairs") or ():
                self._pairs[_network(port)][ip_network(pair["ip_address"], strict=False)] = port
        addresses = graph.of_kind(kinds.FLOATING_IP)
        self._forwardings_unsent = any(self._unsent(address, "port_forwardings") for address in addresses)
        self._forwarded = {
            forwarding.get("internal_ip_address"): address
            for address in addresses
            for forwarding in address.facts.get("port_forwardings") or ()
        }
        # A server that is still building, or is shelved, may name a group that no port has yet.
        self._named_groups = {
            group.get("name"): server
            for server in graph.of_kind(kinds.SERVER)
            if not graph.targets(server.ref, LinkType.USES, kinds.PORT)
            for group in server.facts.get("security_groups") or ()
        }
        self._rules: dict[str, Callable[[Resource], Use]] = {
            kinds.FLOATING_IP: self._address,
            kinds.VOLUME: self._volume,
            kinds.PORT: self._port,
            kinds.LOAD_BALANCER: self._load_balancer,
            kinds.SECURITY_GROUP: self._security_group,
            kinds.NETWORK: self._network,
        }

    def use_of(self, resource: Resource) -> Use:
        if resource.kind not in self._rules:
            return in_use()
        use = self._rules[resource.kind](resource)
        if not use.idle:
            return use
        if missing := next((kind for kind in _NEEDS[resource.kind] if kind in self._unlisted), None):
            return _not_listed(missing)
        # Heat names what it makes after the stack. The listing does not read the stacks' contents.
        if stack := next((self._stacks[stem] for stem in stems(resource.name) if stem in self._stacks), None):
            return may_be_in_use(f"it is named for {stack.label}")
        return use

    def _unsent(self, resource: Resource, field: str) -> bool:
        return field not in resource.facts and EXTENSIONS.get(field) not in self._lacking

    def _users(self, resource: Resource, link_type: LinkType = LinkType.USES) -> list[Ref]:
        """It includes users that were not listed, such as another project's server."""
        return [link.source for link in self._graph.links_to(resource.ref) if link.link_type is link_type]

    def _address(self, address: Resource) -> Use:
        if holders := self._users(address, LinkType.HOLDS):
            return in_use(f"it is attached to {self._graph.label(holders[0])}")
        if address.facts.get("port_forwardings"):
            return in_use("it forwards ports")
        if self._unsent(address, "port_forwardings"):
            return may_be_in_use("Neutron did not send its port forwardings")
        return idle("it is associated with no port")

    def _volume(self, volume: Resource) -> Use:
        if servers := [user for user in self._users(volume) if user.kind == kinds.SERVER]:
            return in_use(f"it is attached to {self._graph.label(servers[0])}")
        if volume.facts["attachments"]:
            return in_use("it is attached to a host outside Nova")
        if volume.state not in ("available", "error"):
            return may_be_in_use(f"its status is {volume.state}")
        snapshots = len(self._graph.sources(volume.ref, LinkType.USES, kinds.SNAPSHOT))
        return idle(
            "it is attached to no server"
            + (", and its status is error" if volume.state == "error" else "")
            + (f", and has {counted(snapshots, kinds.SNAPSHOT)}" if snapshots else "")
        )

    def _port(self, port: Resource) -> Use:
        details, users = PortDetails.of(port), self._users(port)
        # Discovery reads a missing load balancer by id, so one that is still missing has gone.
        balancer = balancer_of_vip(port.name, details)
        leaked = balancer is not None and balancer not in self._graph and users == [balancer]
        if leaked and kinds.LOAD_BALANCER in self._unlisted:
            return _not_listed(kinds.LOAD_BALANCER)
        if users and not leaked:
            return in_use(f"it is a port of {self._graph.label(users[0])}")
        if not leaked and (device := details.device_owner or details.device_id or port.facts.get("binding:host_id")):
            return in_use(f"it is bound to {device}")
        if addresses := self._graph.targets(port.ref, LinkType.WANTS, kinds.FLOATING_IP):
            return in_use(f"{addresses[0].label} points to it")
        for address in port.handles:
            if address in self._forwarded:
                return in_use(f"{self._forwarded[address].label} forwards to its address")
            pairs = self._pairs[details.network_id]
            for covering in _ranges_of(address) if pairs else ():
                if (other := pairs.get(covering, port)) is not port:
                    return in_use(f"it reserves a virtual IP that {other.label} may answer on")
        if details.network_id in self._pairs_unsent or self._forwardings_unsent:
            return may_be_in_use("Neutron did not send all the allowed address pairs and port forwardings")
        return idle("it is the VIP port of a load balancer that has gone" if leaked else "it is bound to no device")

    def _load_balancer(self, balancer: Resource) -> Use:
        if balancer.state not in ("ACTIVE", "ERROR"):
            return may_be_in_use(f"its status is {balancer.state}")
        for kind, field, content in ((kinds.POOL, "members", "members"), (kinds.LISTENER, "l7policies", "L7 policies")):
            for ref in dict.fromkeys(link.target for link in balancer.links if link.target.kind == kind):
                part = self._graph.get(ref)
                if part is None or field not in part.facts:
                    return may_be_in_use(f"the {content} of {self._graph.label(ref)} could not be read")
                if part.facts[field]:  # an L7 policy can redirect requests without any member
                    return in_use(f"it has {content}")
        return idle("it has no members")

    def _security_group(self, group: Resource) -> Use:
        if group.name == "default":
            return in_use("it is the project's default group")
        if ports := self._users(group):
            return in_use(f"{self._graph.label(ports[0])} has it")
        if server := self._named_groups.get(group.name) or self._named_groups.get(group.id):
            return in_use(f"{server.label} has it")
        for other in self._graph.sources(group.ref, LinkType.WANTS, kinds.SECURITY_GROUP):
            if other.name == "default" or self._users(other):
                return in_use(f"a rule of {other.label} refers to it")
        if group.id in self._shared_ids or group.facts.get("shared"):
            return may_be_in_use("it is shared with other projects, whose ports cannot be seen")
        if self._groups_unsent:
            return may_be_in_use("Neutron did not send every port's security groups")
        return idle("no port has it")

    def _network(self, network: Resource) -> Use:
        if network.facts.get("router:external"):
            return in_use("it is an external network")
        if network.id in self._shared_ids or network.facts.get("shared"):
            return in_use("it is shared with other projects")
        routers = set()
        for user in self._graph.sources(network.ref, LinkType.USES):
            if user.kind == kinds.ROUTER_INTERFACE:
                routers.add(PortDetails.of(user).device_id)
            elif user.kind != kinds.SUBNET and not (user.kind == kinds.PORT and PortDetails.of(user).is_dhcp):
                return in_use(f"{user.label} is on it")
        if len(routers) > 1:
            return in_use(f"it connects {len(routers)} routers")
        if network.id in self._occupied:
            return in_use("another project has a port on it")
        if self._unsent(network, "router:external") or self._unsent(network, "shared"):
            return may_be_in_use("Neutron did not say whether it is shared or external")
        return idle("it has no ports but its router's" if routers else "it has no ports")


def _network(port: Resource) -> str:
    return PortDetails.of(port).network_id


def _not_listed(kind: str) -> Use:
    return may_be_in_use(f"the {kind_words(kind)} listing failed or was skipped")


def _ranges_of(address: str) -> Iterator[IPv4Network | IPv6Network]:
    """Every range that holds the address, but 0.0.0.0/0. That one only turns off the check for spoofing."""
    covering = ip_network(address)
    while covering.prefixlen:
        yield covering
        covering = covering.supernet()
