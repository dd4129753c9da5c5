"""Recognises the ports that services and controllers create by themselves, from their names and devices."""

from __future__ import annotations

import re

from ...core.model import Ref, Resource
from ...core.ownership.findings import MakerInput
from . import kinds
from .details import PortDetails

_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_VIP_OWNERS = ("Octavia", "ovn-lb:vip")
_VIP_DEVICE = re.compile(f"lb-({_UUID})")
_OVN_VIP_NAME = re.compile(rf"ovn-lb-vip-(?:additional-\d+-)?({_UUID})")
_EGRESS_OWNER = "OpenShiftEgressIP"


def balancer_of_vip(name: str, port: PortDetails) -> Ref | None:
    """The load balancer for which Octavia created this VIP port. Older OVN providers gave the port only a name."""
    by_device = _VIP_DEVICE.fullmatch(port.device_id) if port.device_owner in _VIP_OWNERS else None
    by_name = _OVN_VIP_NAME.fullmatch(name) if port.device_owner in ("", *_VIP_OWNERS) else None
    match = by_device or by_name
    return Ref(kinds.LOAD_BALANCER, match[1]) if match else None


def is_health_monitor_port(port: PortDetails) -> bool:
    """True for the port from which OVN checks the members on one subnet, for all load balancers."""
    return port.device_owner == "ovn-lb-hm:distributed"


def node_of_egress_ip(port: PortDetails) -> Ref | None:
    """The server for which OpenShift reserves an egress IP with this port."""
    prefix, _, server_id = port.device_id.partition("_")
    return Ref(kinds.SERVER, server_id) if port.device_owner == prefix == _EGRESS_OWNER and server_id else None


def is_share_server_port(port: PortDetails) -> bool:
    return port.device_owner == "manila:share"


def is_leaked_vip_port(port: Resource, maker_input: MakerInput) -> bool:
    return is_gone(balancer_of_vip(port.name, PortDetails.of(port)), maker_input)


def is_gone(ref: Ref | None, maker_input: MakerInput) -> bool:
    """Discovery reads a missing server or load balancer by id, so one that is still missing does not exist."""
    return ref is not None and ref not in maker_input.graph and ref.kind in maker_input.listed
