"""Runs the commands of docs/tutorial.md in order, on the in-process OpenStack."""

import json
import re
import shlex
import subprocess

import pytest

from tests.support.doc_examples import installed_in
from tests.support.environment import ROOT, clean_environment


@pytest.mark.long  # test_manual.py runs the README's commands in `make test`
def test_the_tutorial_keeps_the_address_and_then_leaves_nothing(fast, tmp_path):
    page = (ROOT / "docs/tutorial.md").read_text().replace("\\\n", " ")
    page = page.replace("ubuntu-24.04", "lab-image").replace("m1.large", "small")
    *steps, unmark, delete_again = re.findall(r"^ansible.*", page, re.MULTILINE)
    (tmp_path / "clouds.yaml").write_text(json.dumps({"clouds": {"mycloud": fast.cloud_entry}}))
    environment = clean_environment(tmp_path / "home", installed_in(tmp_path / "installed"))

    def run(*commands):
        for command in commands:
            subprocess.run(shlex.split(command), cwd=tmp_path, env=environment, stdin=subprocess.DEVNULL, check=True)

    run(*steps)
    assert [resource["kind"] for resource in fast.snapshot().values()] == ["floating_ip"]
    assert all((tmp_path / name).exists() for name in ("preview.html", "tutorial-inventory.yml", "tutorial-ssh-key"))

    run(unmark, delete_again)
    assert fast.ids() == set()
