"""Safety tests that depend on how a real service behaves. The rest are in tests/unit/safety."""

import json
import re

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.teardown.runs import delete, small
from tests.lab.clusters import extras
from tests.lab.clusters.made import together

OWNER = {"cluster-owner": "prod"}


def test_a_catalog_that_lists_novas_v2_destroys_no_retained_server_or_volume(project, build, proxy):
    volume = build.volume("data", metadata={"retain": "true"})
    kept, going = together(
        lambda: build.server("kept", metadata=OWNER, tags=["retain"]),
        lambda: build.server("going", metadata=OWNER),
    )
    build.attach(going, volume, delete_on_termination=True)
    modern, legacy = f"{proxy.url('nova')}/v2.1", f"{proxy.url('nova')}/v2/{project.id}"
    proxy.on("keystone", "POST", "/auth/tokens").edit_json(
        lambda login: json.loads(json.dumps(login).replace(modern, legacy))
    )

    run = delete()

    assert run.outcomes == {kept: "retained", going: "deleted", volume: "retained"}
    assert set(project.snapshot()) == {kept, volume}
    assert proxy.requests("nova", "GET", "^/$")


def test_what_a_restore_or_a_snapshot_copies_is_not_taken_for_a_node(project, build):
    def restore():
        marks = {**OWNER, "cluster-role": "node-disk"}
        disk = build.volume("prod-worker-0-root", metadata=marks)
        path = f"/v3/backups/{extras.backup(build, disk, 'nightly')}/restore"
        restored = project.rest.post("cinder", path, {"restore": {}})["restore"]["volume_id"]
        build.wait_for("cinder", f"/v3/volumes/{restored}", "volume", "available")
        # A real backup driver copies the metadata. The lab's stores nothing, so Cinder adds only src_backup_id.
        project.rest.post("cinder", f"/v3/volumes/{restored}/metadata", {"metadata": marks})
        return disk, restored

    def snapshot():
        image = build.image("prod-node", **OWNER)
        server = build.server("foreign", imageRef=image)
        made = project.rest.post("nova", f"/v2.1/servers/{server}/action", {"createImage": {"name": "backup"}})
        return made["image_id"]

    (disk, restored), copy = together(restore, snapshot)

    run = delete()

    assert [run.outcomes[key] for key in (disk, restored, copy)] == ["deleted", "retained", "unproven"]
    assert {restored, copy} <= set(project.snapshot())


def test_a_secret_with_a_consumer_stays_and_a_colleagues_private_secret_hides_no_other(project, build):
    consumed, free = (extras.secret(build, f"kube_ingress_prod_default_{name}_tls") for name in ("a", "b"))
    consumer = {"service": "image", "resource_type": "image", "resource_id": project.cloud.image_id}
    project.rest.post("barbican", f"/v1/secrets/{consumed}/consumers", consumer)
    colleague = project.new_user()
    private = colleague.rest.post("barbican", "/v1/secrets", {"name": "Private Key"})["secret_ref"].rpartition("/")[2]
    colleague.rest.put("barbican", f"/v1/secrets/{private}/acl", {"read": {"project-access": False}})

    run = delete()

    assert run.outcomes == {consumed: "blocked", free: "deleted"}
    assert project.cloud.image_id in run.reason(consumed)


@pytest.mark.fast_tier  # two clusters are slow to build, and `make long` asks the real services
def test_of_two_clusters_with_the_same_marks_only_the_one_whose_key_is_given_goes(project, build):
    one, _ = together(*[lambda: small(build, servers=True, security_groups=True)] * 2)
    before = project.snapshot()

    with pytest.raises(Refusal, match="fits 2 clusters") as refusal:
        delete()
    (key,) = re.findall(rf"cluster_key=(\S+@@{one.network[:8]})", str(refusal.value))

    assert delete(cluster_key=key).complete
    assert project.snapshot() == before.without(one.ids)
