"""Clouds that differ from the lab's own. docs/lab.md says which parts of each are real."""

from __future__ import annotations

import re
import threading
import time
from collections.abc import Collection
from typing import ClassVar

from tests.lab.clusters import ovn
from tests.lab.clusters.build import Build
from tests.lab.clusters.made import Made
from tests.lab.openstack.lab import REGION
from tests.lab.openstack.project import Project
from tests.lab.openstack.proxy import CloudProxy
from tests.lab.openstack.services import SERVICES
from tests.lab.proxy import Exchange, Forward, Reply


class Profile:
    """Changes how one project's cloud behaves for the clients that go through `proxy`."""

    has_load_balancers = True

    def __init__(self, project: Project, proxy: CloudProxy, needs: Collection[str] = ()) -> None:
        """`needs` are the services without which the cluster could not have been made, such as "magnum"."""
        self.project, self.proxy = project, proxy

    def adapt(self, cluster: Made) -> Made:
        """Adds what this cloud would have made for a cluster, and returns the whole cluster."""
        return cluster

    def check(self) -> None:
        """Fails if a client broke this cloud's rules, or never met them."""


class Ovn(Profile):
    def __init__(self, project: Project, proxy: CloudProxy, needs: Collection[str] = ()) -> None:
        super().__init__(project, proxy)

        def name_the_provider(reply: dict) -> None:
            for record in reply.get("loadbalancers") or [reply.get("loadbalancer", {})]:
                record["provider"] = "ovn"

        proxy.on("octavia", "GET", "/loadbalancers").edit_json(name_the_provider)

    def adapt(self, cluster: Made) -> Made:
        return Made(cluster, **ovn.add_ovn_ports(Build(self.project), cluster))


class OldPublicCloud(Profile):
    """About as old as the Queens release, with Cinder and Nova listed at /v2/<project>."""

    has_load_balancers = False
    OFFERED = ("keystone", "nova", "neutron", "cinder", "glance")
    # Neutron's extensions by alias, with their paths.
    LACKING: ClassVar = {"trunk": "/trunks", "floating-ip-port-forwarding": "/port_forwardings"}
    OTHER_REGIONS = ("GRA1", "WAW1")

    def __init__(self, project: Project, proxy: CloudProxy, needs: Collection[str] = ()) -> None:
        super().__init__(project, proxy)
        # The Cluster API drivers need node groups, which came with Magnum 1.9.
        self._newest = {"nova": "2.60", "cinder": "3.50", "magnum": "1.6" if "heat" in needs else "1.9"}
        for name in SERVICES.keys() - {*self.OFFERED, *needs}:
            proxy.drop_service(name)
        proxy.on("keystone", "POST", "/auth/tokens").edit_json(self._list_v2)
        for region in self.OTHER_REGIONS:
            proxy.add_region(region)
        self._elsewhere = proxy.on(where=lambda exchange: "@" in exchange.service).answer(503)
        self._old_paths = proxy.on(where=lambda exchange: exchange.service in ("nova", "cinder")).do(self._route)
        proxy.on(where=lambda exchange: exchange.service in self._newest).do(self._limit_microversion)
        proxy.on("neutron", "GET", r"/extensions(\?|$)").edit_json(self._drop_extensions)
        for alias, path in self.LACKING.items():
            proxy.on("neutron", path=f"{path}|/extensions/{alias}$").answer(404)

    def _list_v2(self, login: dict) -> None:
        for entry in login["token"].get("catalog", ()):
            if entry["type"] in ("compute", "block-storage"):
                entry["type"] = entry["type"].replace("block-storage", "volumev2")
                for endpoint in entry["endpoints"]:
                    endpoint["url"] = re.sub(r"/v[\d.]+$", f"/v2/{self.project.id}", endpoint["url"])
            entry["endpoints"].sort(key=lambda endpoint: endpoint["region"] == REGION)

    def _route(self, exchange: Exchange, forward: Forward) -> Reply | None:
        """Cinder's paths had to name the project. Nova's could leave it out."""
        exchange.path, named = re.subn(rf"^(/v[\d.]+)/{self.project.id}", r"\1", exchange.path)
        if exchange.service == "cinder" and not named and exchange.path.strip("/").count("/"):
            return Reply(400, {}, b"Malformed request url")
        return forward()

    def _limit_microversion(self, exchange: Exchange, forward: Forward) -> Reply | None:
        newest = self._newest[exchange.service]
        asked = exchange.headers.get("openstack-api-version", "0.0").split()[-1]
        if asked == "latest":
            exchange.headers["openstack-api-version"] = exchange.headers["openstack-api-version"].replace(asked, newest)
        elif int(asked.split(".")[1]) > int(newest.split(".")[1]):
            return Reply(406, {}, f"Version {asked} is not supported by the API. Maximum is {newest}.".encode())
        reply = forward()
        if reply and not exchange.path.strip("/").count("/"):
            reply.body = re.sub(rb'("(?:max_)?version": ?)"[\d.]+"', rb'\1"%s"' % newest.encode(), reply.body)
        for name, value in reply.headers.items() if reply else ():
            if name.lower() == "openstack-api-maximum-version":
                reply.headers[name] = f"{value.split()[0]} {newest}"
        return reply

    def _drop_extensions(self, reply: dict) -> None:
        reply["extensions"] = [entry for entry in reply["extensions"] if entry["alias"] not in self.LACKING]

    def check(self) -> None:
        assert not self._elsewhere.hits, "a request went to another region"
        assert self._old_paths.hits


class SlowCloud(Profile):
    """It answers late and in small pages, limits requests, and only soft-deletes servers."""

    LATENCY_SECONDS = 0.02
    PAGE_SIZE = 3
    # After this many requests, every request is refused for a second.
    BURST = 60

    def __init__(self, project: Project, proxy: CloudProxy, needs: Collection[str] = ()) -> None:
        super().__init__(project, proxy)
        self._lock, self._allowed, self._open_at, self._refused = threading.Lock(), 0, 0.0, 0
        project.soft_delete_servers()
        proxy.on(where=lambda exchange: self._is_over_the_limit()).answer(429, headers={"Retry-After": "1"})
        proxy.on().before(lambda exchange: time.sleep(self.LATENCY_SECONDS))
        proxy.page_size(self.PAGE_SIZE)

    def _is_over_the_limit(self) -> bool:
        with self._lock:
            if time.monotonic() < self._open_at:
                self._refused += 1
                return True
            self._allowed += 1
            if self._allowed % self.BURST == 0:
                self._open_at = time.monotonic() + 1
            return False

    def check(self) -> None:
        assert self._refused, "the rate limit was never reached"


PROFILES: dict[str, type[Profile]] = {"ovn": Ovn, "old": OldPublicCloud, "slow": SlowCloud}
