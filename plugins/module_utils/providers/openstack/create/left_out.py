"""Fills in each variable that was left out with what the cluster has (rule 15). It sends no request."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ....core.model import Resource
from ....domain.create.nodes import with_present_counts
from ....domain.create.spec import CONTROL_PLANE, ClusterSpec, NodeGroup
from . import firewall, server_metadata
from .balancer import BALANCER, LISTENER
from .build_state import BuildState
from .marking import role_of
from .networking import ROUTER, SUBNET


def completed_spec(site: BuildState) -> ClusterSpec:
    masters = site.servers_of(CONTROL_PLANE)
    spec = with_present_counts(site.spec, site.begun_nodes(), is_new=not masters)
    present = {"allowed_cidrs": firewall.admitted_cidrs(site), **(_endpoint(site, masters[0]) if masters else {})}
    if masters and not (spec.fixed_network or SUBNET in site.own):
        present["fixed_subnet"] = next(iter(_subnets_of_nodes(site)), "")
    if masters and not spec.ssh_public_key and (key_name := masters[0].facts.get("key_name")):
        present["keypair"] = "" if key_name == site.keypair_name else key_name
    ports = {port.id for _, port in site.node_parts("port")}
    if ROUTER in site.own:
        present["external_network"] = (site.own[ROUTER].facts.get("external_gateway_info") or {}).get("network_id", "")
    elif SUBNET not in site.own and (addresses := _addresses_on(site, ports | _api_ports(site))):
        present["external_network"] = addresses[0].facts["floating_network_id"]
    return replace(
        spec,
        control_plane=_like_its_nodes(site, spec.control_plane),
        node_groups=tuple(_like_its_nodes(site, group) for group in spec.node_groups),
        bastion=spec.bastion and _like_its_nodes(site, spec.bastion),
        **{name: value for name, value in present.items() if name not in spec.options},
    )


def _endpoint(site: BuildState, master: Resource) -> dict[str, Any]:
    """The load balancer and the address come last, so the server's metadata tells whether they are still to come."""
    made_with = master.seen_metadata
    if server_metadata.LOAD_BALANCER in made_with:
        wants_balancer = made_with[server_metadata.LOAD_BALANCER] == "true"
        wants_address = made_with.get(server_metadata.FLOATING_IP) == "true"
    else:  # Version 1.0 made it, and admitted the cluster's subnet to the API only for a load balancer.
        api_sources = {rule["remote_ip_prefix"] for rule in firewall.our_rules(site, CONTROL_PLANE)}
        wants_balancer = bool(api_sources.difference(firewall.admitted_cidrs(site)))
        wants_address = any(role_of(address) == "api" for address in site.ours(site.graph.of_kind("floating_ip")))
    has_address = bool(_addresses_on(site, _api_ports(site)))
    present: dict[str, Any] = {
        "master_lb_enabled": wants_balancer or BALANCER in site.own,
        "floating_ip_enabled": wants_address or has_address or bool(site.spec.api_floating_ip),
    }
    listener = site.own.get(LISTENER)
    port = listener.facts["protocol_port"] if listener else firewall.admitted_api_port(site)
    if str(port := port or made_with.get(server_metadata.API_PORT)).isdecimal():
        present["api_port"] = int(port or 0)
    return present


def _api_ports(site: BuildState) -> set[str]:
    if BALANCER in site.own:
        return {site.own[BALANCER].facts["vip_port_id"]}
    return {port.id for node, port in site.node_parts("port") if node.group == CONTROL_PLANE}


def _addresses_on(site: BuildState, port_ids: set[str]) -> list[Resource]:
    return [address for address in site.graph.of_kind("floating_ip") if address.facts["port_id"] in port_ids]


def _subnets_of_nodes(site: BuildState) -> list[str]:
    return [address["subnet_id"] for _, port in site.node_parts("port") for address in port.facts["fixed_ips"]]


def _like_its_nodes(site: BuildState, group: NodeGroup) -> NodeGroup:
    """A new node is made like the others of its group. Nova does not show a member their user data."""
    node, server = next((part for part in site.node_parts("server") if part[0].group == group.name), (None, None))
    if not (node and server):
        return group
    volume = site.own.get(("volume", node.role))
    present: dict[str, Any] = {
        "flavor": server.seen_metadata.get(server_metadata.FLAVOR_ID, ""),
        "image": server.seen_metadata.get(server_metadata.IMAGE_ID, ""),
        "availability_zone": server.seen_metadata.get(server_metadata.ZONE, ""),
        "root_volume_size": volume.facts["size"] if volume else 0,
        "root_volume_type": volume.facts["volume_type"] or "" if volume else "",
    }
    return replace(group, **{name: value for name, value in present.items() if name not in group.given})
