"""Version 1.0.0 fails on the stand-in in the three ways in which it fails on AWX 24.6.1."""

from __future__ import annotations

import hashlib
import json

import pytest
from ansible.parsing.dataloader import DataLoader

from ansible_collections.clusterops.teardown.plugins.module_utils.operations.approval.document import read_plan
from tests.lab.awx import collection
from tests.lab.awx.api import Api
from tests.lab.awx.released import configure_as_released
from tests.lab.awx.variables import variables_file
from tests.released import saved
from tests.support.environment import ROOT

GIVEN = {"awx_scm_url": "https://git.example.org/teardown.git", "awx_image": "images.example.org/teardown:1"}


@pytest.fixture(scope="module")
def released(module_playbook):
    with Api().serving() as api:
        api.add("organizations", name="Default")
        yield api, *configure_as_released(module_playbook, api.login, **GIVEN)


def test_its_schedule_is_refused_for_lack_of_required_answers(released):
    api, whole, _ = released

    assert whole.rc != 0 and "Unable to create schedule" in whole.text
    assert "'max_clusters' value missing" in whole.text and "'delete_volumes' value missing" in whole.text
    assert api.find("schedules") == []


def test_its_approval_node_cannot_be_linked(released):
    *_, workflow = released

    assert workflow.rc != 0 and "could not be found at /api/v2/workflow_approval_templates/" in workflow.text


def test_its_plan_arrives_with_another_checksum_and_is_read_all_the_same():
    def checksum(plan):
        """Version 1.0.0 called a plan damaged unless this matched. It had restored the two times first."""
        body = {**plan, "created_at": written["created_at"], "expires_at": written["expires_at"]}
        del body["checksum"]
        return "sha256:" + hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()

    written = saved("1.0.0", "plan.json")

    arrived = DataLoader().load(variables_file({"approved_plan": written}, {}))["approved_plan"]

    assert checksum(written) == written["checksum"] != checksum(arrived)
    assert read_plan(arrived) == read_plan(written)
    assert read_plan(arrived).checksum == written["checksum"]


@pytest.mark.long
def test_what_it_left_half_made_converges(released, playbook):
    api, *_ = released
    env = {**api.login, "ANSIBLE_COLLECTIONS_PATH": f"{ROOT}/playbooks/collections:{collection.install()}"}

    first, second = (playbook("configure_awx.yml", env=env, **GIVEN) for _ in range(2))

    assert (first.rc, second.rc, second.changed) == (0, 0, 0)
    assert not api.one("job_templates", name="Clusters: create")["ask_variables_on_launch"]
    workflow = api.one("workflow_job_templates", name="Clusters: delete")
    approve = api.one("workflow_job_template_nodes", identifier="approve", workflow_job_template=workflow["id"])
    assert [node["identifier"] for node in api.linked(approve, "success_nodes")] == ["delete"]
