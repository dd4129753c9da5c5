from __future__ import annotations

import json
from datetime import timedelta

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.core.marks import hashed_name
from tests.integration.fleet.product import capo, delete, ours, preview
from tests.lab.clusters.workloads import csi_volume, service
from tests.lab.vsphere.clusters import marked_vm
from tests.support.doc_examples import run_example

pytestmark = pytest.mark.fast_tier

OURS = ["cluster-owner=prod"]


def outcomes(report):
    return {entry.id: entry.outcome.value for entry in report.entries}


def test_a_volume_and_a_load_balancer_gained_after_approval_are_blocked(project, build):
    site = build.network("prod", tags=OURS, router=False, dhcp=False)
    old_volume = csi_volume(build, "prod")
    plan = preview(cluster_name="prod", delete_volumes=True)
    volume, balancer = csi_volume(build, "prod"), service(build, "prod", site.subnet, floating_ip=False)

    report = delete(cluster_name="prod", delete_volumes=True, approved_plan=plan)

    assert set(project.snapshot()) == {volume, *balancer.ids, *site.ids}
    assert (outcomes(report)[old_volume], report.complete) == ("deleted", False)
    for newcomer in (volume, balancer.load_balancer):
        (entry,) = [entry for entry in report.entries if entry.id == newcomer]
        assert (entry.outcome.value, entry.reason[:12]) == ("blocked", "not approved")


def test_a_plan_shrinks_and_a_second_run_passes(project, build):
    capo(build, "team", "prod")
    kept, gone = (build.floating_ip(tags=["cluster-owner=team:prod"]) for _ in range(2))
    plan = preview(cluster_name="prod")
    build.tag("floatingips", kept, "retain")
    project.rest.delete("neutron", f"/v2.0/floatingips/{gone}")

    assert delete(cluster_name="prod", approved_plan=plan).complete
    assert set(project.snapshot()) == {kept}

    project.rest.delete("neutron", f"/v2.0/floatingips/{kept}")
    again = delete(cluster_name="prod", approved_plan=plan)
    assert again.complete and not again.changed


def test_bolder_variables_do_not_widen_a_plan(project, build):
    ours(build, "prod")
    address, volume = build.floating_ip(tags=OURS), csi_volume(build, "prod")
    plan = preview(cluster_name="prod", floating_ip_mode="disassociate")

    report = delete(cluster_name="prod", approved_plan=plan, delete_volumes=True, floating_ip_mode="delete")

    assert set(project.snapshot()) == {address, volume}
    assert outcomes(report)[address] == outcomes(report)[volume] == "blocked"


def test_a_new_resource_under_an_approved_id_is_a_newcomer(project, build):
    ours(build, "prod")
    name = build.keypair(hashed_name(project.id, "prod", "key"))
    plan = preview(cluster_name="prod")
    assert name in [item["id"] for item in plan["delete"]]
    project.rest.delete("nova", f"/v2.1/os-keypairs/{name}")
    other_key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAICAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8g"
    project.rest.post("nova", "/v2.1/os-keypairs", {"keypair": {"name": name, "public_key": other_key}})

    assert outcomes(delete(cluster_name="prod", approved_plan=plan))[name] == "blocked"
    assert set(project.snapshot()) == {name}


def test_a_plan_that_is_stale_or_from_elsewhere_is_refused(project, build, proxy, new_project):
    capo(build, "a", "prod"), capo(build, "b", "prod"), ours(build, "dev")
    proxy.add_region("RegionTwo")
    here = {"cluster_name": "prod", "cluster_namespace": "a", "openstack_region_name": "RegionOne"}
    plan = preview(**here)
    other_project = {**proxy.cloud_entry, "auth": {**new_project().cloud_entry["auth"]}}
    other_project["auth"]["auth_url"] = proxy.cloud_entry["auth"]["auth_url"]
    cases = {
        "is stale": {"later": timedelta(hours=24, minutes=1)},
        "in the future": {"later": timedelta(hours=-1)},
        "for cluster a/prod, but this run is for b/prod": {"cluster_namespace": "b"},
        "for cluster a/prod, but this run is for dev": {"cluster_name": "dev", "cluster_namespace": ""},
        "openstack region 'RegionOne'": {"openstack_cloud": proxy.cloud_entry, "openstack_region_name": "RegionTwo"},
        "openstack endpoint": {"openstack_cloud": project.cloud_entry},
        f"openstack project '{project.id}'": {"openstack_cloud": other_project},
    }

    for message, change in cases.items():
        with pytest.raises(Refusal, match=message):
            delete(**{**here, **change}, approved_plan=plan)

    assert project.writes() == []
    assert delete(**here, approved_plan=plan, later=timedelta(hours=23)).changed


def test_previewing_an_approved_plan_does_not_renew_it(project, build):
    ours(build, "prod")
    plan = preview(cluster_name="prod", plan_lifetime="2h")

    again = preview(cluster_name="prod", approved_plan=plan, later=timedelta(hours=1))

    assert again == plan
    build.tag("networks", plan["delete"][0]["id"], "retain")
    less = preview(cluster_name="prod", approved_plan=plan, later=timedelta(hours=1))
    assert (less["expires_at"], less["delete"]) == (plan["expires_at"], [])


def test_the_manuals_preview_and_approved_run(project, build, playbook, tmp_path):
    ours(build, "prod")

    assert run_example(playbook, "awx.md", "plan_path=plan.json", env=project.env).rc == 0
    assert project.writes() == []
    assert json.loads((tmp_path / "plan.json").read_text())["expires_at"] in (tmp_path / "plan.html").read_text()
    assert project.password not in (tmp_path / "plan.json").read_text()

    assert run_example(playbook, "awx.md", "approved_plan=plan.json", env=project.env).rc == 0
    assert not project.snapshot()


def test_a_password_that_is_the_clusters_name_spoils_the_returned_plan_but_not_the_file(vcenter, playbook, tmp_path):
    name = vcenter.options["vcenter_password"]
    marked_vm(vcenter, "node", name)
    module, given = "clusterops.teardown.cluster_teardown", {**vcenter.options, "cluster_name": name}
    path = tmp_path / "plan.json"

    run = playbook.tasks(
        [
            {module: {**given, "plan_path": path}, "check_mode": True, "register": "preview"},
            {module: {**given, "approved_plan": "{{ preview.plan }}"}, "register": "masked", "ignore_errors": True},
            {"assert": {"that": "masked is failed and masked is not changed"}},
            {module: {**given, "approved_plan": path}},
        ]
    )

    assert run.rc == 0
    assert "Ansible masks the plan that it returns" in run.text
    assert "approved_plan was masked by no_log" in run.text
    assert json.loads(path.read_text())["cluster"]["name"] == name
    assert "node" not in vcenter.vms()
