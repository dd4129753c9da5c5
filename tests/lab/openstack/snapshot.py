"""Everything that a project holds, read with plain HTTP, for comparing before and after."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

from tests.lab.openstack.rest import Rest

# kind: service, path, key of the list in the reply
LISTINGS = {
    "server": ("nova", "/v2.1/servers/detail", "servers"),
    "server_group": ("nova", "/v2.1/os-server-groups", "server_groups"),
    "keypair": ("nova", "/v2.1/os-keypairs", "keypairs"),
    "network": ("neutron", "/v2.0/networks?project_id={project}", "networks"),
    "subnet": ("neutron", "/v2.0/subnets?project_id={project}", "subnets"),
    "router": ("neutron", "/v2.0/routers?project_id={project}", "routers"),
    "port": ("neutron", "/v2.0/ports?project_id={project}", "ports"),
    "trunk": ("neutron", "/v2.0/trunks?project_id={project}", "trunks"),
    "floating_ip": ("neutron", "/v2.0/floatingips?project_id={project}", "floatingips"),
    "security_group": ("neutron", "/v2.0/security-groups?project_id={project}", "security_groups"),
    "load_balancer": ("octavia", "/v2/lbaas/loadbalancers?project_id={project}", "loadbalancers"),
    "listener": ("octavia", "/v2/lbaas/listeners?project_id={project}", "listeners"),
    "pool": ("octavia", "/v2/lbaas/pools?project_id={project}", "pools"),
    "health_monitor": ("octavia", "/v2/lbaas/healthmonitors?project_id={project}", "healthmonitors"),
    "volume": ("cinder", "/v3/volumes/detail", "volumes"),
    "snapshot": ("cinder", "/v3/snapshots/detail", "snapshots"),
    "backup": ("cinder", "/v3/backups/detail", "backups"),
    "share": ("manila", "/v2/shares/detail", "shares"),
    "share_snapshot": ("manila", "/v2/snapshots/detail", "snapshots"),
    "container": ("swift", "/v1/AUTH_{project}", ""),
    "secret": ("barbican", "/v1/secrets?limit=100", "secrets"),
    "secret_container": ("barbican", "/v1/containers?limit=100", "containers"),
    "stack": ("heat", "/v1/{project}/stacks", "stacks"),
    "image": ("glance", "/v2/images?owner={project}&limit=1000", "images"),
    "magnum_cluster": ("magnum", "/v1/clusters/detail", "clusters"),
    "zone": ("designate", "/v2/zones?limit=1000", "zones"),
    "recordset": ("designate", "/v2/recordsets?limit=1000", "recordsets"),
    "application_credential": ("keystone", "/v3/users/{user}/application_credentials", "application_credentials"),
}


class Snapshot(dict):
    """Resources by id (keypairs and Swift containers by name). Each is the service's own JSON, plus `kind`."""

    def of(self, kind: str) -> list[dict]:
        return [item for item in self.values() if item["kind"] == kind]

    def only(self, ids: Iterable[str]) -> Snapshot:
        return Snapshot({key: self[key] for key in ids if key in self})

    def without(self, ids: Iterable[str]) -> Snapshot:
        return self.only(self.keys() - set(ids))

    def names(self) -> list[str]:
        """For a readable assertion: `assert project.snapshot().names() == []`."""
        return sorted(f"{item['kind']} {item.get('name') or key}" for key, item in self.items())


def _in_order(value: object) -> object:
    """The services return lists in no fixed order."""
    if isinstance(value, dict):
        return {key: _in_order(value[key]) for key in sorted(value)}
    return sorted(map(_in_order, value), key=repr) if isinstance(value, list) else value


def _container(rest: Rest, account: str, name: str) -> dict:
    reply = rest.request("swift", "GET", f"{account}/{quote(name, safe='')}")
    metadata = {key: value for key, value in reply.headers.items() if key.startswith("X-Container-Meta-")}
    return {"id": name, "kind": "container", "metadata": metadata, "objects": reply.json() if reply.content else []}


def _kinds_started(rest: Rest) -> list[str]:
    """The kinds whose service has been started. If such a service is down now, the listing fails."""
    started = {service for service, _, _ in LISTINGS.values() if (rest.lab.state / f"done/catalog-{service}").exists()}
    return [kind for kind, (service, _, _) in LISTINGS.items() if service in {"keystone", *started}]


def take(rest: Rest, project: str, user: str, kinds: Collection[str] = ()) -> Snapshot:
    def read(kind: str) -> list[dict]:
        service, path, key = LISTINGS[kind]
        path = path.format(project=project, user=user)
        if kind == "container":
            return [_container(rest, path, item["name"]) for item in rest.get(service, path) or []]
        items = rest.list(service, path, key)
        if service == "barbican":
            items = [{**item, "id": item[key[:-1] + "_ref"].rpartition("/")[2]} for item in items]
        if kind == "keypair":
            items = [{**item["keypair"], "id": item["keypair"]["name"]} for item in items]
        if kind == "security_group":  # Neutron creates this one by itself, and a member cannot delete it
            items = [item for item in items if item["name"] != "default"]
        if kind == "magnum_cluster":
            items = [{**item, "id": item["uuid"]} for item in items if item["project_id"] == project]
        items = [{**item, "kind": kind} for item in items]
        if kind == "pool":
            for pool in list(items):
                members = rest.list(service, f"/v2/lbaas/pools/{pool['id']}/members", "members")
                items += [{**member, "kind": "member"} for member in members]
        return items

    kinds = kinds or _kinds_started(rest)
    with ThreadPoolExecutor(4) as pool:
        return Snapshot({item["id"]: _in_order(item) for items in pool.map(read, kinds) for item in items})
