"""Fills in each option that was left out from the existing cluster (docs/safety.md). It sends no request."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ....core.model import Resource
from ....domain.create.nodes import with_present_counts
from ....domain.create.spec import API_CIDRS, BASTION, CONTROL_PLANE, SSH_CIDRS, ClusterSpec, NodeGroup
from ....domain.openstack import kinds
from . import access, data_volumes, ports, server_metadata, zones
from .balancer import BALANCER, LISTENER
from .marking import role_of
from .networking import ROUTER, SUBNET
from .state import CreateState


def completed_spec(state: CreateState) -> ClusterSpec:
    masters = state.servers_of(CONTROL_PLANE)
    spec = with_present_counts(state.spec, state.begun_nodes(), is_new=not masters)
    present = {**access.left_out_lists(state), **(_endpoint(state, masters[0]) if masters else {})}
    if port := next((port for node, port in state.node_parts(kinds.PORT) if node.group != BASTION), None):
        present[ports.PAIRS] = ports.added_to(port, ports.PAIRS)
    if masters and not (spec.fixed_network or SUBNET in state.own):
        present["fixed_subnet"] = next(iter(_subnets_of_nodes(state)), "")
    if masters and not spec.ssh_public_key and (key_name := masters[0].facts.get("key_name")):
        present["keypair"] = "" if key_name == state.keypair_name else key_name
    port_ids = {port.id for _, port in state.node_parts(kinds.PORT)}
    if ROUTER in state.own:
        present["external_network"] = (state.own[ROUTER].facts.get("external_gateway_info") or {}).get("network_id", "")
    elif SUBNET not in state.own and (addresses := _addresses_on(state, port_ids | _api_ports(state))):
        present["external_network"] = addresses[0].facts["floating_network_id"]
    return replace(
        spec,
        control_plane=_like_its_nodes(state, spec.control_plane),
        node_groups=tuple(_like_its_nodes(state, group) for group in spec.node_groups),
        bastion=spec.bastion and _like_its_nodes(state, spec.bastion),
        **{name: value for name, value in present.items() if name not in spec.given},
    )


def _endpoint(state: CreateState, master: Resource) -> dict[str, Any]:
    """The API options of the existing cluster.

    The load balancer and the floating IP are created last, so an interrupted run may lack them. The control-plane
    server's metadata records whether they were wanted.
    """
    made_with = master.seen_metadata
    if server_metadata.LOAD_BALANCER in made_with:
        wants_balancer = made_with[server_metadata.LOAD_BALANCER] == "true"
        wants_address = made_with.get(server_metadata.FLOATING_IP) == "true"
    else:  # Version 1.0 wrote no such metadata. It opened the API port to the subnet only for a load balancer.
        beyond_ssh = access.admitted(state, API_CIDRS) - access.admitted(state, SSH_CIDRS)
        wants_balancer = bool(beyond_ssh) and not access.separate_lists(state)
        wants_address = any(role_of(address) == "api" for address in state.ours(state.graph.of_kind(kinds.FLOATING_IP)))
    has_address = bool(_addresses_on(state, _api_ports(state)))
    present: dict[str, Any] = {
        "master_lb_enabled": wants_balancer or BALANCER in state.own,
        "floating_ip_enabled": wants_address or has_address or bool(state.spec.api_floating_ip),
    }
    listener = state.own.get(LISTENER)
    port = listener.facts["protocol_port"] if listener else access.admitted_api_port(state)
    if str(port := port or made_with.get(server_metadata.API_PORT)).isdecimal():
        present["api_port"] = int(port or 0)
    return present


def _api_ports(state: CreateState) -> set[str]:
    if BALANCER in state.own:
        return {state.own[BALANCER].facts["vip_port_id"]}
    return {port.id for node, port in state.node_parts(kinds.PORT) if node.group == CONTROL_PLANE}


def _addresses_on(state: CreateState, port_ids: set[str]) -> list[Resource]:
    return [address for address in state.graph.of_kind(kinds.FLOATING_IP) if address.facts["port_id"] in port_ids]


def _subnets_of_nodes(state: CreateState) -> list[str]:
    return [address["subnet_id"] for _, port in state.node_parts(kinds.PORT) for address in port.facts["fixed_ips"]]


def _like_its_nodes(state: CreateState, group: NodeGroup) -> NodeGroup:
    """Copies left-out fields from the group's oldest node. User data cannot be copied: Nova shows it only to admins."""
    if ports.GROUPS in group.given and access.keeps_own_groups(state, group):
        group = replace(group, security_groups=(), given=group.given - {ports.GROUPS})
        state.warnings.append(
            f"An earlier run gave {group.name} its own security groups, so security_groups does not change them. "
            f"To change them, give {access.OWN_GROUPS_OPTION[group.name]}."
        )
    node, server = next((part for part in state.node_parts(kinds.SERVER) if part[0].group == group.name), (None, None))
    if not (node and server):
        return group
    volume = state.own.get((kinds.VOLUME, node.role))
    present: dict[str, Any] = {
        "flavor": server.seen_metadata.get(server_metadata.FLAVOR_ID, ""),
        "image": server.seen_metadata.get(server_metadata.IMAGE_ID, ""),
        "data_volumes": data_volumes.attached_entries(state, node, server),
        "root_volume_size": volume.facts["size"] if volume else 0,
        "root_volume_type": volume.facts["volume_type"] or "" if volume else "",
    }
    if port := state.own.get((kinds.PORT, node.role)):
        present[ports.GROUPS] = ports.added_to(port, ports.GROUPS)
    if not zones.OPTIONS & group.given:
        if listed := server.seen_metadata.get(server_metadata.ZONES):
            present["availability_zones"] = tuple(listed.split(","))
        else:
            present["availability_zone"] = server.seen_metadata.get(server_metadata.ZONE, "")
    return replace(group, **{name: value for name, value in present.items() if name not in group.given})
