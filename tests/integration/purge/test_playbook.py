"""purge_cluster.yml, and the commands that its report prints."""

import json

import pytest

from tests.integration.purge.product import purge, run_as_printed
from tests.lab.clusters import extras, workloads
from tests.lab.clusters.capo import capo


def test_after_a_delete_under_the_admin_only_policy_an_admins_purge_empties_the_project(
    project, new_project, build, playbook, tmp_path
):
    prod = capo(build, "prod", api_load_balancer=False, api_floating_ip=False, security_groups=False, bastion=True)
    volume = workloads.csi_volume(build, "kubernetes", attached_to=prod.cp_0)
    address, admin = build.address(prod.bastion_floating_ip), new_project(roles=["admin"])
    clouds = tmp_path / "clouds.yaml"
    clouds.write_text(json.dumps({"clouds": {"member": project.cloud_entry, "ADMIN_CLOUD": admin.cloud_entry}}))
    env = {"OS_CLIENT_CONFIG_FILE": clouds}
    project.forbid_floating_ip_delete()

    def run(name, **variables):
        return playbook(name, env=env, openstack_cloud="member", **variables)

    deleted = run("delete_cluster.yml", cluster_name="prod")
    assert (deleted.rc, set(project.snapshot())) == (0, {prod.bastion_floating_ip, volume})

    listed = run("find_clusters.yml")
    assert listed.rc == 0
    assert address in listed.output

    refused = run("purge_cluster.yml", cluster_name="prod", purge=True, delete_volumes=True)
    assert refused.rc != 0
    assert "The purge is INCOMPLETE" in refused.text
    assert set(project.snapshot()) == {prod.bastion_floating_ip}

    command = refused.output.partition("An admin must run the purge with `")[2].partition("`")[0]
    purged = run_as_printed(command, tmp_path, env)
    assert purged.returncode == 0
    assert "NOT CHECKED, because this login lacks a role: container, secret" in purged.stdout
    assert project.snapshot() == {}


@pytest.mark.parametrize(
    "arguments",
    [
        {"purge": "false"},
        pytest.param({"purge": True, "check": True}, marks=pytest.mark.long),
        pytest.param({"purge": ""}, marks=pytest.mark.long),
        pytest.param({}, marks=pytest.mark.long),
    ],
)
def test_the_playbook_only_previews_until_purge_is_true(fast, playbook, tmp_path, arguments):
    address = fast.build.floating_ip(tags=["cluster-released=prod", "cluster-released-by=default:prod"])
    page, plan = tmp_path / "page.html", tmp_path / "plan.json"
    fast.exchanges.clear()

    run = playbook(
        "purge_cluster.yml", env=fast.env, cluster_name="prod", report_path=page, plan_path=plan, **arguments
    )

    assert (run.rc, fast.writes()) == (0, [])
    assert "Preview: nothing was changed." in run.text
    assert "purge, preview" in page.read_text()
    assert purge(approved_plan=str(plan)).outcomes == {address: "deleted"}


@pytest.mark.long
@pytest.mark.parametrize(("variables", "says"), [({"pruge": True}, "Did you mean purge?"), ({"purge": "ture"}, "ture")])
def test_a_typo_is_refused_and_the_report_says_that_it_was_a_purge(fast, playbook, tmp_path, variables, says):
    address = fast.build.floating_ip(tags=["cluster-released=prod"])

    run = playbook("purge_cluster.yml", env=fast.env, cluster_name="prod", report_path=tmp_path / "r.json", **variables)

    assert run.rc != 0
    assert (run.report["operation"], says in run.report["refused"]) == ("purge", True)
    assert address in fast.ids()


def test_the_printed_commands_clear_keep_marks_whatever_the_names_hold(fast, tmp_path):
    before, owner = fast.ids(), {"cluster-owner": "prod"}
    fast.build.floating_ip(tags=["cluster-released=prod", "retain", "team=a"])
    fast.insert("volume", name="db", metadata={**owner, "retain-until": "2099-01-01"})
    container = extras.container(fast.build, "it's $(echo a), {{ 7 * 7 }}", {**owner, "keep": "true"})
    bystander = extras.container(fast.build, "49", {"keep": "true"})

    kept = purge(delete_volumes=True)
    assert (kept.complete, set(kept.outcomes.values()), len(kept.commands)) == (True, {"retained"}, 2)
    assert container in kept.outcomes
    for command in kept.commands:
        assert f"\n    {command}" in kept.text
        assert run_as_printed(command, tmp_path, fast.env).returncode == 0

    assert purge(delete_volumes=True).complete
    assert fast.ids() - before == {bystander}
