"""Plans the cluster's network, subnet and router, or checks the network that the user provides."""

from __future__ import annotations

import ipaddress
from collections.abc import Mapping
from typing import Any

from ....core import marks
from ....core.errors import Refusal
from ....core.text import printable
from ....domain.create.backend import PlannedChange, Update
from ....domain.openstack import kinds
from ..client.session import Record
from ..kinds.ports import INTERFACE_OWNERS
from .lookups import Lookups
from .parts import Part, refuse_change
from .state import CreateState

DEFAULT_CIDR = "10.6.0.0/24"
NETWORK, SUBNET, ROUTER = (kinds.NETWORK, "network"), (kinds.SUBNET, "subnet"), (kinds.ROUTER, "router")
INTERFACE = (kinds.ROUTER_INTERFACE, "router")


class Networking:
    def __init__(self, state: CreateState, lookups: Lookups) -> None:
        self.state, self.spec = state, state.spec
        spec = state.spec
        self.needs_address = spec.floating_ip_enabled or spec.bastion is not None
        wants_external = spec.external_network or self.needs_address
        external = lookups.external_network(spec.external_network) if wants_external else {}
        self.external_id, self.external_name = external.get("id", ""), external.get("name", "")
        self.user_provided: Record | None = None
        if spec.fixed_network or spec.fixed_subnet:
            network_id = lookups.network(spec.fixed_network)["id"] if spec.fixed_network else ""
            self.user_provided = lookups.subnet(spec.fixed_subnet, network_id)

    @property
    def subnet(self) -> Record | None:
        own = self.state.own.get(SUBNET)
        return self.user_provided or (dict(own.facts) if own else None)

    @property
    def cidr(self) -> str:
        return self.subnet["cidr"] if self.subnet else self.spec.subnet_cidr or DEFAULT_CIDR

    @property
    def subnet_id(self) -> str:
        return self.subnet["id"] if self.subnet else ""

    @property
    def network_id(self) -> str:
        return self.subnet["network_id"] if self.subnet else ""

    def plan(self) -> None:
        self._refuse_moving()
        if self.user_provided:
            self._check_user_subnet(self.user_provided)
            return
        self._check_room()
        state, retained = self.state, "network" in self.spec.retain
        state.ensure(Part(*NETWORK, state.name("network"), dict, retained=retained))
        servers = ", ".join(self.spec.dns_nameservers)
        detail = self.cidr + (f", name servers {servers}" if servers else "")
        subnet = state.ensure(
            Part(*SUBNET, state.name("subnet"), self._subnet_body, [NETWORK], retained, detail=detail, part_of=NETWORK)
        )
        if subnet is None:
            state.needs[kinds.PORT] += 1  # the subnet's DHCP port
        elif self.spec.subnet_cidr not in ("", subnet.facts["cidr"]):
            refuse_change("subnet_cidr", subnet, subnet.facts["cidr"], self.spec.subnet_cidr)
        elif "dns_nameservers" in self.spec.given and subnet.facts["dns_nameservers"] != [*self.spec.dns_nameservers]:
            updates = [
                Update("dns_nameservers", ", ".join(subnet.facts["dns_nameservers"]) or "none", servers or "none")
            ]
            change = PlannedChange(
                "dns", "update", kinds.SUBNET, subnet.name, self._set_nameservers, [SUBNET], updates=updates
            )
            state.changes.append(change)
        if self.external_id:
            self._plan_router()

    def _refuse_moving(self) -> None:
        for (kind, _), found in self.state.own.items():
            if kind not in (kinds.PORT, kinds.LOAD_BALANCER):
                continue
            subnets = [found.facts.get("vip_subnet_id"), *(ip["subnet_id"] for ip in found.facts.get("fixed_ips", ()))]
            if self.subnet_id not in subnets:
                actual = f"subnet {next(filter(None, subnets), 'none')}"
                refuse_change("fixed_network or fixed_subnet", found, actual, self.subnet_id or "a new one")

    def _check_room(self) -> None:
        # Besides the nodes, addresses go to the network, broadcast, gateway, DHCP and the load balancer.
        needed = sum(group.count for group in self.spec.groups) + 4 + self.spec.master_lb_enabled
        network = ipaddress.ip_network(self.cidr)
        if network.version != 4 or network.num_addresses < needed:
            raise Refusal(f"subnet_cidr {network} does not hold {needed} IPv4 addresses.", "Give a larger IPv4 range.")

    def _check_user_subnet(self, subnet: Record) -> None:
        for record in (subnet, *(n.facts for n in self.state.graph.of_kind(kinds.NETWORK) if n.id == self.network_id)):
            tags = " ".join([*record.get("tags", ()), record.get("description") or ""])
            if f"{marks.OWNER}=" in tags:
                self.state.warnings.append(
                    f"{record['name']} is marked as a cluster's own, and this cluster will block that "
                    "cluster's teardown. Prefer a network that no cluster owns."
                )
        if not self.needs_address or subnet["project_id"] != self.state.client.project_id:
            return  # another project's router cannot be seen
        ports = self.state.client.pages("neutron", "/ports", "ports", {"network_id": subnet["network_id"]})
        if not any(port["device_owner"].startswith(INTERFACE_OWNERS) for port in ports):
            raise Refusal(
                printable(f"Subnet {subnet['name'] or subnet['id']} has no router, so no floating IP can reach it."),
                "Attach it to a router with a gateway, or set floating_ip_enabled=false.",
            )

    def _subnet_body(self) -> Record:
        network_id, servers = self.state.id_of(*NETWORK), list(self.spec.dns_nameservers)
        return {"network_id": network_id, "ip_version": 4, "cidr": self.cidr, "dns_nameservers": servers}

    def _set_nameservers(self) -> None:
        body = {"subnet": {"dns_nameservers": list(self.spec.dns_nameservers)}}
        self.state.client.request("neutron", "PUT", f"/subnets/{self.subnet_id}", body)

    def _plan_router(self) -> None:
        state, body = self.state, {"external_gateway_info": {"network_id": self.external_id}}
        retained, detail = "router" in self.spec.retain, f"gateway on {self.external_name or self.external_id}"
        router = state.ensure(Part(*ROUTER, state.name("router"), lambda: body, retained=retained, detail=detail))
        if router:
            gateway = (router.facts.get("external_gateway_info") or {}).get("network_id")
            if gateway != self.external_id:
                refuse_change("external_network", router, gateway, self.external_id)
        if not (router and any(self._is_our_interface(i.facts) for i in state.graph.of_kind(kinds.ROUTER_INTERFACE))):
            state.needs[kinds.PORT] += 1
            state.changes.append(
                PlannedChange(
                    INTERFACE, "create", INTERFACE[0], self.cidr, self._add_interface, [SUBNET, ROUTER], part_of=ROUTER
                )
            )

    def _is_our_interface(self, port: Mapping[str, Any]) -> bool:
        on_subnet = any(address["subnet_id"] == self.subnet_id for address in port["fixed_ips"])
        return on_subnet and port["device_id"] == self.state.id_of(*ROUTER)

    def _add_interface(self) -> None:
        client, router_id = self.state.client, self.state.id_of(*ROUTER)
        if not any(map(self._is_our_interface, client.pages("neutron", "/ports", "ports", {"device_id": router_id}))):
            path = f"/routers/{router_id}/add_router_interface"
            client.request("neutron", "PUT", path, {"subnet_id": self.subnet_id})
