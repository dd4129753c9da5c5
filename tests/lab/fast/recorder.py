"""Builds each state in the real lab, and saves what the services say of it."""

from __future__ import annotations

import json
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from tests.lab.clusters.build import Build
from tests.lab.clusters.made import Made
from tests.lab.fast import reading, recordings
from tests.lab.fast.recordings import Records
from tests.lab.fast.states import STATES
from tests.lab.openstack.lab import PORTS
from tests.lab.openstack.project import Cloud, Project

DOCUMENTS = {
    "keystone": "/ /v3 /v3/ /v3/auth/projects",
    "nova": "/ /v2 /v2/ /v2.1 /v2.1/ /v2.1/flavors/detail /v2.1/os-availability-zone",
    "neutron": "/ /v2.0 /v2.0/ /v2.0/extensions",
    "cinder": "/ /v3 /v3/ /v3/types /v3/types/default /v3/os-availability-zone",
    "octavia": "/ /v2 /v2.0 /v2/lbaas/providers",
    "glance": "/ /v2",
    "designate": "/ /v2",
    "magnum": "/ /v1 /v1/",
    "manila": "/ /v2 /v2/",
    "barbican": "/ /v1 /v1/",
    "heat": "/ /v1 /v1/",
}
# The fast tier computes these fields from other records, so they are not recorded.
DERIVED = {
    "network": {"subnets"},
    "port": {"trunk_details"},
    "security_group": {"security_group_rules"},
    "floating_ip": {"port_forwardings", "port_details"},
    "server": {"addresses", "security_groups"},
    "load_balancer": {"listeners", "pools"},
    "listener": {"l7policies"},
    "pool": {"listeners", "members", "healthmonitor_id"},
    "l7_policy": {"rules"},
}


def portable(project: Project, value: Any) -> Any:
    """The value, with the recordings' fixed ids, names and addresses in place of this lab's and this project's."""
    rest, cloud = project.rest, project.cloud
    public = rest.get("neutron", f"/v2.0/networks/{cloud.public_network_id}")["network"]
    (default,) = rest.list("neutron", f"/v2.0/security-groups?project_id={project.id}&name=default", "security_groups")
    replacements = {
        project.id: recordings.PROJECT_ID,
        project.name: recordings.PROJECT_NAME,
        project.user_id: recordings.USER_ID,
        project.user_name: recordings.USER_NAME,
        public["project_id"]: recordings.OTHER_PROJECT_ID,
        public["id"]: recordings.PUBLIC_NETWORK_ID,
        public["subnets"][0]: recordings.PUBLIC_SUBNET_ID,
        cloud.image_id: recordings.IMAGE_ID,
        default["id"]: recordings.DEFAULT_GROUP_ID,
        **{project.lab.url(service): recordings.url(service) for service in PORTS},
    }
    text = json.dumps(value)
    for old, new in replacements.items():
        text = text.replace(old, new)
    return json.loads(text)


def documents(project: Project) -> dict[str, list]:
    found = {}
    for service, paths in DOCUMENTS.items():
        for path in paths.split():
            reply = project.rest.request(service, "GET", path)
            found[f"{service} {path}"] = [reply.status_code, reply.json()]
    subject = {"X-Subject-Token": project.rest.session.headers["X-Auth-Token"]}
    found["keystone /v3/auth/tokens"] = [200, project.rest.call("keystone", "GET", "/v3/auth/tokens", None, subject)]
    return portable(project, found)


def _stored(project: Project, records: Records) -> Records:
    return portable(
        project,
        [
            (kind, {field: value for field, value in record.items() if field not in DERIVED.get(kind, ())})
            for kind, record in records
        ],
    )


def _is_default_group(record: dict) -> bool:
    return recordings.DEFAULT_GROUP_ID in (record.get("id"), record.get("security_group_id"))


def _build(cloud: Cloud, name: str) -> tuple[Project, Made, Records]:
    project = cloud.new_project()
    made = STATES[name][1](Build(project))
    records = _stored(project, [*reading.records(project)])
    for _, record in records:
        if record.get("id") == made.get("server_port", ""):
            record["_made_by_nova"] = True  # no API shows it
    return project, made, records


def record_all(cloud: Cloud) -> None:
    with ThreadPoolExecutor(3) as pool:
        built = dict(zip(STATES, pool.map(lambda name: _build(cloud, name), STATES), strict=True))
    project, made, records = built["plain"]
    recordings.FOLDER.mkdir(exist_ok=True)
    recordings.save_documents(documents(project))
    recordings.save_models(
        {kind: record for kind, record in records if made.get(kind) in (None, record.get("uuid") or record["id"])}
    )
    public = project.rest.get("neutron", f"/v2.0/networks/{cloud.public_network_id}")["network"]
    image = project.rest.get("glance", f"/v2/images/{cloud.image_id}")
    given = _stored(project, [("network", public), ("image", image)])
    recordings.save_state("empty", {}, [*given, *(row for row in records if _is_default_group(row[1]))])
    for name, (_, made, records) in built.items():
        recordings.save_state(name, made, [row for row in records if not _is_default_group(row[1])])
