"""Reads all that a project holds through the APIs of either tier, in the form in which the fast tier keeps it.

A field whose name starts with an underscore holds what a service gives only at another path.
"""

from __future__ import annotations

from collections.abc import Iterator

from tests.lab.openstack.project import Project

HEAT_PARTS = ("resources", "template", "environment")


def records(project: Project) -> Iterator[tuple[str, dict]]:
    rest, held = project.rest, project.snapshot()
    groups = rest.list("neutron", f"/v2.0/security-groups?project_id={project.id}&name=default", "security_groups")
    yield from (("security_group", group) for group in groups)
    for kind, service, path, key in (
        ("security_group_rule", "neutron", "/v2.0/security-group-rules", "security_group_rules"),
        ("l7_policy", "octavia", "/v2/lbaas/l7policies", "l7policies"),
        ("magnum_template", "magnum", "/v1/clustertemplates/detail", "clustertemplates"),
    ):
        for record in rest.list(service, path, key):
            if record["project_id"] == project.id:
                held[record.get("uuid") or record["id"]] = {**record, "kind": kind}

    def children(kind: str, parent: str, service: str, path: str, key: str) -> Iterator[tuple[str, dict]]:
        return ((kind, {**child, "_parent": parent}) for child in rest.list(service, path, key))

    for key, found in held.items():
        kind, record = found["kind"], {field: value for field, value in found.items() if field != "kind"}
        if kind == "member":
            continue
        if kind == "pool":
            yield from children("member", key, "octavia", f"/v2/lbaas/pools/{key}/members", "members")
        elif kind == "l7_policy":
            yield from children("l7_rule", key, "octavia", f"/v2/lbaas/l7policies/{key}/rules", "rules")
        elif kind == "floating_ip" and record["port_forwardings"]:
            path = f"/v2.0/floatingips/{key}/port_forwardings"
            yield from children("port_forwarding", key, "neutron", path, "port_forwardings")
        elif kind == "secret":
            record["_metadata"] = rest.get("barbican", f"/v1/secrets/{key}/metadata")["metadata"]
        elif kind == "stack":
            path = f"/v1/{project.id}/stacks/{record['stack_name']}/{key}"
            record.update({f"_{part}": rest.get("heat", f"{path}/{part}") for part in HEAT_PARTS})
        elif kind == "magnum_cluster":
            path = f"/v1/clusters/{key}/nodegroups"
            for group in rest.list("magnum", path, "nodegroups"):
                yield "nodegroup", {**rest.get("magnum", f"{path}/{group['uuid']}"), "_parent": key}
        yield kind, record
