"""The fast tier must answer as the real services do. After a failure, run `make recordings` or mend the stand-in."""

from contextlib import suppress
from typing import NamedTuple

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.providers.openstack.client.replies import error_for
from tests.integration.teardown.runs import delete
from tests.lab.clusters.build import Build
from tests.lab.clusters.made import Made
from tests.lab.fast import reading, recorder, recordings
from tests.lab.fast.shapes import differences, shape
from tests.lab.fast.states import STATES
from tests.lab.openstack.rest import Refused
from tests.support.processes import wait_until


class Probe(NamedTuple):
    request: str  # "service METHOD path", with the state's labels in braces
    body: object = None
    headers: dict | None = None


def nova(version):
    return {"OpenStack-API-Version": f"compute {version}"}


STALE = {"If-Match": "revision_number=999"}
# No probe depends on work that an earlier one leaves running.
PROBES = {
    "plain": [
        *(
            Probe("nova GET /v2.1/servers/detail", None, nova(v))
            for v in ("2.1", "2.9", "2.25", "2.26", "2.47", "2.200")
        ),
        *(Probe("nova GET /v2.1/os-server-groups", None, nova(version)) for version in ("2.1", "2.47")),
        Probe("nova GET /v2/servers/detail"),
        Probe("nova GET /v2.1/servers"),
        Probe("nova GET /v2.1/os-keypairs"),
        Probe("nova GET /v2.1/servers/{volume}"),
        *(
            Probe(f"cinder GET /v3/{kind}/detail", None, {"OpenStack-API-Version": "volume 3.0"})
            for kind in ("volumes", "snapshots", "backups")
        ),
        Probe("manila GET /v2/snapshots/detail", None, {"X-OpenStack-Manila-API-Version": "2.17"}),
        Probe("neutron GET /v2.0/ports/{port}"),
        Probe("neutron GET /v2.0/ports/{network}"),
        Probe("neutron GET /v2.0/ports?network_id={network}&limit=1"),
        Probe("neutron GET /v2.0/extensions/no-such-thing"),
        Probe("neutron DELETE /v2.0/ports/{port}", None, STALE),
        Probe("neutron PUT /v2.0/floatingips/{floating_ip}", {"floatingip": {"description": "x"}}, STALE),
        Probe("neutron POST /v2.0/networks", {"network": {"tags": ["x"]}}),
        Probe("neutron DELETE /v2.0/networks/{network}/tags/absent"),
        Probe("neutron PUT /v2.0/networks/{network}/tags/added"),
        Probe("neutron PUT /v2.0/routers/{router}/remove_router_interface", {"subnet_id": "{subnet}"}),
        Probe("nova PUT /v2.1/servers/{server}/tags/" + "x" * 61),
        Probe("nova POST /v2.1/servers/{server}/action", {"lock": None}),
        Probe("nova DELETE /v2.1/servers/{server}"),
        Probe("nova POST /v2.1/servers/{server}/metadata", {"metadata": {"a": "b"}}),
        Probe("cinder DELETE /v3/volumes/{volume}"),
        Probe("cinder POST /v3/volumes/{volume}/metadata", {"metadata": {"a": "b"}}),
        Probe("cinder DELETE /v3/volumes/{volume}/metadata/absent"),
        Probe("manila DELETE /v2/shares/{share}"),
        Probe("octavia DELETE /v2/lbaas/loadbalancers/{load_balancer}"),
        Probe("magnum DELETE /v1/clustertemplates/{magnum_template}"),
        Probe("swift PUT /v1/AUTH_{project}/{container}/object", b"content"),
        Probe("swift DELETE /v1/AUTH_{project}/{container}"),
        Probe("swift DELETE /v1/AUTH_{project}/{container}/object"),
        Probe("swift DELETE /v1/AUTH_{project}/{container}"),
        Probe("neutron DELETE /v2.0/ports/{port}"),  # with its port forwarding
        Probe("neutron DELETE /v2.0/security-groups/{security_group}"),
        Probe("octavia DELETE /v2/lbaas/listeners/{http_listener}"),  # with its policy and rule
        Probe("heat DELETE /v1/{project}/stacks/plain/{stack}"),
        Probe("barbican DELETE /v1/secrets/{secret}"),
        Probe("glance DELETE /v2/images/{image}"),
    ],
    "capo": [
        Probe("nova GET /v2/servers/detail"),
        Probe("neutron DELETE /v2.0/networks/{network}"),
        Probe("neutron DELETE /v2.0/subnets/{subnet}"),
        Probe("neutron DELETE /v2.0/routers/{router}"),
        Probe("neutron DELETE /v2.0/ports/{router_port}"),
        Probe("neutron DELETE /v2.0/ports/{worker_0_port}"),
        Probe("neutron DELETE /v2.0/security-groups/{worker_group}"),
        Probe("neutron PUT /v2.0/routers/{router}/remove_router_interface", {"port_id": "{router_port}"}),
        Probe("neutron DELETE /v2.0/trunks/{cp_0_trunk}"),
        Probe("neutron DELETE /v2.0/ports/{cp_0_port}"),
        Probe("cinder DELETE /v3/volumes/{cp_0_root}"),
        Probe("nova DELETE /v2.1/servers/{cp_0}/os-volume_attachments/{cp_0_root}"),
        Probe(
            "nova PUT /v2.1/servers/{cp_0}/os-volume_attachments/{cp_0_root}",
            {"volumeAttachment": {"volumeId": "{cp_0_root}", "delete_on_termination": False}},
            nova("2.85"),
        ),
        Probe("nova DELETE /v2.1/servers/{worker_0}"),  # with its root volume, but not its port or its other volume
        Probe("octavia DELETE /v2/lbaas/loadbalancers/{web_load_balancer}?cascade=true"),  # with its VIP port
    ],
    "add_ons": [Probe("nova DELETE /v2.1/servers/{server}")],  # with the port that Nova made
}


