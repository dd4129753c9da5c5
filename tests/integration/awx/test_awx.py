"""The templates that configure_awx.yml makes, run through ansible-runner."""

from __future__ import annotations

import json

import jinja2
import pytest
import yaml

from tests.integration.fleet.product import EXPIRED, network, ours
from tests.lab.awx.jobs import job_slice
from tests.lab.awx.surveys import Refused
from tests.lab.clusters.workloads import csi_volume
from tests.lab.vsphere.clusters import marked_vm
from tests.support.environment import ROOT

pytestmark = pytest.mark.fast_tier
OURS = ["cluster-owner=prod"]


def openstack_credential(project, folder):
    """AWX's built-in type: one cloud named devstack, in a file with no suffix."""
    given = project.cloud_entry["auth"]
    auth = {name: given[name] for name in ("auth_url", "username", "password", "project_name")}
    auth |= {"project_domain_name": "Default", "domain_name": "Default"}
    path = folder / "tmpw1x2y3"
    path.write_text(yaml.safe_dump({"clouds": {"devstack": {"auth": auth, "verify": True}}}))
    return {"OS_CLIENT_CONFIG_FILE": path}


def workflow_steps(awx, name="delete"):
    workflow = awx.one("workflow_job_templates", name=f"Clusters: {name}")
    node = awx.one("workflow_job_template_nodes", identifier="preview", workflow_job_template=workflow["id"])
    while node:
        yield awx.objects[node["unified_job_template"]]
        assert not awx.linked(node, "failure_nodes") + awx.linked(node, "always_nodes")
        (node,) = awx.linked(node, "success_nodes") or [None]


@pytest.mark.parametrize("name", ["delete", "purge"])
def test_each_workflow_previews_then_asks_then_deletes(awx, name):
    preview, approval, delete = workflow_steps(awx, name)

    assert preview["playbook"] == delete["playbook"] == f"playbooks/{name}_cluster.yml"
    assert json.loads(delete["extra_vars"])["require_approved_plan"] is True
    assert (preview["job_type"], approval["type"], delete["job_type"]) == ("check", "workflow_approval_template", "run")
    assert int(approval["timeout"]) == 24 * 3600
    assert json.loads(preview["extra_vars"])["plan_lifetime"] == "25h"


def test_a_variable_for_the_reaper_does_not_reach_the_delete_that_would_refuse_it(awx):
    reap, delete = (awx.one("job_templates", name=f"Clusters: {name}") for name in ("reap", "delete an approved plan"))

    assert json.loads(reap["extra_vars"])["name_pattern"] == "ci-*"
    assert not {"name_pattern", "older_than", "max_clusters"} & json.loads(delete["extra_vars"]).keys()


def test_every_template_has_its_playbook_its_credential_a_timeout_and_tls_checks(awx):
    templates = awx.find("job_templates")

    assert len(templates) == 9
    for template in templates:
        variables = json.loads(template["extra_vars"])
        assert "\n  hosts:" in (ROOT / template["playbook"]).read_text()
        assert [each["name"] for each in awx.linked(template, "credentials")] == ["production"]
        assert template["timeout"] == 3600 and not template["ask_variables_on_launch"]
        assert variables["vcenter_validate_certs"] is variables["management_validate_certs"] is True
    for template in awx.find("unified_job_templates", survey_enabled=True):
        variables = [question["variable"] for question in awx.questions(template)]
        assert "approved_plan" not in variables
        assert "delete_volumes" not in variables or {"retain_ids", "retain_tags"} <= set(variables)
    assert awx.one("execution_environments")["credential"] == awx.one("credentials", name="registry")["id"]


def test_each_team_has_the_least_rights_that_work(awx):
    rights = {team["name"].removeprefix("Clusters: "): set() for team in awx.find("teams")}
    for role in awx.find("roles"):
        for team in awx.linked(role, "teams"):
            target = awx.objects[role["on"]]["name"].removeprefix("Clusters: ")
            rights[team["name"].removeprefix("Clusters: ")].add(f"{role['name']} {target}")

    reading = {"read preview a delete", "read delete an approved plan"}
    reading |= {"read preview a purge", "read purge an approved plan"}
    requesting = {*reading, "execute create", "execute find", "execute delete", "execute purge"}
    running = {"execute check credentials", "admin reap", "admin reap in slices", "update Clusters"}
    assert rights == {
        "requesters": requesting,
        "approvers": {*reading, "approval delete", "approval purge"},
        "administrators": requesting | running,
    }
    members = awx.one("roles", name="member", on=awx.one("teams", name="Clusters: approvers")["id"])
    assert [user["username"] for user in awx.linked(members, "users")] == ["approver"]


@pytest.mark.parametrize(("name", "event"), [("delete", "approvals"), ("reap", "error"), ("reap in slices", "error")])
def test_a_waiting_approval_and_a_failed_reap_notify(awx, name, event):
    template = awx.one("unified_job_templates", name=f"Clusters: {name}")

    assert [each["name"] for each in awx.linked(template, f"notification_templates_{event}")] == ["chat"]


