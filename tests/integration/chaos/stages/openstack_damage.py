"""The ways in which the OpenStack stage's cluster is broken before a run. Each returns what it added to the cluster."""

from __future__ import annotations

import uuid
from collections.abc import Callable
from functools import partial

from tests.integration.chaos.stages.base import Damage
from tests.lab.clusters import broken, ovn, stranded
from tests.lab.clusters.build import Build
from tests.lab.clusters.capo import description
from tests.lab.clusters.made import Made
from tests.support.processes import wait_until

WORKER = "prod-md-0-0"


def bare_load_balancer(make: Build, cluster: Made, name: str) -> Made:
    """Makes a load balancer with the default cluster name, so that only its subnet shows which cluster owns it."""
    full_name = f"kube_service_kubernetes_default_{name}"
    text = f"Kubernetes external service default/{name} from cluster kubernetes"
    return make.load_balancer(full_name, cluster.subnet, port=None, description=text, tags=[full_name])


def _port(make: Build, cluster: Made) -> str:
    return make.port(cluster.network, f"{WORKER}-0", description=description("prod"), security_groups=[])


def _disk(make: Build) -> str:
    return make.volume(f"{WORKER}-root", description=f"Root volume for {WORKER}", bootable=True)


def _worker(make: Build, cluster: Made, disk: str | None = None) -> Made:
    port = _port(make, cluster)
    return Made(port=port, server=make.server(WORKER, [port], root_volume=disk), **({"disk": disk} if disk else {}))


def node_in_error(make: Build, cluster: Made) -> Damage:
    worker = _worker(make, cluster, _disk(make))
    broken.server_in_error(make, worker.server)
    return Damage(worker.ids)


def node_never_came_up(make: Build, cluster: Made) -> Damage:
    """It found no host, so its port was never bound."""
    port = _port(make, cluster)
    return Damage({port, stranded.without_a_host(make, WORKER, [port])})


def soft_deleted_node(make: Build, cluster: Made) -> Damage:
    worker = _worker(make, cluster, _disk(make))
    broken.soft_deleted_server(make, worker.server)
    return Damage(worker.ids)


def half_attached_disk(make: Build, cluster: Made) -> Damage:
    worker, disk = _worker(make, cluster), _disk(make)
    broken.half_attached_volume(make, disk, worker.server)
    return Damage({*worker.ids, disk})


def undeletable_disk(make: Build, cluster: Made) -> Damage:
    port, disk = _port(make, cluster), _disk(make)
    broken.undeletable_volume(make, disk)
    return Damage({port, disk}, repair=partial(broken.set_state, make, "volume", disk, "error"))


def load_balancer_in_error(make: Build, cluster: Made) -> Damage:
    made = bare_load_balancer(make, cluster, "failed")
    broken.load_balancer_in_error(make, made.load_balancer)
    return Damage(made.ids)


def stuck_load_balancer(make: Build, cluster: Made) -> Damage:
    made = bare_load_balancer(make, cluster, "stuck")
    broken.stuck_load_balancer(make, made.load_balancer)
    return Damage(made.ids, repair=partial(broken.load_balancer_in_error, make, made.load_balancer))


def leaked_ovn_ports(make: Build, cluster: Made) -> Damage:
    vip = ovn.vip_port(make, str(uuid.uuid4()), cluster.subnet)
    return Damage({vip, ovn.health_monitor_port(make, cluster.subnet), ovn.metadata_port(make, cluster.network)})


def half_deleted(make: Build, cluster: Made) -> Damage:
    """Someone deleted a server and unplugged the router, and stopped there."""
    port, disk = _port(make, cluster), _disk(make)
    path = f"/v2.1/servers/{make.server(WORKER, [port], root_volume=disk, delete_on_termination=False)}"
    make.rest.delete("nova", path)
    wait_until(lambda: make.rest.request("nova", "GET", path).status_code == 404, "the server to go")
    if "router_port" in cluster:
        body = {"port_id": cluster.pop("router_port")}
        make.rest.put("neutron", f"/v2.0/routers/{cluster.router}/remove_router_interface", body)
    return Damage({port, disk})


DAMAGE: tuple[Callable[[Build, Made], Damage], ...] = (
    node_in_error,
    node_never_came_up,
    soft_deleted_node,
    half_attached_disk,
    undeletable_disk,
    load_balancer_in_error,
    stuck_load_balancer,
    leaked_ovn_ports,
    half_deleted,
)
