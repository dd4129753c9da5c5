"""Our modules against the real core manager, CAPO and cloud controller."""

from __future__ import annotations

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.retain.run import set_marks
from tests.controllers.cluster import LOAD_BALANCER, MACHINE
from tests.controllers.managers import cloud_controller
from tests.integration.kubernetes.runs import add_addon, context, outcome, remove_addons, save, tear_down
from tests.lab.clusters.capo import capo
from tests.support.processes import wait_until


def test_capo_hangs_on_neutrons_403_and_one_run_finishes_the_delete(elm, project, playbook):
    controllers_user = project.new_user()
    for user in (controllers_user, project):
        user.forbid_floating_ip_delete()
    elm.log_in(controllers_user)
    elm.create()
    elm.add_machine("elm-cp-0", control_plane=True)
    (address,) = project.snapshot("floating_ip")
    wait_until(lambda: project.snapshot("floating_ip")[address]["port_id"], "CAPO to attach the address")
    elm.api.delete(elm.cluster)
    refused = ("DELETE", f"/v2.0/floatingips/{address}", 403)
    wait_until(lambda: [(r.method, r.path, r.status) for r in project.writes()].count(refused) > 2, "CAPO to hang")
    assert len(elm.objects) == 5

    run = playbook("delete_cluster.yml", env=project.env, **elm.options)

    assert run.rc == 0 and run.outcome(address) == "released"
    assert elm.objects == []
    assert list(project.snapshot()) == [address]


def test_a_running_cluster_goes_with_its_services_and_its_retained_addresses_stay(
    elm, project, build, workload, tmp_path
):
    elm.log_in(project)
    elm.create(**LOAD_BALANCER, tags=["team-a"], bastion={"enabled": True, "spec": MACHINE})
    elm.add_machine("elm-cp-0", control_plane=True)
    worker = elm.add_machine("elm-md-0-0", rootVolume={"sizeGiB": 1}, trunk=True)["status"]
    wait_until(lambda: elm.infrastructure["status"].get("bastion", {}).get("floatingIP"), "the bastion's address")
    retained = list(project.snapshot("floating_ip"))
    for address in retained:
        build.tag("floatingips", address, "retain")
    node = workload.create("Node", None, "elm-md-0-0", spec={"providerID": f"openstack:///{worker['instanceID']}"})
    ready = {"addresses": worker["addresses"], "conditions": [{"type": "Ready", "status": "True"}]}
    workload.patch(node, {"status": ready}, "status")
    web = workload.create("Service", "default", "web", spec={"type": "LoadBalancer", "ports": [{"port": 80}]})

    with cloud_controller(workload, project, "elm", tmp_path):
        wait_until(lambda: workload.reread(web)["status"]["loadBalancer"], "the Service's load balancer")
        before = project.snapshot()
        report = tear_down(elm.options, workload_kubeconfig=workload.kubeconfig())

    assert report.complete and elm.objects == []
    assert sorted(project.snapshot()) == sorted(retained) and len(retained) == 2
    assert {outcome(report, id) for id in before} <= {"deleted", "retained", None}


def test_our_marks_survive_a_reconcile_that_a_tag_would_break(elm, project, build):
    elm.log_in(project)
    elm.create()
    group = elm.infrastructure["status"]["workerSecurityGroup"]["id"]
    with pytest.raises(Refusal, match="resets the tags"):
        set_marks(context(elm.options | {"id": group}))
    assert save(elm.options).changed
    assert set_marks(context(elm.options | {"mark": "cluster-protected"})).failure == ""
    marked = project.snapshot("security_group")

    def zones():
        return elm.infrastructure["status"]["failureDomains"]["nova"].get("controlPlane", False)

    # CAPO writes this part of the status only after it has been through the security groups.
    elm.api.patch(elm.infrastructure, {"spec": {"controlPlaneAvailabilityZones": ["other"]}})
    wait_until(lambda: not zones(), "a whole reconcile")
    assert project.snapshot("security_group") == marked and "cluster-owner" in marked[group]["description"]

    build.tag("security-groups", group, "retain")
    elm.api.patch(elm.infrastructure, {"spec": {"controlPlaneAvailabilityZones": ["nova"]}})
    wait_until(lambda: "Missing input for argument [Tags]" in str(elm.infrastructure["status"]), "CAPO to fail")


def test_capo_takes_a_namesakes_load_balancer_unless_our_run_refuses(elm, project, build):
    elm.log_in(project)
    elm.create(**LOAD_BALANCER, managedSecurityGroups=None)
    theirs = capo(build, "elm", elm.namespace, api_floating_ip=False, router=False, security_groups=False)

    with pytest.raises(Refusal, match=f"by name.*{theirs.api_load_balancer}"):
        tear_down(elm.options)

    elm.api.delete(elm.cluster)
    wait_until(lambda: theirs.api_load_balancer not in project.snapshot("load_balancer"), "CAPO to delete it")


def test_the_real_webhook_accepts_a_resource_set_with_a_new_selector(elm):
    options = {key: value for key, value in elm.options.items() if key != "openstack_cloud"}
    options |= {"management_namespace": elm.namespace, "name": "logs", "manifests": "kind: Pod"}
    add_addon(options, cluster_selector={"role": "old"})
    wait_until(
        lambda: elm.api.list("ClusterResourceSet", elm.namespace)[0]["metadata"].get("finalizers"), "its controller"
    )

    assert add_addon(options, cluster_selector={"role": "new"}).changed

    (resource_set,) = elm.api.list("ClusterResourceSet", elm.namespace)
    assert resource_set["spec"]["clusterSelector"] == {"matchLabels": {"role": "new"}}
    assert remove_addons(options).complete
    assert elm.api.list("ClusterResourceSet", elm.namespace) == elm.api.list("ConfigMap", elm.namespace) == []
