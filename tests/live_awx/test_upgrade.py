from __future__ import annotations

import json

from tests.lab.awx.released import configure_as_released


def test_what_version_1_0_left_half_made_converges(site):
    whole, workflow = configure_as_released(site.playbook, site.login, **site.variables)
    assert "'max_clusters' value missing" in whole.text
    assert "could not be found at /api/v2/workflow_approval_templates/" in workflow.text

    assert site.configure().rc == 0
    again = site.configure()

    assert (again.rc, again.changed) == (0, 0)
    nodes = {node["identifier"]: node for node in site.root.all(site.template("delete")["related"]["workflow_nodes"])}
    assert [nodes[name]["success_nodes"] for name in ("preview", "approve", "delete")] == [
        [nodes["approve"]["id"]],
        [nodes["delete"]["id"]],
        [],
    ]
    assert not site.template("create")["ask_variables_on_launch"]
    assert "name_pattern" not in json.dumps(site.root.get(site.template("reap")["related"]["survey_spec"]))
    assert site.administrator.try_launch(site.template("reap"), reap="true").status_code == 400
