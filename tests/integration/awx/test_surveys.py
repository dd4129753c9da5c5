"""How the administrator's settings shape the surveys. No API is needed for that."""

from __future__ import annotations

import json

import pytest

from tests.support.environment import ROOT


def test_a_survey_offers_only_what_the_administrator_allows(playbook, tmp_path):
    cases = {
        "nothing": ("awx_reap_questions", False, {}),
        "all": ("awx_reap_questions", True, {"delete_volumes": "yes", "max_clusters": "50"}),
        "fixed": (
            "awx_delete_questions",
            False,
            {"delete_volumes": False, "cluster_namespace": "ci", "claim_ids": "a"},
        ),
    }
    writes = [
        {
            "copy": {"content": "{{ awx_survey | to_json }}", "dest": tmp_path / name},
            "vars": {"awx_asked": f"{{{{ {asked} }}}}", "awx_reap": reap, "awx_extra_vars": settings},
        }
        for name, (asked, reap, settings) in cases.items()
    ]

    assert playbook.tasks([{"include_vars": {"dir": ROOT / "roles/awx/vars/main"}}, *writes]).rc == 0

    nothing, everything, fixed = (
        {each["variable"]: each for each in json.loads((tmp_path / name).read_text())["spec"]} for name in cases
    )
    assert nothing["reap"]["choices"] == nothing["delete_volumes"]["choices"] == ["false"]
    assert (nothing["max_clusters"]["max"], everything["max_clusters"]["max"]) == (10, 50)
    assert everything["reap"]["choices"] == everything["delete_volumes"]["choices"] == ["false", "true"]
    assert (everything["reap"]["default"], everything["delete_volumes"]["default"]) == ("false", "true")
    assert (fixed["delete_volumes"]["choices"], fixed["cluster_namespace"]["choices"]) == (["false"], ["ci"])
    assert "claim_ids" not in fixed


@pytest.mark.long
def test_a_limit_that_is_no_number_is_refused_before_awx_is_called(playbook):
    run = playbook("configure_awx.yml", awx_scm_url="url", awx_image="image", awx_extra_vars={"max_clusters": "two"})

    assert run.rc != 0 and "max_clusters in awx_extra_vars is" in run.text and "Give a whole number" in run.text
