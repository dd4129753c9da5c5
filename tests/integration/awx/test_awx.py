"""The templates that configure_awx.yml makes, run through ansible-runner."""

from __future__ import annotations

import json

import jinja2
import yaml

from tests.lab.clusters.workloads import csi_volume
from tests.lab.vsphere.clusters import marked_vm
from tests.support.environment import ROOT

OURS = ["cluster-owner=prod"]


def openstack_credential(project, folder):
    """AWX's built-in type: one cloud named devstack, in a file with no suffix."""
    given = project.cloud_entry["auth"]
    auth = {name: given[name] for name in ("auth_url", "username", "password", "project_name")}
    auth |= {"project_domain_name": "Default", "domain_name": "Default"}
    path = folder / "tmpw1x2y3"
    path.write_text(yaml.safe_dump({"clouds": {"devstack": {"auth": auth, "verify": True}}}))
    return {"OS_CLIENT_CONFIG_FILE": path}


def workflow_steps(awx):
    node = awx.one("workflow_job_template_nodes", identifier="preview")
    while node:
        yield awx.objects[node["unified_job_template"]]
        assert not awx.linked(node, "failure_nodes") + awx.linked(node, "always_nodes")
        (node,) = awx.linked(node, "success_nodes") or [None]


def test_the_workflow_previews_then_asks_then_deletes(awx):
    preview, approval, delete = workflow_steps(awx)

    assert (preview["job_type"], approval["type"], delete["job_type"]) == ("check", "workflow_approval_template", "run")
    assert int(approval["timeout"]) == 24 * 3600
    assert json.loads(preview["extra_vars"]) == {"plan_lifetime": "25h"}


def test_a_variable_for_the_reaper_does_not_reach_the_delete_that_would_refuse_it(awx):
    reap, delete = (awx.one("job_templates", name=f"Clusters: {name}") for name in ("reap", "delete an approved plan"))

    assert json.loads(reap["extra_vars"]) == {"name_pattern": "ci-*"}
    assert json.loads(delete["extra_vars"]) == {"require_approved_plan": True}


def test_every_template_has_its_playbook_its_credential_and_a_survey_that_awx_accepts(awx):
    templates = awx.find("job_templates")

    assert len(templates) == 7
    for template in templates:
        assert "\n  hosts:" in (ROOT / template["playbook"]).read_text()
        assert [each["name"] for each in awx.linked(template, "credentials")] == ["production"]
    for template in awx.find("unified_job_templates", survey_enabled=True):
        questions = awx.surveys[template["id"]]["spec"]
        variables = [question["variable"] for question in questions]
        assert len(set(variables)) == len(variables) > 0
        assert "approved_plan" not in variables
        assert "delete_volumes" not in variables or {"retain_ids", "retain_tags"} <= set(variables)
        for question in questions:
            assert question["question_name"] and isinstance(question["required"], bool)
            assert isinstance(question.get("default", ""), int if question["type"] == "integer" else str)


def test_a_previews_artifacts_feed_a_job_that_deletes_just_that_plan(awx, jobs, project, build, tmp_path):
    planned = build.network("prod", tags=OURS, router=False, dhcp=False)
    hostile = build.port(planned.network, "{{ 1 / 0 }}", tags=OURS)
    data, kept = csi_volume(build, "prod"), build.floating_ip(tags=OURS)
    env = openstack_credential(project, tmp_path)
    preview, _, delete = workflow_steps(awx)
    workflow = awx.one("workflow_job_templates", name="Clusters: delete")
    answers = jobs.answers(workflow, {"cluster_name": "prod", "retain_ids": f"{build.address(kept)}\r\n"})

    first = jobs.run(preview, env, answers)
    assert (first.rc, project.writes()) == (0, [])
    assert {item["id"] for item in first.artifacts["approved_plan"]["delete"]} == {*planned.ids, hostile}
    assert project.password not in json.dumps(first.artifacts)

    newcomer = build.floating_ip(tags=OURS)
    second = jobs.run(delete, env, {**first.artifacts, **answers})

    assert set(project.snapshot()) == {data, kept, newcomer}
    assert second.rc != 0
    assert newcomer in second.output.partition("The approved plan does not list")[2]


def test_the_delete_template_refuses_to_run_without_a_plan(awx, jobs, project, build, tmp_path):
    network = build.network("prod", tags=OURS, router=False, dhcp=False)
    template = awx.one("job_templates", name="Clusters: delete an approved plan")

    job = jobs.run(template, openstack_credential(project, tmp_path), {"cluster_name": "prod"})

    assert job.rc != 0
    assert "require_approved_plan is true, and there is no approved_plan" in job.output
    assert set(project.snapshot()) == set(network.ids)


def test_the_schedule_previews_and_the_survey_reaps(awx, jobs, project, build, tmp_path):
    network = build.network("old", tags=["cluster-owner=old", "cluster-expires=2020-01-01"], router=False, dhcp=False)
    env = openstack_credential(project, tmp_path)
    schedule = awx.one("schedules")
    name = awx.objects[schedule["unified_job_template"]]["name"]

    scheduled = jobs.launch(name, env, **schedule["extra_data"])
    assert (scheduled.rc, set(project.snapshot())) == (0, set(network.ids))
    assert "old due expired" in scheduled.output

    assert jobs.launch(name, env, reap="true").rc == 0
    assert not project.snapshot()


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
    job = jobs.run(template, env, {**jobs.answers(template, {}), "dns_endpoint": google.server.url})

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
