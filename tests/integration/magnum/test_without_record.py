"""Magnum's record is gone, and only the cloud shows the cluster. tests/integration/kubernetes adds the objects."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.magnum.product import outcomes, teardown
from tests.integration.magnum.test_teardown import SMALL
from tests.lab.clusters import magnum as lab
from tests.lab.clusters import workloads

pytestmark = pytest.mark.fast_tier


def lost(build, driver, name="prod"):
    made = lab.magnum(build, name, driver, recorded=False, **SMALL)
    made["credential"] = lab.credential(build, made.magnum_cluster, driver, name)
    return made


def test_helms_cluster_is_found_through_its_credential_and_a_killed_run_is_finished(project, build, proxy):
    lost(build, "helm", "prod-2")
    others = project.snapshot()
    made = lost(build, "helm", "My_Prod")
    volume = workloads.csi_volume(build, made.stack_id)
    refusal = proxy.on("neutron", "DELETE", "/networks/").answer(400)

    assert outcomes(teardown("My_Prod"))[made.credential] == "blocked"
    refusal.remove()
    report = teardown("My_Prod")

    assert report.complete and project.snapshot().keys() == {*others, volume}
    assert f"helm uninstall --namespace magnum-{project.id} {made.stack_id}" in " ".join(report.warnings)
    assert teardown("My_Prod", delete_volumes=True).complete and project.snapshot() == others


def test_two_helm_clusters_of_one_name_keep_their_credentials_until_one_is_paired(project, build):
    theirs = lost(build, "helm")
    others = project.snapshot()
    ours = lost(build, "helm")

    with pytest.raises(Refusal, match="fits 2 clusters"):
        teardown()
    (entry,) = teardown(cluster_id=ours.magnum_cluster).entries

    assert (entry.id, entry.outcome.value) == (ours.credential, "unproven") and theirs.stack_id in entry.reason
    assert teardown(ours.magnum_cluster, cluster_aliases=ours.stack_id).complete
    assert project.snapshot() == others


def test_a_leftover_credential_does_not_reach_a_live_namesake(project, build):
    lab.magnum(build, "prod", "helm", **SMALL)
    others = project.snapshot()
    uuid = "0b6a2c1e-5d4f-4c3b-9a8e-7f6d5c4b3a21"
    lab.credential(build, uuid, "helm")

    assert teardown(cluster_id=uuid).complete and project.snapshot() == others


def test_magnum_cluster_api_from_the_cloud_alone(project, build):
    made = lost(build, "capi")

    assert f"set cluster_id={made.magnum_cluster}" in " ".join(teardown().warnings)
    assert outcomes(teardown(made.magnum_cluster)) == {made.credential: "unproven"}
    paired = teardown(cluster_id=made.magnum_cluster, cluster_aliases=made.stack_id, check=True)
    assert set(outcomes(paired).values()) == {"deleted"} and {made.credential, made.network} <= outcomes(paired).keys()

    report = teardown(made.stack_id)

    assert outcomes(report)[made.credential] == "unproven" and project.snapshot().keys() == {made.credential}
    assert teardown(made.magnum_cluster).complete and project.snapshot().names() == []


@pytest.mark.real_services
def test_heats_stacks_are_found_by_cluster_uuid_and_their_node_disks_go(project, build):
    bare = {"router": False, "servers": False}
    made = lab.magnum(build, "My_Prod", "heat", recorded=False, **bare)
    group = lab.heat_stack(
        build, "extra", "my-prod-extra-abcdefgh2345", cluster_uuid=made.magnum_cluster, node_group=True, **bare
    )
    data = workloads.csi_volume(build, made.magnum_cluster)

    by_uuid, lookalike = teardown(made.magnum_cluster, check=True), teardown("my-prod", check=True)
    report = teardown("My_Prod", claim_ids=made.stack)

    assert not lookalike.changed and outcomes(by_uuid) == outcomes(report)
    assert report.complete and outcomes(report)[group.etcd_volume] == "deleted"
    assert project.snapshot().keys() == {data} and "trustee" in " ".join(report.warnings)


def test_the_report_names_magnum_cluster_apis_autoscaler_release(build):
    made = lost(build, "capi")
    command = f"helm uninstall --namespace magnum-system {made.stack_id}"

    assert command in " ".join(teardown(made.stack_id, check=True).warnings)
    assert command in " ".join(teardown(made.magnum_cluster, cluster_aliases=made.stack_id, check=True).warnings)
    assert "helm" not in " ".join(teardown("other", check=True).warnings)


def test_server_groups_are_not_passed_over_when_magnum_lists_no_node_groups(project, build, proxy):
    made = lab.magnum(build, "prod", "capi", **SMALL)
    extra = build.server_group(f"{lab.read(build, made.magnum_cluster)['stack_id']}-gpu")
    proxy.on("magnum", "GET", "/nodegroups").answer(406)

    found = outcomes(teardown())

    assert (found[made.server_group], found[extra]) == ("deleted", "unproven")
    assert project.snapshot().keys() == {extra}


def test_a_keystone_without_application_credentials_has_none_to_delete(project, build, proxy):
    build.security_group("nodes", tags=["cluster-owner=prod"])
    proxy.on("keystone", "GET", "/application_credentials").answer(404)

    assert teardown().complete and project.snapshot().names() == []


def test_a_node_of_another_cluster_without_a_record_cannot_be_claimed(fast):
    heat = fast.load("magnum_heat")
    fast.remove(heat.magnum_cluster)
    fast.edit(heat.stack, parameters={"cluster_uuid": heat.magnum_cluster})
    fast.edit(heat.master_port, security_groups=[fast.build.security_group("nodes", tags=["cluster-owner=prod"])])

    with pytest.raises(Refusal, match="nothing ties"):
        teardown(claim_ids=heat.master)
    assert fast.writes() == []
