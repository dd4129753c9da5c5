"""Single resources of the services that only some clouds have. Each function returns the id."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import quote

from tests.lab.clusters.build import Build
from tests.lab.clusters.made import Made


def backup(build: Build, volume: str, name: str, **fields: Any) -> str:
    body = {"backup": {"volume_id": volume, "name": name, **fields}}
    made = build.rest.post("cinder", "/v3/backups", body)["backup"]["id"]
    build.wait_for("cinder", f"/v3/backups/{made}", "backup", "available")
    return made


def share(build: Build, name: str, **fields: Any) -> str:
    body = {"share": {"name": name, "share_proto": "NFS", "size": 1, **fields}}
    made = build.rest.post("manila", "/v2/shares", body)["share"]["id"]
    build.wait_for("manila", f"/v2/shares/{made}", "share", "available")
    return made


def share_snapshot(build: Build, share_id: str, name: str, **fields: Any) -> str:
    body = {"snapshot": {"share_id": share_id, "name": name, **fields}}
    made = build.rest.post("manila", "/v2/snapshots", body)["snapshot"]["id"]
    build.wait_for("manila", f"/v2/snapshots/{made}", "snapshot", "available")
    return made


def container(build: Build, name: str, metadata: Mapping[str, str] | None = None, objects: Sequence[str] = ()) -> str:
    path = f"/v1/AUTH_{build.project.id}/{quote(name, safe='')}"
    headers = {f"X-Container-Meta-{key}": value for key, value in (metadata or {}).items()}
    build.rest.call("swift", "PUT", path, headers=headers)
    for item in objects:
        build.rest.put("swift", f"{path}/{quote(item)}", b"content")
    return name


def secret(build: Build, name: str, metadata: Mapping[str, str] | None = None) -> str:
    body = {
        "name": name,
        "secret_type": "opaque",
        "payload": "not much of a secret",
        "payload_content_type": "text/plain",
    }
    made = build.rest.post("barbican", "/v1/secrets", body)["secret_ref"].rpartition("/")[2]
    if metadata:
        build.rest.put("barbican", f"/v1/secrets/{made}/metadata", {"metadata": dict(metadata)})
    return made


def secret_container(build: Build, name: str, secrets: Sequence[str] = ()) -> str:
    base = build.project.lab.url("barbican")
    references = [{"name": f"part-{n}", "secret_ref": f"{base}/v1/secrets/{item}"} for n, item in enumerate(secrets)]
    body = {"name": name, "type": "generic", "secret_refs": references}
    return build.rest.post("barbican", "/v1/containers", body)["container_ref"].rpartition("/")[2]


def stack(build: Build, name: str, resources: dict | None = None, tags: Sequence[str] = (), **fields: Any) -> str:
    path = f"/v1/{build.project.id}/stacks"
    template = {"heat_template_version": "2018-08-31", "resources": resources or {}}
    body = {"stack_name": name, "template": template, **({"tags": ",".join(tags)} if tags else {}), **fields}
    made = build.rest.post("heat", path, body)["stack"]["id"]
    build.wait_for("heat", f"{path}/{name}/{made}", "stack", "CREATE_COMPLETE", "stack_status")
    return made


def stack_resources(build: Build, stack_id: str) -> dict[str, str]:
    """The ids of what a stack and its nested stacks made, by their names in the templates."""
    path = f"/v1/{build.project.id}/stacks/{stack_id}/resources?nested_depth=5"
    return {item["resource_name"]: item["physical_resource_id"] for item in build.rest.list("heat", path, "resources")}


def application_credential(build: Build, name: str, **fields: Any) -> dict:
    """Returns Keystone's whole reply, because only that holds the secret."""
    path = f"/v3/users/{build.project.user_id}/application_credentials"
    return build.rest.post("keystone", path, {"application_credential": {"name": name, **fields}})[
        "application_credential"
    ]


def l7_policy(build: Build, load_balancer: str, port: int = 8080) -> Made:
    """Creates a listener with a policy and a rule. The labels are http_listener, l7_policy and l7_rule."""

    def add(path: str, key: str, **fields: Any) -> str:
        made = build.rest.post("octavia", f"/v2/lbaas/{path}", {key: fields})[key]["id"]
        build.settle(load_balancer)
        return made

    listener = add("listeners", "listener", loadbalancer_id=load_balancer, protocol="HTTP", protocol_port=port)
    policy = add("l7policies", "l7policy", listener_id=listener, action="REJECT")
    rule = add(f"l7policies/{policy}/rules", "rule", type="PATH", compare_type="STARTS_WITH", value="/admin")
    return Made(http_listener=listener, l7_policy=policy, l7_rule=rule)


def zone(build: Build, label: str, **fields: Any) -> str:
    """Creates a zone. Its name includes the project's id, because two projects cannot have the same zone."""
    body = {"name": f"{label}.{build.project.id}.test.", "email": "hostmaster@example.test", **fields}
    return build.rest.post("designate", "/v2/zones", body)["id"]


def recordset(build: Build, zone_id: str, label: str, kind: str, *values: str) -> str:
    name = f"{label}.{build.rest.get('designate', f'/v2/zones/{zone_id}')['name']}"
    body = {"name": name, "type": kind, "records": list(values)}
    return build.rest.post("designate", f"/v2/zones/{zone_id}/recordsets", body)["id"]
