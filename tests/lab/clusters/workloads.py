"""What a running cluster makes for itself, through cloud-provider-openstack. `cluster` is the name it was given."""

from __future__ import annotations

import uuid
from collections.abc import Sequence
from typing import Any

from tests.lab.clusters.build import Build
from tests.lab.clusters.made import Made

CSI_DESCRIPTION = "Created by OpenStack Cinder CSI driver"
CSI_CLUSTER = "cinder.csi.openstack.org/cluster"


def _change_port(build: Build, port: str, field: str, addition: object) -> None:
    present = build.rest.get("neutron", f"/v2.0/ports/{port}")["port"][field]
    build.rest.put("neutron", f"/v2.0/ports/{port}", {"port": {field: [*present, addition]}})


def service(
    build: Build,
    cluster: str,
    subnet: str,
    name: str = "web",
    namespace: str = "default",
    *,
    node_ports: Sequence[str] = (),
    floating_ip: bool | str = True,
    security_group: bool = False,
    more_tags: Sequence[str] = (),
    **fields: Any,
) -> Made:
    """A Service of type LoadBalancer: Build.load_balancer's labels, floating_ip and security_group.

    `floating_ip` may be the id of the user's own. `more_tags` are those of other Services that share the load balancer.
    """
    full_name = f"kube_service_{cluster}_{namespace}_{name}"[:255]
    subject = f"Kubernetes external service {namespace}/{name} from cluster {cluster}"
    made = build.load_balancer(
        full_name,
        subnet,
        description=subject,
        tags=[full_name, *more_tags],
        members=[build.fixed_address(port) for port in node_ports],
        listener_fields={"name": f"listener_0_{full_name}"[:255], "tags": [full_name]},
        pool_fields={"name": f"pool_0_{full_name}"[:255]},
        monitor_fields={"name": f"monitor_0_{full_name}"[:255]},
        **fields,
    )
    if isinstance(floating_ip, str):
        build.associate(floating_ip, made.vip_port)
    elif floating_ip:
        made["floating_ip"] = build.floating_ip(made.vip_port, description=f"Floating IP for {subject}")
    if security_group:
        text = f"Security Group for {namespace}/{name} Service LoadBalancer in cluster {cluster}"
        made["security_group"] = build.security_group(f"lb-sg-{uuid.uuid4()}-{namespace}-{name}", description=text)
        for port in node_ports:
            _change_port(build, port, "security_groups", made.security_group)
    return made


def join_load_balancer(build: Build, cluster: str, load_balancer: str, name: str = "web", port: int = 8443) -> Made:
    """A Service that shares an existing load balancer: listener and pool, and its tag on the load balancer."""
    tag, host = f"kube_service_{cluster}_default_{name}", build.settle(load_balancer)
    pool = {"name": f"pool_0_{tag}", "protocol": "TCP", "lb_algorithm": "ROUND_ROBIN"}
    listener = {"name": f"listener_0_{tag}", "protocol": "TCP", "protocol_port": port, "tags": [tag]}
    body = {"listener": {**listener, "loadbalancer_id": load_balancer}}
    made = Made(listener=build.rest.post("octavia", "/v2/lbaas/listeners", body)["listener"]["id"])
    build.settle(load_balancer)
    made["pool"] = build.rest.post("octavia", "/v2/lbaas/pools", {"pool": {**pool, "listener_id": made.listener}})[
        "pool"
    ]["id"]
    build.settle(load_balancer)
    build.update_load_balancer(load_balancer, tags=[*host["tags"], tag])
    return made


def route(build: Build, router: str, node_port: str, pod_cidr: str = "10.244.0.0/24") -> None:
    """The route to one node's pods, which carries no mark."""
    routes = [{"destination": pod_cidr, "nexthop": build.fixed_address(node_port)}]
    build.rest.put("neutron", f"/v2.0/routers/{router}/add_extraroutes", {"router": {"routes": routes}})
    _change_port(build, node_port, "allowed_address_pairs", {"ip_address": pod_cidr})


def ingress(
    build: Build,
    cluster: str,
    subnet: str,
    name: str = "shop",
    namespace: str = "default",
    *,
    node_ports: Sequence[str] = (),
    floating_ip: bool = True,
    security_group: bool = True,
    updated: bool = True,
    **fields: Any,
) -> Made:
    """An Ingress of the Octavia ingress controller, which rewords the description once it has `updated` it."""
    full_name = f"kube_ingress_{cluster}_{namespace}_{name}"
    place = f"{name} in namespace {namespace} from cluster {cluster}"
    text = f"Kubernetes Ingress {place}, version: 4711" if updated else f"Kubernetes ingress {place}"
    members = [build.fixed_address(port) for port in node_ports]
    made = build.load_balancer(full_name, subnet, description=text, members=members, port=80, **fields)
    if floating_ip:
        made["floating_ip"] = build.floating_ip(
            made.vip_port, description=f"Floating IP for Kubernetes ingress {place}"
        )
    if security_group:
        made["security_group"] = build.security_group(
            full_name,
            description=f"Security group created for Ingress {namespace}/{name} from cluster {cluster}",
            tags=["octavia.ingress.kubernetes.io", f"{namespace}_{name}"],
        )
        for port in node_ports:
            _change_port(build, port, "security_groups", made.security_group)
    return made


def csi_volume(build: Build, cluster: str, *, attached_to: str | None = None, metadata: dict | None = None) -> str:
    name = f"pvc-{uuid.uuid4()}"
    claim = {"pv/name": name, "pvc/name": "data", "pvc/namespace": "default"}
    marks = {CSI_CLUSTER: cluster, **{f"csi.storage.k8s.io/{key}": value for key, value in claim.items()}}
    made = build.volume(name, description=CSI_DESCRIPTION, metadata={**marks, **(metadata or {})})
    if attached_to:
        build.attach(attached_to, made)
    return made


def csi_snapshot(build: Build, cluster: str | None, volume: str, *, metadata: dict | None = None) -> str:
    """With `cluster=None` it has the driver's description alone, as older drivers left it."""
    marks = {**({CSI_CLUSTER: cluster} if cluster else {}), **(metadata or {})}
    return build.snapshot(volume, f"snapshot-{uuid.uuid4()}", description=CSI_DESCRIPTION, metadata=marks)
