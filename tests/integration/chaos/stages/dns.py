"""Cluster `elm`, with a zone of its own and records in a shared one, beside `elm2` and a retained record."""

from __future__ import annotations

import itertools
import json
import secrets

from tests.integration.chaos.stages.base import Built, Damage, Intrusion, Stage
from tests.integration.chaos.stages.openstack import proxy_for, small_pages
from tests.integration.dns.hosts import CloudDnsHost, DesignateHost, Host, registry
from tests.lab.proxy import Proxy

OWNED = "cluster-owner=elm"


class Dns(Stage):
    listing = 5

    def __init__(self, host: Host) -> None:
        self.host, self.base, self.numbers = host, f"t{secrets.token_hex(4)}.test", itertools.count()
        self.shared = host.zone(self.base)
        host.published(self.shared, f"blog.{self.base}", "elm2")
        host.add(self.shared, f"kept.{self.base}", "A", "192.0.2.7")
        host.add(self.shared, f"a-kept.{self.base}", "TXT", registry("elm"), '"retain"')

    def build(self, draw):
        self.apex = f"elm-{next(self.numbers)}-{self.base}"
        self.zone = self.host.zone(self.apex, OWNED)
        going = {self.zone} | self.host.published(self.zone, f"app.{self.apex}", "elm")
        for name in draw.sample(["shop", "a", "zz"], draw.randint(1, 2)):
            going |= self.host.published(self.shared, f"{name}.{self.base}", "elm")
        return Built(going, 3)

    def damage(self):
        return {"half_deleted": self._mark_without_its_record}

    def _mark_without_its_record(self):
        self.host.add(self.shared, f"a-gone.{self.base}", "TXT", registry("elm"))
        return Damage({f"a-gone.{self.base} TXT"})

    def retain_mark(self):
        self.set_retained(True)
        return Intrusion(held=[self.zone], excused=[self.zone], undo=lambda: self.set_retained(False))

    def stranger(self):
        name = f"mail.{self.apex}"
        self.host.add(self.zone, name, "A", "192.0.2.25")
        return Intrusion(held=[self.zone], foreign=[f"{name} A"], undo=lambda: self.remove_address(name))

    def late_arrival(self):
        return Intrusion(going=self.host.published(self.shared, f"late.{self.base}", "elm"))

    def neighbours_create(self):
        return Intrusion(foreign=self.host.published(self.shared, f"new-{next(self.numbers)}.{self.base}", "elm3"))


class CloudDns(Dns):
    name = "clouddns"
    libraries = ("google.cloud.dns", "google.auth.transport.requests", "google.oauth2.service_account")

    def __init__(self, google) -> None:
        self.google = google
        super().__init__(_CloudDnsHost(google))

    def look(self):
        with self.google.project.lock:
            zones = self.host.zones()
            return dict.fromkeys(zones, "zone") | {k: v for zone in zones for k, v in self.host.records(zone).items()}

    def connect(self):
        proxy, self.google.project.page_size = Proxy({"dns": self.google.server.url}), 1000
        key = {**self.google.account.key_file(), "token_uri": proxy.url("dns") + "/token"}
        self.google.key_path.write_text(json.dumps(key))
        return proxy, {**self.google.variables, "dns_endpoint": proxy.url("dns"), "cluster_name": "elm"}

    def use_small_pages(self, proxy):
        self.google.project.page_size = 2
        return lambda exchange: "pageToken=" in exchange.path

    def is_write(self, exchange):
        return exchange.writes and exchange.path != "/token"

    def is_cue(self, exchange):
        return self.is_write(exchange) and self.apex.encode() in exchange.body

    def set_retained(self, retained):
        self.google.project.zones[self.zone].body["labels"] = {"cluster-owner": "elm", "retain": str(retained).lower()}

    def remove_address(self, name):
        zone = self.google.project.zones[self.zone]
        zone.apply({"deletions": [zone.rrsets[f"{name}.", "A"]]}, self.google.project.quota)


class _CloudDnsHost(CloudDnsHost):
    def add(self, *record, **fields):
        """Takes the lock, because the Cloud DNS stand-in may be serving a teardown at the same time."""
        with self.project.lock:
            super().add(*record, **fields)


class Designate(Dns):
    name = "designate"
    libraries = ("openstack",)
    short_timeout = 10

    def __init__(self, project) -> None:
        self.project = project
        super().__init__(DesignateHost(project, None))

    def look(self):
        seen = self.project.snapshot("zone", "recordset")
        sets = [item for item in seen.of("recordset") if item["type"] not in ("NS", "SOA")]
        records = {f"{item['name'][:-1]} {item['type']}": (item["id"], item["ttl"], item["records"]) for item in sets}
        return records | {zone["id"]: zone["description"] for zone in seen.of("zone")}

    def connect(self):
        proxy, options = proxy_for(self.project, ["designate"])
        return proxy, {**options, "cluster_name": "elm"}

    def use_small_pages(self, proxy):
        return small_pages(proxy)

    def is_cue(self, exchange):
        return self.is_write(exchange) and f"/{self.zone}/" in exchange.path

    def set_retained(self, retained):
        text = f"{OWNED} retain={retained}"
        self.project.rest.call("designate", "PATCH", f"/v2/zones/{self.zone}", {"description": text})

    def remove_address(self, name):
        path = f"/v2/zones/{self.zone}/recordsets"
        (found,) = self.project.rest.list("designate", f"{path}?name={name}.", "recordsets")
        self.project.rest.delete("designate", f"{path}/{found['id']}")
