"""Variables arrive as AWX writes them, and are read as they were typed."""

from __future__ import annotations

import pytest

from tests.integration.fleet.product import ours
from tests.lab.awx.variables import variables_file

pytestmark = pytest.mark.fast_tier


@pytest.fixture
def delete(project, playbook, tmp_path):
    def run(answers, template=None, later=()):
        path = tmp_path / "extravars"
        path.write_text(variables_file({**(template or {}), **answers, "awx_job_id": 1}, template or {}))
        return playbook("delete_cluster.yml", env=project.env, args=["-e", f"@{path}", *later])

    return run


def test_a_cluster_named_007_is_deleted_and_the_one_named_7_stays(project, build, delete):
    ours(build, "007")
    kept = {ours(build, "7"), ours(build, "007", "no"), ours(build, "007", "keep-007"), ours(build, "007", "site")}
    answers = {"cluster_name": "007", "cluster_namespace": "", "retain_tags": "no", "delete_volumes": "false"}

    run = delete(answers, template={"site_retain_tags": ["site", "keep-{{ cluster_name }}"]})

    assert (run.rc, set(project.snapshot())) == (0, kept)


@pytest.mark.long
def test_a_later_extra_variable_still_wins(project, build, delete):
    kept, _ = ours(build, "no"), ours(build, "dev")

    assert delete({"cluster_name": "no"}, later=["-e", "cluster_name=dev"]).rc == 0
    assert set(project.snapshot()) == {kept}


@pytest.mark.long
def test_your_own_tasks_never_run_with_a_retyped_name(project, build, delete, tmp_path):
    kept = ours(build, "007")
    (tmp_path / "drain.yml").write_text("- debug: {msg: 'draining {{ cluster_name }}'}")

    run = delete({"cluster_name": "007"}, template={"before_delete_tasks": str(tmp_path / "drain.yml")})

    assert run.rc != 0 and "could act on another cluster" in run.text and "draining" not in run.text
    assert set(project.snapshot()) == {kept}
