"""Cluster API's `prod` beside `prod-2`, with a retained address and a volume that holds data."""

from __future__ import annotations

import itertools
from collections.abc import Collection
from functools import partial

from tests.integration.chaos.stages.base import Built, Intrusion, Stage
from tests.integration.chaos.stages.openstack_damage import DAMAGE, bare_load_balancer
from tests.lab.clusters.build import Build
from tests.lab.clusters.capo import capo, description
from tests.lab.clusters.made import merged, together
from tests.lab.clusters.workloads import csi_volume, service
from tests.lab.openstack.project import Project
from tests.lab.openstack.proxy import CloudProxy
from tests.lab.openstack.services import SERVICES

KINDS = ("server", "volume", "network", "subnet", "router", "port", "floating_ip", "security_group", "load_balancer")
# Only these fields are compared, because attaching and detaching change a volume's other fields.
VOLUME_FIELDS = ("kind", "name", "description", "size", "metadata")
SOFT_DELETED = "/v2.1/servers/detail?status=SOFT_DELETED&changes-since=1970-01-01T00:00:00Z"
LEAST = {"servers": False, "api_load_balancer": False, "security_groups": False, "router": False}


def proxy_for(project: Project, services: Collection[str]) -> tuple[CloudProxy, dict]:
    """Returns a proxy whose catalog has only these services, so that faults hit requests that matter."""
    proxy = CloudProxy(project)
    for name in SERVICES.keys() - {"keystone", *services}:
        proxy.drop_service(name)
    return proxy, {"openstack_cloud": proxy.cloud_entry}


def small_pages(proxy: CloudProxy):
    proxy.page_size(2)
    return lambda exchange: "marker=" in exchange.path


class OpenStack(Stage):
    name = "openstack"
    libraries = ("openstack",)
    listing = 12
    short_timeout = 15

    def __init__(self, project: Project) -> None:
        self.project, self.make = project, Build(project)
        self.numbers = itertools.count(3)
        self.volume, *_ = together(
            lambda: csi_volume(self.make, "prod"),
            lambda: self.make.floating_ip(description=description("default-prod"), tags=["retain"]),
            lambda: capo(self.make, "prod-2", **{**LEAST, "servers": True}),
        )

    def build(self, draw):
        extra = draw.choices(["", "server", "router", "load_balancer"], [5, 1, 1, 1])[0]
        full_name, make = "default-prod", self.make
        network = partial(make.network, f"k8s-clusterapi-cluster-{full_name}", description=description(full_name))
        group = partial(make.security_group, f"k8s-cluster-{full_name}-secgroup-controlplane")
        made = self.made = merged(
            lambda: network(dhcp=False, router=extra == "router"),
            lambda: {"controlplane_group": group(description="Cluster API managed group")},
            lambda: {"address": make.floating_ip(description=description(full_name))},
        )
        made["cp_0_port"] = make.port(
            made.network, "prod-cp-0-0", description=description("prod"), security_groups=[made.controlplane_group]
        )
        # A run may release it, as it can be the cluster's oldest or last resource.
        self.wanted_addresses |= {made.address}
        if extra == "server":
            made["cp_0"] = make.server("prod-cp-0", [made.cp_0_port])
        if extra == "load_balancer":
            made.update(bare_load_balancer(make, made, "api"))
        return Built(made.ids, 4 + {"": 0, "router": 2}.get(extra, 1))

    def damage(self):
        return {each.__name__: lambda each=each: each(self.make, self.made) for each in DAMAGE}

    def look(self):
        seen = self.project.snapshot(*KINDS)
        volumes = seen.of("volume")
        # The usual listing hides these.
        seen |= {item["id"]: item for item in self.project.rest.list("nova", SOFT_DELETED, "servers")}
        return {**seen, **{item["id"]: {key: item[key] for key in VOLUME_FIELDS} for item in volumes}}

    def connect(self):
        proxy, options = proxy_for(self.project, ("nova", "neutron", "cinder", "octavia"))
        return proxy, {**options, "cluster_name": "prod"}

    def use_small_pages(self, proxy):
        return small_pages(proxy)

    def is_cue(self, exchange):
        return exchange.method == "DELETE" and self.made.cp_0_port in exchange.path

    def released(self, seen):
        return {
            key for key, item in seen.items() if "cluster-released=prod" in item.get("tags", ()) and not item["port_id"]
        }

    def retain_mark(self):
        path = f"/v2.0/security-groups/{self.made.controlplane_group}/tags/retain"
        self.project.rest.put("neutron", path)
        kept = [self.made.controlplane_group]
        return Intrusion(held=kept, excused=kept, undo=lambda: self.project.rest.request("neutron", "DELETE", path))

    def stranger(self):
        port = self.make.port(self.made.network, "payroll", security_groups=[])
        held = [self.made[label] for label in ("network", "subnet", "router", "router_port") if label in self.made]
        return Intrusion(held, foreign=[port], undo=lambda: self.project.rest.delete("neutron", f"/v2.0/ports/{port}"))

    def late_arrival(self):
        return Intrusion(going=bare_load_balancer(self.make, self.made, "late").ids)

    def neighbours_create(self):
        return Intrusion(foreign=capo(self.make, f"prod-{next(self.numbers)}", **LEAST).ids)


class FastOpenStack(OpenStack):
    """The same on the fast tier, where a run costs a small part of one on the lab."""

    name = "fast_tier"
    short_timeout = 6


class WholeOpenStack(OpenStack):
    """A running cluster.

    Deleting its server would delete a data volume, and its Service uses the default cluster name.
    """

    def build(self, draw):
        made = self.made = capo(self.make, "prod", api_load_balancer=False, root_volumes=True)
        web, _ = together(
            lambda: service(self.make, "kubernetes", made.subnet, node_ports=[made.cp_0_port]),
            lambda: self.make.attach(made.cp_0, self.volume, delete_on_termination=True),
        )
        self.wanted_addresses |= {web.floating_ip}
        return Built(made.ids | web.ids, 10)
