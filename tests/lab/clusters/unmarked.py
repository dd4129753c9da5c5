"""What services and controllers add to a cluster without its mark. OVN's ports are in ovn.py."""

from __future__ import annotations

import uuid
from collections.abc import Sequence

from tests.lab.clusters.build import Build
from tests.lab.clusters.made import Made
from tests.lab.fast.cloud import FastProject


def egress_ip_port(build: Build, network: str, server: str) -> str:
    """As OpenShift's cloud-network-config-controller reserves an egress IP for a node."""
    port = build.port(network, device_owner="OpenShiftEgressIP", device_id=f"OpenShiftEgressIP_{server}")
    build.rest.put("neutron", f"/v2.0/ports/{port}", {"port": {"name": f"egressip-{build.fixed_address(port)}"}})
    return port


def leaked_vip_port(build: Build, network: str) -> str:
    """What Octavia leaves when it fails to delete a load balancer's VIP port."""
    gone = uuid.uuid4()
    return build.port(network, f"octavia-lb-{gone}", device_owner="Octavia", device_id=f"lb-{gone}")


def in_tree_service(build: Build, subnet: str, node_ports: Sequence[str] = ()) -> Made:
    """A Service's load balancer, as Kubernetes' in-tree provider made it."""
    name = f"a{uuid.uuid4().hex[:31]}"
    members = [build.fixed_address(port) for port in node_ports]
    return build.load_balancer(name, subnet, description=f"Kubernetes external service {name}", members=members)


def share_network(build: Build, site: Made, **fields: str) -> Made:
    """A share network, and the port of its share server. The lab's Manila has no share servers, so we make the port."""
    body = {"name": "files", "neutron_net_id": site.network, "neutron_subnet_id": site.subnet, **fields}
    made = build.rest.post("manila", "/v2/share-networks", {"share_network": body})["share_network"]["id"]
    port = build.port(site.network, device_owner="manila:share", device_id=str(uuid.uuid4()))
    return Made(share_network=made, share_server_port=port)


def delete_share_server(build: Build, port: str) -> None:
    """Deletes the port as Manila does, with a service's rights. Neutron lets no member delete it."""
    if isinstance(build.project, FastProject):
        build.project.fast.remove(port)
    else:
        build.project.cloud.admin.delete("neutron", f"/v2.0/ports/{port}")


def user_provisioned_openshift(build: Build, infra_id: str) -> Made:
    """An install by OpenShift's own playbooks, which tag Neutron's resources, but no trunk and no server."""
    tags = [f"openshiftClusterID={infra_id}"]
    names = {"subnet_fields": {"name": f"{infra_id}-nodes"}}
    made = build.network(f"{infra_id}-network", tags=tags, router=False, dhcp=False, **names)
    made["master_port"] = build.port(made.network, f"{infra_id}-master-port-0", tags=tags)
    made["master_trunk"] = build.trunk(made.master_port, f"{infra_id}-master-trunk-0")
    made["master"] = build.server(f"{infra_id}-master-0", [made.master_port])
    return made
