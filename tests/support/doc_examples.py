"""The examples of a page under docs/, so that tests run what the page shows."""

from __future__ import annotations

import re
import shlex

from tests.support.environment import ROOT
from tests.support.playbooks import Playbooks, Run


def block(page: str, holding: str) -> str:
    """The one fenced block that holds this text."""
    blocks = re.findall(r"^```\w*\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.DOTALL | re.MULTILINE)
    (found,) = [text for text in blocks if holding in text]
    return found


def run_example(playbook: Playbooks, page: str, holding: str, **options: object) -> Run:
    """Runs the page's `ansible-playbook PLAYBOOK ...` command that holds this text, in the runner's own folder."""
    (line,) = [line for line in block(page, holding).replace("\\\n", " ").splitlines() if holding in line]
    command, name, *args = shlex.split(line)
    assert command == "ansible-playbook", line
    path = ROOT / name if name.startswith("playbooks/") else name
    return playbook(path, args=args, cwd=playbook.folder, report_path=None, **options)
