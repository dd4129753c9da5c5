"""One interface for setting up and reading records in Designate and Cloud DNS. It shares no code with the product."""

from __future__ import annotations

from tests.lab.clouddns.errors import ApiError


def registry(owner: str) -> str:
    """An entry of external-dns's TXT registry."""
    return f'"heritage=external-dns,external-dns/owner={owner},external-dns/resource=service/web/shop"'


class Host:
    def zone(self, apex: str, label: str = "") -> str:
        raise NotImplementedError

    def add(self, zone: str, name: str, kind: str, *values: str, ttl: int = 60) -> None:
        """Creates or replaces a record set."""
        raise NotImplementedError

    def sets(self, zone: str) -> list[tuple[str, str, list[str]]]:
        raise NotImplementedError

    def published(self, zone: str, name: str, owner: str, address: str = "192.0.2.10") -> set[str]:
        """Creates a record and its TXT mark, as current external-dns does."""
        self.add(zone, name, "A", address)
        self.add(zone, f"a-{name}", "TXT", registry(owner))
        return {f"{name} A", f"a-{name} TXT"}

    def records(self, zone: str) -> dict[str, set[str]]:
        """The values by `name type`, without NS and SOA."""
        return {
            f"{name[:-1]} {kind}": set(values) for name, kind, values in self.sets(zone) if kind not in ("NS", "SOA")
        }


class CloudDnsHost(Host):
    def __init__(self, google) -> None:
        self.project, self.variables = google.project, google.variables

    def zone(self, apex, label="", **fields):
        name = f"zone-{len(self.project.zones)}"
        self.project.add_zone(name, f"{apex}.", labels=dict([label.split("=")] if label else []), **fields)
        return name

    def zones(self):
        return set(self.project.zones)

    def add(self, zone, name, kind, *values, ttl=60):
        self.project.zones[zone].put({"name": f"{name}.", "type": kind, "ttl": ttl, "rrdatas": list(values)})

    def sets(self, zone):
        return [(r["name"], r["type"], r.get("rrdatas", [])) for r in self.project.zones[zone].rrsets.values()]

    def writes(self):
        return self.project.calls_of("changes.create") + self.project.calls_of("managedZones.delete")

    def page_size(self, size):
        self.project.page_size = size

    def break_later_pages(self):
        def refuse(call):
            if call.method == "resourceRecordSets.list" and "pageToken" in call.query:
                raise ApiError(403, "forbidden", "Forbidden")

        self.project.before.append(refuse)

    def forbid_record_deletes(self):
        self.project.permissions.remove("dns.resourceRecordSets.delete")

    def after_judging(self, action):
        self.project.once("managedZones.get", action)


class DesignateHost(Host):
    def __init__(self, project, proxy) -> None:
        self.rest, self.proxy = project.rest, proxy
        self.variables = {"openstack_cloud": project.cloud_name}

    def zone(self, apex, label=""):
        body = {"name": f"{apex}.", "email": "hostmaster@example.test", "description": label}
        return self.rest.post("designate", "/v2/zones", body)["id"]

    def zones(self):
        return {zone["id"] for zone in self.rest.list("designate", "/v2/zones", "zones")}

    def add(self, zone, name, kind, *values, ttl=60):
        path, data = f"/v2/zones/{zone}/recordsets", {"records": list(values), "ttl": ttl}
        reply = self.rest.request("designate", "POST", path, {"name": f"{name}.", "type": kind, **data})
        if reply.status_code == 409:
            (existing,) = self.rest.list("designate", f"{path}?name={name}.&type={kind}", "recordsets")
            self.rest.put("designate", f"{path}/{existing['id']}", data)
        else:
            assert reply.ok, reply.text

    def sets(self, zone):
        found = self.rest.list("designate", f"/v2/zones/{zone}/recordsets?limit=1000", "recordsets")
        return [(r["name"], r["type"], r["records"]) for r in found]

    def writes(self):
        return [write for write in self.proxy.writes() if write.service == "designate"]

    def page_size(self, size):
        self.proxy.page_size(size)

    def break_later_pages(self):
        self.proxy.on("designate", "GET", r"/recordsets.*marker=").answer(403, {"message": "Forbidden"})

    def forbid_record_deletes(self):
        self.proxy.on("designate", "DELETE", r"/recordsets/").answer(403, {"message": "Forbidden"})

    def after_judging(self, action):
        self.proxy.on("designate", "GET", r"/recordsets/", times=1).before(lambda *_: action())
