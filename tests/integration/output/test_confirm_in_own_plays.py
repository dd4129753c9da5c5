"""teardown_confirm under a play's own keywords, and together with an approved plan."""

import json

import pytest

from tests.integration.fleet.product import ours, preview
from tests.integration.output.test_playbooks import QUESTION, ending, terminal  # noqa: F401
from tests.integration.roles.test_roles import run_plays

ROLE = {"roles": ["clusterops.teardown.teardown"], "hosts": "jump"}
HOSTS = {"jump": {"cluster_name": "prod", "teardown_confirm": True}}


def test_ignore_errors_does_not_turn_a_refusal_into_a_confirmation(fast, playbook):
    ours(fast.build, "prod")

    run = run_plays(playbook, fast.project, HOSTS, {**ROLE, "ignore_errors": True})

    assert "no terminal" in run.text and fast.writes() == []


@pytest.mark.long
def test_a_play_that_turns_check_mode_off_does_not_delete_unasked(fast, playbook):
    ours(fast.build, "prod")

    run = run_plays(playbook, fast.project, HOSTS, {**ROLE, "check_mode": False}, check=True)

    assert run.rc != 0 and fast.writes() == []


@pytest.mark.long
def test_what_was_approved_but_shown_as_kept_stays(fast, terminal, tmp_path):  # noqa: F811
    network, image = ours(fast.build, "prod"), fast.build.image("disk", tags=["cluster-owner=prod"])
    (tmp_path / "plan.json").write_text(json.dumps(preview(cluster_name="prod")))
    fast.edit(image, tags=["cluster-owner=prod", "retain"])
    child = terminal("-e", "approved_plan=plan.json")

    child.expect(QUESTION)
    fast.edit(image, tags=["cluster-owner=prod"])
    child.sendline("prod")

    ending(child)
    assert image in fast.ids() and network not in fast.ids()
