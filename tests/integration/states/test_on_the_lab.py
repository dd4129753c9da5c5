"""Keeps the fast tier and the lists of states honest, by comparing them with the real services."""

import json
import subprocess

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.providers.openstack.client.replies import error_for
from tests.integration.states.catalogue import SUBJECTS, address
from tests.lab.clusters import broken
from tests.lab.clusters.build import Build

pytestmark = pytest.mark.long

# By module of a service: an expression for its kinds' states. Two services cannot be imported into one process.
FROM_SOURCE = {
    "nova.objects.fields": "dict(server=InstanceState.ALL + InstanceTaskState.ALL)",
    "cinder.objects.fields": "dict(volume=VolumeStatus.ALL, snapshot=SnapshotStatus.ALL, backup=BackupStatus.ALL)",
    "manila.common.constants": "dict(share=SHARE_STATUSES, share_snapshot=SHARE_SNAPSHOT_STATUSES)",
    "glance.domain": "dict(image=list(Image.valid_state_targets))",
    "magnum.objects.fields": "dict(magnum_cluster=ClusterStatus.ALL)",
}
NEVER_SHOWN = {
    "deleted",
    "pending_delete",
    "managing",
    "error_managing",
    "deferred_deleting",
    "error_deferred_deleting",
}
# The lab's Magnum finishes these within a second, so there is nothing to compare.
FLEETING = {("magnum_cluster", "DELETE_IN_PROGRESS"), ("magnum_cluster", "DELETE_COMPLETE")}


def test_the_catalogue_has_every_state_in_the_services_source(openstack_lab):
    source = {}
    for module, states in FROM_SOURCE.items():
        program = f"import json; from {module} import *; print(json.dumps({states}))"
        source |= json.loads(subprocess.check_output([openstack_lab.lab.venv / "bin/python", "-c", program]))

    known = {kind: {part for state in SUBJECTS[kind].states for part in state.split("/")} for kind in source}
    assert {kind: set(states) - known[kind] - NEVER_SHOWN for kind, states in source.items()} == {
        k: set() for k in source
    }


def answers(build, kind, states):
    """By state: how the product would class the replies to a new mark and to a delete, and a server's status."""
    found, key = {}, None
    for state in states:
        key = key or SUBJECTS[kind].make(build)
        service, path = address(build, kind, key)
        broken.set_state(build, kind, key, state)

        def send(method, to, body=None, service=service):
            reply = build.rest.request(service, method, to, body)
            return "accepted" if reply.ok else type(error_for(reply, service, method, to)).__name__

        found[state] = {}
        if kind == "server":
            found[state]["status"] = build.rest.get(service, path)["server"]["status"]
            found[state]["listed"] = key in build.project.snapshot("server")
        if kind in ("server", "volume", "snapshot", "share", "share_snapshot"):
            found[state]["mark"] = send("POST", f"{path}/metadata", {"metadata": {"a": "b"}})
        found[state]["delete"] = send("DELETE", path)
        if kind == "load_balancer" and found[state]["delete"] != "accepted":
            found[state]["mark"] = send("PUT", path.partition("?")[0], {"loadbalancer": {"tags": ["a"]}})
        key = None if found[state]["delete"] == "accepted" else key
    return found


@pytest.mark.parametrize("kind", [kind for kind, subject in SUBJECTS.items() if subject.address])
def test_the_fast_tier_refuses_in_each_state_what_the_real_service_refuses(new_project, fast, kind):
    states = [state for state in SUBJECTS[kind].states if (kind, state) not in FLEETING]

    assert answers(fast.build, kind, states) == answers(Build(new_project()), kind, states)