def filled(value, made):
    if isinstance(value, dict):
        return {name: filled(inner, made) for name, inner in value.items()}
    return value.format_map(made) if isinstance(value, str) else value


def fields(value):
    """The names in a reply, down through its first items."""
    if isinstance(value, dict):
        return {name: fields(inner) for name, inner in value.items() if not name.endswith("links")}
    return fields(shape(value)[0]) if isinstance(value, list) and value else None


def answer(project, made, probe):
    """What the product can tell from the reply."""
    labels = Made(made, project=project.id)
    service, method, path = filled(probe.request, labels).split()
    reply = project.rest.request(service, method, path, filled(probe.body, labels), probe.headers)
    found = {"status": reply.status_code, "has a date": "Date" in reply.headers}
    if service == "nova":
        found["microversion"] = reply.headers.get("OpenStack-API-Version")
    if not reply.ok:
        return {**found, "error": type(error_for(reply, service, method, path)).__name__}
    return {**found, "fields": fields(reply.json()) if method == "GET" and "limit" not in path else None}


def torn_down(project, made, cluster):
    result = delete(cluster, openstack_config_file=str(project.clouds_yaml), delete_volumes=True)
    return {("complete", result.complete), *((label, result.outcomes.get(key)) for label, key in made.items())}


def lasting_differences(real, fast):
    """The real services need a while to finish what they have accepted."""

    def found():
        try:
            return differences(recorder.portable(real, [*reading.records(real)]), [*reading.records(fast.project)])
        except Refused as refusal:  # as when a pool goes between its listing and its members'
            return [str(refusal)]

    with suppress(TimeoutError):
        return wait_until(lambda: not found(), timeout=45, pause=1) and []
    return found()


@pytest.mark.parametrize(
    "state", [pytest.param(state, marks=[] if state in PROBES else [pytest.mark.long]) for state in STATES]
)
def test_a_state_its_refusals_its_cascades_and_its_teardown_are_the_same_on_both(new_project, fast, state):
    real = new_project()
    sides = [(real, STATES[state][1](Build(real))), (fast.project, fast.load(state))]
    problems = [f"as built: {fact}" for fact in lasting_differences(real, fast)]

    for probe in PROBES.get(state, ()):
        first, second = (answer(project, made, probe) for project, made in sides)
        problems += [f"{probe}: {first} and {second}"] if first != second else []
    problems += [f"after the probes: {fact}" for fact in lasting_differences(real, fast)]

    if cluster := STATES[state][0]:
        first, second = (torn_down(project, made, cluster) for project, made in sides)
        problems += [f"reported by one teardown only: {outcome}" for outcome in first ^ second]
        problems += [f"after the teardown: {fact}" for fact in lasting_differences(real, fast)]
    assert not problems, "\n".join(["The lab is first, and the fast tier second.", *problems])


def test_the_recorded_version_documents_extensions_and_catalog_are_current(project):
    assert shape(recorder.documents(project)) == shape(recordings.documents())
