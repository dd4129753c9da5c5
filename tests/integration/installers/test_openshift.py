"""Clusters of OpenShift's installer, on OpenStack."""

import json

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.teardown.runs import delete, preview
from tests.lab.clusters import extras
from tests.lab.clusters.made import together
from tests.lab.clusters.openshift import openshift
from tests.lab.clusters.workloads import csi_volume, service

pytestmark = pytest.mark.fast_tier

INFRA_ID = "prod-x7k2q"


def remnant(build, infra_id):
    return build.security_group(f"{infra_id}-master", tags=[f"openshiftClusterID={infra_id}"])


def test_a_failed_install_goes_by_its_name_with_all_that_it_made(project, build):
    cluster = openshift(build, INFRA_ID, bootstrap=True, root_volume=True)
    service(build, INFRA_ID, cluster.subnet, node_ports=[cluster.master_port])
    extras.container(build, f"{INFRA_ID}-image-registry", {"openshiftClusterID": INFRA_ID})

    result = delete("prod", floating_ip_mode="delete")

    assert project.snapshot().names() == []
    assert result.complete
    assert (result.report.cluster.maker, result.report.cluster.id) == ("openshift", INFRA_ID)


def test_the_users_network_port_and_address_stay_without_the_clusters_marks(project, build):
    site = build.network("site", tags=["ours"])
    port, address = build.port(site.network, "vip"), build.floating_ip()
    before = project.snapshot()
    openshift(build, INFRA_ID, network=site, api_floating_ip=address)
    other_address = build.floating_ip()
    openshift(build, "dual-b4b4b", network=site, api_port=port, api_floating_ip=other_address)

    results = [delete("prod"), delete("dual")]

    after = project.snapshot()
    assert set(after) == {*before, other_address}
    assert (after[site.network]["tags"], after[port]["tags"]) == (["ours"], [])
    assert after[port]["security_groups"] == before[port]["security_groups"]
    assert (after[address]["port_id"], after[other_address]["port_id"]) == (None, port)
    assert [result.complete for result in results] == [True, True]
    assert results[0].having("retained") == {site.network, address}


def test_two_installs_of_one_name_are_two_clusters(project, build):
    remnant(build, INFRA_ID), remnant(build, "prod-bbbbb")
    last = remnant(build, "prod-ccccc")

    with pytest.raises(Refusal, match=r"cluster_id=prod-bbbbb.*cluster_id=prod-x7k2q"):
        delete("prod")
    assert project.writes() == []

    delete("prod", cluster_id=INFRA_ID)
    delete("prod-bbbbb")
    assert set(project.snapshot()) == {last}


def test_a_name_that_the_installer_cut_selects_nothing_by_itself(project, build):
    remnant(build, "production-cluster-eu-x7k2q")

    for name in ("production-cluster-europe-1", "production-cluster-eu"):
        with pytest.raises(Refusal, match="cluster_id=production-cluster-eu-x7k2q"):
            delete(name)

    assert delete("production-cluster-europe-2", cluster_id="production-cluster-eu-x7k2q").complete
    assert project.snapshot().names() == []


def test_names_that_only_begin_with_the_infra_id_stay(project, build):
    remnant(build, INFRA_ID)
    remnant(build, f"{INFRA_ID}-master-bbbbb")
    group, _, copy = together(
        lambda: build.server_group(f"{INFRA_ID}-worker-az1"),
        lambda: build.server_group(f"{INFRA_ID}-master-bbbbb-master"),
        lambda: build.volume(f"{INFRA_ID}-master-0-copy"),
    )
    before = project.snapshot()

    result = delete("prod", delete_volumes=True)

    assert before.without(project.snapshot()).names() == [
        f"security_group {INFRA_ID}-master",
        f"server_group {INFRA_ID}-worker-az1",
    ]
    assert (result.outcomes[group], result.outcomes[copy]) == ("deleted", "unproven")


def test_data_that_one_run_kept_is_found_by_name_in_the_next(project, build):
    remnant(build, INFRA_ID)
    volume = csi_volume(build, INFRA_ID)
    registry = extras.container(build, "registry", {"openshiftClusterID": INFRA_ID}, ["blob"])

    assert delete("prod").having("retained") == {volume, registry}
    assert set(project.snapshot()) == {volume, registry}
    assert delete("prod", delete_volumes=True).having("deleted") == {volume, registry}
    assert project.snapshot().names() == []


def test_a_server_group_that_outlived_every_mark_needs_the_infra_id(project, build):
    group = build.server_group(f"{INFRA_ID}-master")

    assert preview("prod").outcomes == {group: "unproven"}
    delete("prod", cluster_id=INFRA_ID)
    assert project.snapshot().names() == []


def test_metadata_json_from_windows_picks_the_install_and_its_password_is_never_shown(
    project, build, playbook, tmp_path
):
    remnant(build, INFRA_ID)
    namesake = remnant(build, "prod-bbbbb")
    document = {"clusterName": "prod", "infraID": INFRA_ID, "vsphere": {"VCenters": [{"password": "hush-4711"}]}}
    path = tmp_path / "metadata.json"
    path.write_bytes(json.dumps(document, indent=2).replace("\n", "\r\n").encode("utf-8-sig"))

    run = playbook("delete_cluster.yml", env=project.env, openstack_cloud="lab", cluster_metadata=path, verbosity=4)

    assert run.rc == 0
    assert set(project.snapshot()) == {namesake}
    assert "hush-4711" not in run.output + json.dumps(run.report)


def test_a_load_balancer_with_the_tag_as_its_description_goes(build):
    remnant(build, INFRA_ID)
    subnet = build.network("users", router=False, dhcp=False).subnet
    ours, theirs = (
        build.load_balancer("default/web", subnet, port=None, description=f"openshiftClusterID={id}").load_balancer
        for id in (INFRA_ID, "other-b4x2z")
    )

    run = delete()

    assert run.complete and run.outcomes[ours] == "deleted" and theirs not in run.outcomes
