"""The cluster that every contender deletes."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from tests.lab.clusters.build import Build
from tests.lab.clusters.capo import description
from tests.lab.clusters.made import together

NAME = "bench"
JOINED = f"default-{NAME}"
NETWORK = f"k8s-clusterapi-cluster-{JOINED}"


@dataclass(frozen=True)
class Cluster:
    network: str
    subnet: str
    router: str
    groups: list[str]
    ports: list[str]
    servers: list[str]
    balancers: list[str]
    addresses: list[str]


def each(action, things, workers=8):
    with ThreadPoolExecutor(workers) as pool:
        return list(pool.map(action, things))


def make(build: Build, servers: int, balancers: int) -> Cluster:
    """Builds a cluster with Cluster API's marks.

    Each load balancer has an amphora, listener, pool, monitor and address.
    """
    site = build.network(NETWORK, description=description(JOINED))

    def group(role):
        return build.security_group(f"k8s-cluster-{JOINED}-secgroup-{role}", description="Cluster API managed group")

    groups = each(group, ["controlplane", "worker", "bastion"])
    for number, admitting in enumerate(groups):
        build.admit(admitting, groups[number - 1])

    def port(number):
        fields = {"description": description(NAME), "security_groups": [groups[number % 3]]}
        return build.port(site.network, f"{NAME}-{number}-0", **fields)

    def balancer(number):
        return build.load_balancer(f"kube_service_{NAME}_default_web{number}", site.subnet, provider="amphora")

    ports = each(port, range(servers), 4)
    booted = each(lambda number: build.server(f"{NAME}-{number}", [ports[number]]), range(servers))
    balanced = each(balancer, range(balancers))
    fronts = [ports[0], *(made.vip_port for made in balanced)]
    addresses = each(lambda front: build.floating_ip(front, description=description(JOINED)), fronts, 2)
    ids = [made.load_balancer for made in balanced]
    return Cluster(site.network, site.subnet, site.router, groups, ports, booted, ids, addresses)


def add_foreign(build: Build, count: int) -> None:
    """Adds resources of other owners. A tenth are ports, and the rest are image records, which are quickest to make."""
    network = build.rest.post("neutron", "/v2.0/networks", {"network": {"name": "foreign"}})["network"]["id"]
    ports = [{"network_id": network, "name": f"foreign-{n}", "security_groups": []} for n in range(count // 10)]

    def image(number):
        return build.rest.post("glance", "/v2/images", {"name": f"foreign-{number}"})

    together(
        lambda: build.rest.post("neutron", "/v2.0/ports", {"ports": ports}),
        lambda: each(image, range(count - len(ports) - 1), 2),
    )
