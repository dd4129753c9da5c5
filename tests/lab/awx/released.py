"""Runs the configure_awx.yml of version 1.0.0, from the files that tests/released holds."""

from __future__ import annotations

from collections.abc import Mapping

from tests.lab.awx import collection
from tests.released import saved
from tests.support.playbooks import Playbooks, Run


def configure_as_released(playbook: Playbooks, login: Mapping[str, str], **variables: object) -> tuple[Run, Run]:
    """The whole playbook, and then its workflow tasks alone, since the playbook stops before them."""
    home = playbook.folder / "released"
    root = home / "ansible_collections/clusterops/teardown"
    for name, text in saved("1.0.0", "awx_setup.json").items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    env = {**login, "ANSIBLE_COLLECTIONS_PATH": f"{home}:{collection.install()}"}
    workflow = {"include_role": {"name": "clusterops.teardown.awx", "tasks_from": "workflow"}}
    return (
        playbook(root / "playbooks/configure_awx.yml", env=env, **variables),
        playbook.tasks([workflow], env=env, **variables),
    )