def test_a_launch_of_create_replaces_no_setting_and_may_remove_nothing(awx):
    create = awx.one("job_templates", name="Clusters: create")
    given = {"cluster_name": "prod", "node_count": 0, "flavor": "huge", "allow_removal": True, "node_groups": []}

    assert awx.answers(create, given) == {"cluster_name": "prod", "node_count": 0}
    assert json.loads(create["extra_vars"])["allow_removal"] is False


@pytest.mark.parametrize("name", ["reap", "reap in slices"])
def test_a_launch_cannot_widen_the_reaper(awx, name):
    reap = awx.one("job_templates", name=f"Clusters: {name}")

    answers = awx.answers(reap, {"name_pattern": "pay", "older_than": "1m", "site_retain_tags": []})

    assert answers == {"reap": "false", "max_clusters": 2, "delete_volumes": "false"}
    for widening in ({"max_clusters": 3}, {"delete_volumes": "true"}):
        with pytest.raises(Refused, match="400"):
            awx.answers(reap, widening)


def test_a_preview_shows_its_whole_plan_and_feeds_a_job_that_deletes_just_that_plan(
    awx, jobs, project, build, tmp_path
):
    planned = build.network("prod", tags=OURS, router=False, dhcp=False)
    hostile = build.port(planned.network, "{{ 1 / 0 }}", tags=OURS)
    long_names = [f"network-{number}-{'x' * 80}" for number in range(15)]
    more = [network(build, name, *OURS) for name in long_names]
    data, kept = csi_volume(build, "prod"), build.floating_ip(tags=OURS)
    env = openstack_credential(project, tmp_path)
    preview, _, delete = workflow_steps(awx)
    workflow = awx.one("workflow_job_templates", name="Clusters: delete")
    answers = jobs.answers(workflow, {"cluster_name": "prod", "retain_ids": f"{build.address(kept)}\r\n"})

    first = jobs.run(preview, env, answers)
    assert (first.rc, project.writes()) == (0, [])
    assert {item["id"] for item in first.artifacts["approved_plan"]["delete"]} == {*planned.ids, hostile, *more}
    assert [name for name in long_names if name not in first.output] == []
    assert "devstack" not in first.output  # AWX's name for every cloud
    assert project.password not in json.dumps(first.artifacts)

    newcomer = build.floating_ip(tags=OURS)
    second = jobs.run(delete, env, {**first.artifacts, **answers})

    assert set(project.snapshot()) == {data, kept, newcomer}
    assert second.rc != 0
    (report,) = second.artifacts["teardown_reports"].values()
    assert report["run"]["plan_checksum"] == first.artifacts["approved_plan"]["checksum"]
    assert report["run"]["awx"]["launched_by"] == "requester"
    assert newcomer in second.output.partition("The approved plan does not list")[2]


def test_the_purge_workflow_deletes_just_the_addresses_that_its_preview_showed(awx, jobs, project, build, tmp_path):
    planned = build.floating_ip(tags=["cluster-released=prod"])
    kept = build.floating_ip(tags=["cluster-released=prod", "site-keep"])
    env = openstack_credential(project, tmp_path)
    preview, _, purge = workflow_steps(awx, "purge")
    answers = jobs.answers(awx.one("workflow_job_templates", name="Clusters: purge"), {"cluster_name": "prod"})

    first = jobs.run(preview, env, answers)
    assert (first.rc, project.writes()) == (0, [])
    assert [item["id"] for item in first.artifacts["approved_plan"]["delete"]] == [planned]

    late = build.floating_ip(tags=["cluster-released=prod"])
    second = jobs.run(purge, env, {**first.artifacts, **answers})

    assert set(project.snapshot()) == {kept, late}
    assert late in second.output.partition("The approved plan does not list")[2]


@pytest.mark.long
def test_an_approved_plan_refuses_a_wider_scope_and_other_owner_tags(awx, jobs, project, build, tmp_path):
    made = {network(build, name, f"app={name}") for name in ("shop", "blog")}
    env = openstack_credential(project, tmp_path)
    preview, _, delete = workflow_steps(awx)
    given = {"cluster_name": "web", "owner_tags": "app=shop", "teardown_scope": "workloads"}
    answers = jobs.answers(awx.one("workflow_job_templates", name="Clusters: delete"), given)
    approved = jobs.run(preview, env, answers).artifacts

    wider = jobs.run(delete, env, {**approved, **answers, "teardown_scope": "all"})
    others = jobs.run(delete, env, {**approved, **answers, "owner_tags": "app=blog"})

    assert "is for teardown_scope workloads, but this run is for all" in wider.output
    assert "is for owner_tags app=shop, but this run is for owner_tags app=blog" in others.output
    assert set(project.snapshot()) == made


