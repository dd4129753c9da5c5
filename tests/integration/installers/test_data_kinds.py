"""Backups, shares, share snapshots and containers."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.provider import Context
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.retain.run import set_marks
from tests.integration.teardown.runs import delete, preview
from tests.lab.clusters import extras
from tests.lab.clusters.made import together
from tests.lab.clusters.workloads import CSI_CLUSTER, CSI_DESCRIPTION, csi_volume

MARK = {"openshiftClusterID": "prod-x7k2q"}


def csi_share(build, cluster, **metadata):
    marks = {"manila.csi.openstack.org/cluster": cluster, **metadata} if cluster else {}
    return extras.share(build, "pvc-1", description="provisioned-by=manila.csi.openstack.org", metadata=marks)


def csi_share_snapshot(build, share, **fields):
    return extras.share_snapshot(build, share, "s", description="snapshotted-by=manila.csi.openstack.org", **fields)


def csi_backup(build, cluster, volume, incremental=False, **metadata):
    marks = {CSI_CLUSTER: cluster, **metadata}
    return extras.backup(build, volume, "b", description=CSI_DESCRIPTION, metadata=marks, incremental=incremental)


def test_shares_and_backups_stay_unless_asked_and_are_read_to_the_last_page(project, build, proxy):
    def data_of(cluster):
        share, volume = csi_share(build, cluster), csi_volume(build, cluster)
        backups = [csi_backup(build, cluster, volume, incremental) for incremental in (False, True)]
        return {share, volume, csi_share_snapshot(build, share), *backups}

    ours, _ = together(lambda: data_of("prod"), lambda: data_of("prod-2"))
    before = project.snapshot()
    proxy.page_size(1)

    assert delete().having("retained") == ours
    assert project.snapshot() == before
    assert delete(delete_volumes=True).complete
    assert project.snapshot() == before.without(ours)


@pytest.mark.fast_tier
def test_a_retained_copy_keeps_what_it_builds_on(project, build):
    share, volume = csi_share(build, "prod"), csi_volume(build, "prod")
    snapshot = csi_share_snapshot(build, share, metadata={"retain": "true"})
    backups = {csi_backup(build, "prod", volume), csi_backup(build, "prod", volume, True, retain="yes")}

    result = delete(delete_volumes=True)

    assert set(project.snapshot()) == result.having("retained") == {share, snapshot, *backups}
    assert result.complete


@pytest.mark.fast_tier
def test_a_share_that_names_no_cluster_and_a_hand_made_snapshot_are_unproven(project, build):
    share, nameless = csi_share(build, "prod"), csi_share(build, "")
    snapshot = extras.share_snapshot(build, share, "by hand")

    result = delete(delete_volumes=True)

    assert result.outcomes == {share: "blocked", snapshot: "unproven", nameless: "unproven"}
    assert project.writes() == []


@pytest.mark.fast_tier
def test_an_older_manila_is_asked_in_an_older_version(project, build, proxy):
    csi_share_snapshot(build, csi_share(build, "prod"))
    too_new = proxy.on("manila", where=lambda sent: sent.headers["x-openstack-manila-api-version"] == "2.73")
    too_new.answer(406)

    assert delete(delete_volumes=True).complete
    assert project.snapshot().names() == []
    assert too_new.hits == 2


def test_a_container_is_emptied_whatever_its_objects_are_called(project, build, proxy):
    extras.container(build, "prod régistry?", MARK, ["a/b/c", "ü ?#%2F", "z"])
    extras.container(build, "kept", {**MARK, "Retain": "true"})
    extras.container(build, "theirs", {"openshiftClusterID": "prod-2-x7k2q"}, ["z"])
    before = project.snapshot()
    proxy.page_size(2)

    assert delete(delete_volumes=True).complete
    assert project.snapshot() == before.only(["kept", "theirs"])


@pytest.mark.fast_tier
def test_an_object_that_arrives_in_an_empty_container_saves_it(project, build, proxy):
    extras.container(build, "registry", MARK)
    proxy.on("swift", "DELETE", nth=1).before(lambda _: extras.container(build, "registry", objects=["late"]))

    assert delete().outcomes == {"registry": "retained"}
    assert [item["name"] for item in project.snapshot("container")["registry"]["objects"]] == ["late"]


@pytest.mark.parametrize(("tag", "complete"), [("openshiftClusterID=prod-x7k2q", False), ("cluster-owner=prod", True)])
def test_a_service_that_refuses_counts_only_for_a_maker_that_uses_it(build, proxy, tag, complete):
    build.security_group("nodes", tags=[tag])
    for service in ("swift", "barbican"):
        proxy.on(service).answer(403)

    report = preview().report

    assert (report.complete, [gap.kind for gap in report.not_checked]) == (complete, [] if complete else ["container"])


def test_a_retain_mark_can_be_put_on_and_taken_off_each_kind(build):
    share, volume = csi_share(build, "prod-x7k2q"), build.volume("the user's")
    ids = [share, csi_share_snapshot(build, share), csi_backup(build, "prod-x7k2q", volume)]
    ids += [extras.container(build, "registry", MARK), extras.secret(build, "kube_ingress_prod-x7k2q_a_b_c")]

    for state, outcome in (("present", "retained"), ("absent", "deleted")):
        options = {"openstack_cloud": "lab", "cluster_name": "prod", "id": ids, "state": state}
        assert set_marks(Context.start(Request.parse(options))).failure == ""
        assert preview(delete_volumes=True).outcomes == dict.fromkeys(ids, outcome)
