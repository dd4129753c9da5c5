"""Magnum operations that could delete a node or a floating IP, on the in-process OpenStack."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.magnum.product import cluster, create, nodegroup, outcomes, remove
from tests.lab.clusters import magnum, workloads

SMALL = {"servers": False, "api_load_balancer": False, "api_floating_ip": False, "security_groups": False}


def with_group(fast):
    made = magnum.record(fast.build, "prod", labels={"lab_stack_id": "kube-abcde"}, master_count=3, node_count=2)
    fast.rest.post("magnum", f"/v1/clusters/{made}/nodegroups", {"name": "extra", "node_count": 2})
    return made


def test_a_group_is_not_removed_or_shrunk_while_cinder_cannot_show_its_disks(fast):
    with_group(fast)
    fast.on("cinder", "GET", "/volumes").answer(503)
    with pytest.raises(Refusal, match=r"Could not check volume.*503"):
        nodegroup(state="absent", wait_timeout=2)
    with pytest.raises(Refusal, match="skip_kinds names volume"):
        nodegroup(node_count=1, skip_kinds=["volume"])
    assert fast.writes() == []


def test_labels_that_magnum_did_not_send_are_not_taken_for_none(fast):
    made = with_group(fast)
    fast.drop_field("magnum_cluster", "labels")
    with pytest.raises(Refusal, match="did not send its labels"):
        nodegroup(state="absent")
    assert outcomes(remove())[made] == "blocked" and fast.writes() == []


def test_the_control_plane_does_not_shrink_since_magnum_would_pick_the_node(fast):
    with_group(fast)
    for shrink in (lambda: cluster(master_count=1), lambda: nodegroup("default-master", node_count=1)):
        with pytest.raises(Refusal, match="etcd member must be removed first"):
            shrink()
    assert fast.writes() == []


def test_a_count_that_is_left_out_or_only_in_the_template_removes_no_node(fast):
    with_group(fast)
    for variables in ({}, {"master_count": 3}, {"node_groups": [{"name": "extra"}]}):
        assert not create(cluster_backend="magnum", **variables).changed
    for template in ({"node_count": 1}, {"node_groups": [{"name": "extra", "count": 1}]}):
        with pytest.raises(Refusal, match="in cluster_template would remove nodes of"):
            create(cluster_backend="magnum", cluster_template=template)
    assert fast.writes() == []


def test_without_allow_removal_no_group_shrinks(fast):
    with_group(fast)
    for variables in ({"node_count": 1}, {"node_groups": [{"name": "extra", "count": 1}]}):
        with pytest.raises(Refusal, match="allow_removal is false"):
            create(cluster_backend="magnum", allow_removal=False, **variables)
    assert fast.writes() == []


def test_a_downgrade_is_told_by_the_image_under_helm_and_by_age_where_no_version_shows(fast):
    old, new = (fast.insert("image", name=v, kube_version=v, status="active") for v in ("v1.9.0", "v1.10.0"))
    magnum.template(fast.build, "old", image_id=old)
    fast.edit(magnum.template(fast.build, "unversioned"), created_at="2020-01-01T00:00:00+00:00")
    present = magnum.template(fast.build, "new", image_id=new)
    magnum.record(fast.build, "prod", present, labels={"lab_stack_id": "prod-m3tbq2xk7hdl"})
    with pytest.raises(Refusal, match=r"runs v1\.10\.0, and template old has the older v1\.9\.0"):
        cluster(magnum_template="old")
    with pytest.raises(Refusal, match="may be a downgrade"):
        cluster(magnum_template="unversioned")


@pytest.mark.parametrize("driver", ["capi", "helm"])
def test_a_services_address_is_released_and_hidden_before_magnum_deletes(fast, driver):
    made = magnum.magnum(fast.build, "prod", driver, **SMALL)
    name = magnum.controller_name(fast.build, made)
    address = workloads.service(fast.build, name, made.subnet, port=None).floating_ip
    seen = []

    def controller_rebuilds(_exchange):
        seen.append(fast.record(address)["description"])
        workloads.service(fast.build, name, made.subnet, floating_ip=address, port=None)

    fast.on("magnum", "DELETE", times=1).before(controller_rebuilds)
    (planned,) = [entry for entry in remove(check=True).entries if entry.id == address]
    report = remove()

    assert planned.outcome.value == "released" and "to hide it from Magnum" in planned.reason
    assert report.complete and outcomes(report)[address] == "released"
    assert seen[0].startswith("Kept: ") and address in fast.ids()


def test_an_api_address_that_would_be_released_is_not_left_to_cluster_api(fast):
    made = magnum.magnum(fast.build, "prod", **{**SMALL, "api_floating_ip": True, "api_load_balancer": True})
    fast.edit(made.api_floating_ip, created_at="2020-01-01T00:00:00Z")
    with pytest.raises(Refusal, match=f"{made.api_floating_ip}.*set floating_ip_mode=delete"):
        remove()
    assert fast.writes() == []
    assert outcomes(remove(floating_ip_mode="delete"))[made.api_floating_ip] == "deleted"


def test_naming_a_node_of_another_group_does_not_cost_one_of_this_group(fast):
    with_group(fast)
    fast.build.server("kube-abcde-extra-a")
    with pytest.raises(Refusal, match=r"kube-abcde-extra-a .* not a node of default-worker"):
        cluster(node_count=1, nodes_to_remove=["kube-abcde-extra-a"])
    assert fast.writes() == []


def test_a_named_node_that_nova_only_soft_deletes_has_left_the_group(fast):
    owner = f"prod@{with_group(fast)}"
    node = fast.build.server("kube-abcde-default-worker-a", metadata={"cluster-owner": owner})
    fast.project.soft_delete_servers()

    result = cluster(node_count=1, nodes_to_remove=[node])

    assert result["changed"]
    assert fast.record(node)["status"] == "SOFT_DELETED"