def test_the_delete_template_refuses_to_run_without_a_plan(awx, jobs, project, build, tmp_path):
    kept = ours(build, "prod")
    template = awx.one("job_templates", name="Clusters: delete an approved plan")

    job = jobs.run(template, openstack_credential(project, tmp_path), {"cluster_name": "prod"})

    assert job.rc != 0
    assert "require_approved_plan is true, and there is no approved_plan" in job.output
    assert set(project.snapshot()) == {kept}


def test_a_launch_previews_and_the_schedule_reaps_with_the_sites_tags_and_the_typed_ones(
    awx, jobs, project, build, tmp_path
):
    due = ours(build, "old", EXPIRED)
    kept = {ours(build, "old", EXPIRED, "site-keep"), ours(build, "old", EXPIRED, "mine")}
    env = openstack_credential(project, tmp_path)
    schedule = awx.one("schedules")
    name = awx.objects[schedule["unified_job_template"]]["name"]

    launched = jobs.launch(name, env)
    assert (launched.rc, set(project.snapshot())) == (0, {due, *kept})
    assert "old due expired" in launched.output

    assert jobs.launch(name, env, **schedule["extra_data"], retain_tags="mine").rc == 0
    assert set(project.snapshot()) == kept


def test_the_inventory_gets_the_settings_and_max_clusters_counts_all_slices(awx, jobs, project, build, tmp_path):
    made = {ours(build, name, EXPIRED) for name in "abcd"}
    env = openstack_credential(project, tmp_path)
    template = awx.one("job_templates", name="Clusters: reap in slices")
    inventory = jobs.sync(awx.one("inventory_sources"), env)
    answers = {**jobs.answers(template, {"reap": "true"}), "awx_workflow_job_id": 40}

    job = jobs.run(template, env, answers, job_slice(inventory, 0, 2))

    assert inventory["_meta"]["hostvars"]["a"]["openstack_api_timeout"] == 123
    assert job.rc != 0 and "4 clusters are due, and max_clusters is 2" in job.output
    assert set(project.snapshot()) == made


def test_the_built_in_credentials_need_no_variables(awx, jobs, project, build, vcenter, google, management, tmp_path):
    build.network("on-openstack", tags=["cluster-owner=on-openstack"], router=False, dhcp=False)
    marked_vm(vcenter, "node", "on-vsphere")
    google.project.add_zone("zone", "example.test.", labels={"cluster-owner": "on-google"})
    management.cluster(management.new_namespace(), "on-kubernetes")
    key = {name: google.account.key_file()[name] for name in ("type", "private_key", "client_email", "token_uri")}
    (tmp_path / "key").write_text(json.dumps({**key, "project_id": google.project.name}))
    env = {
        **openstack_credential(project, tmp_path),
        "VMWARE_HOST": f"127.0.0.1:{vcenter.options['vcenter_port']}",
        "VMWARE_USER": vcenter.options["vcenter_username"],
        "VMWARE_PASSWORD": vcenter.options["vcenter_password"],
        "VMWARE_VALIDATE_CERTS": "False",
        "GCP_PROJECT": "",
        "GCP_AUTH_KIND": "serviceaccount",
        "GCP_SERVICE_ACCOUNT_FILE": tmp_path / "key",
        "K8S_AUTH_HOST": management.api.url,
        "K8S_AUTH_API_KEY": management.api.tokens["operator"],
        "K8S_AUTH_VERIFY_SSL": "True",
        "K8S_AUTH_SSL_CA_CERT": management.api.ca_file,
    }
    template = awx.one("job_templates", name="Clusters: find")

    # This variable sends Cloud DNS requests to the local stand-in instead of Google.
    given = {**jobs.answers(template, {}), "dns_endpoint": google.server.url}

    # AWX has turned off the check of vCenter's certificate, and the template turns it on again.
    checked = jobs.run(template, env, given)
    job = jobs.run(template, env, {**given, "vcenter_validate_certs": False})

    assert checked.rc != 0 and "certificate" in checked.output
    assert job.rc == 0
    assert [name for name in ("openstack", "vsphere", "google", "kubernetes") if f"on-{name}" not in job.output] == []


def test_the_kubeconfig_credential_type_reaches_the_management_cluster(awx, jobs, management, tmp_path):
    management.cluster(management.new_namespace(), "on-kubernetes")
    injectors = awx.one("credential_types", name="Management cluster kubeconfig")["injectors"]
    path = tmp_path / "tmpk1"
    with open(management.options["management_kubeconfig"]) as kubeconfig:
        path.write_text(jinja2.Template(injectors["file"]["template"]).render(content=kubeconfig.read()))
    env = {name: jinja2.Template(text).render(tower={"filename": path}) for name, text in injectors["env"].items()}

    job = jobs.launch("Clusters: find", env)

    assert job.rc == 0
    assert "/on-kubernetes" in job.output
