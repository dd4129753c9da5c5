"""Metadata that records how a server was created, because Nova does not show all of that to a project member."""

from __future__ import annotations

import hashlib

from ....domain.create.spec import CONTROL_PLANE, ClusterSpec, NodeGroup
from ..client.session import Record

IMAGE_NAME, IMAGE_ID = "cluster-image-name", "cluster-image-id"
FLAVOR_ID, USER_DATA, ZONE = "cluster-flavor-id", "cluster-user-data", "cluster-availability-zone"
# The zones over which the server's group is spread.
ZONES = "cluster-availability-zones"
API_PORT, LOAD_BALANCER, FLOATING_IP = "cluster-api-port", "cluster-api-load-balancer", "cluster-api-floating-ip"
# Set if the inventory passes cluster_name to Kubespray. Version 1.0 did not, and its clusters must keep their name.
NAMED_IN_INVENTORY = "cluster-named-in-inventory"


def digest(user_data: str) -> str:
    return f"sha256:{hashlib.sha256(user_data.strip().encode()).hexdigest()[:16]}" if user_data else "none"


def listed_zones(group: NodeGroup) -> str:
    """Sorted, so that another order of the list changes nothing."""
    return ",".join(sorted(group.availability_zones))


def made_with(spec: ClusterSpec, group: NodeGroup, image: Record, flavor: Record) -> dict[str, str]:
    metadata = {IMAGE_NAME: image["name"] or "", IMAGE_ID: image["id"], FLAVOR_ID: flavor["id"]}
    metadata[USER_DATA] = digest(group.user_data)
    if group.availability_zone:
        metadata[ZONE] = group.availability_zone
    if group.availability_zones:
        metadata[ZONES] = listed_zones(group)
    if group.name == CONTROL_PLANE:
        endpoint = {
            API_PORT: spec.api_port,
            LOAD_BALANCER: spec.master_lb_enabled,
            FLOATING_IP: spec.floating_ip_enabled,
        }
        metadata |= {key: str(value).lower() for key, value in endpoint.items()}
    return metadata
