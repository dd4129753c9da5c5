"""The examples of a page under docs/, so that tests run what the page shows."""

from __future__ import annotations

import json
import os
import re
import shlex
import tempfile
from pathlib import Path

from tests.lab.openstack.project import Project
from tests.support.environment import ROOT
from tests.support.playbooks import Playbooks, Run


def block(page: str, holding: str) -> str:
    """The one fenced block that holds this text."""
    blocks = re.findall(r"^```\w*\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.DOTALL | re.MULTILINE)
    (found,) = [text for text in blocks if holding in text]
    return found


def installed_in(folder: Path) -> dict[str, str]:
    """An environment in which the examples find the collection's playbooks by name."""
    (folder / "ansible_collections/clusterops").mkdir(parents=True)
    (folder / "ansible_collections/clusterops/teardown").symlink_to(ROOT)
    return {"ANSIBLE_COLLECTIONS_PATH": str(folder)}


def production(project: Project, playbook: Playbooks) -> dict[str, str]:
    """An environment in which the examples' cloud is this project, and the collection is installed."""
    path = playbook.folder / "production.yaml"
    path.write_text(json.dumps({"clouds": {"production": project.cloud_entry}}))
    return {"OS_CLIENT_CONFIG_FILE": str(path), **installed_in(playbook.folder / "installed")}


def run_example(playbook: Playbooks, page: str, holding: str, env: dict | None = None, **options: object) -> Run:
    """Runs the page's `ansible-playbook PLAYBOOK ...` command that holds this text, on an installed collection."""
    (line,) = [line for line in block(page, holding).replace("\\\n", " ").splitlines() if holding in line]
    command, name, *args = shlex.split(line)
    assert command == "ansible-playbook", line
    given = dict(env or {})
    installed = installed_in(Path(tempfile.mkdtemp(dir=playbook.folder)))
    paths = [str(each["ANSIBLE_COLLECTIONS_PATH"]) for each in (installed, given) if "ANSIBLE_COLLECTIONS_PATH" in each]
    given["ANSIBLE_COLLECTIONS_PATH"] = os.pathsep.join(paths)
    return playbook(name, args=args, cwd=playbook.folder, report_path=None, env=given, **options)
