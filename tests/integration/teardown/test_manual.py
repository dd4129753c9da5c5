"""Runs the commands of the README and of docs/teardown.md as they stand."""

import json
import re
import shlex
import subprocess

import pexpect
import pytest

from tests.integration.teardown.runs import small
from tests.support.doc_examples import installed_in
from tests.support.environment import ROOT, clean_environment

pytestmark = pytest.mark.fast_tier

PAGES = [(ROOT / name).read_text() for name in ("README.md", "docs/teardown.md")]
COMMANDS = [line for page in PAGES for line in re.findall(r"^ansible(?:-playbook)? .*mycloud.*", page, re.MULTILINE)]


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.rpartition("mycloud")[2].strip(' "'))
def test_an_example_does_what_its_page_says(project, build, tmp_path, command):
    prod = small(build, control_planes=0, api_floating_ip=True)
    (tmp_path / "clouds.yaml").write_text(json.dumps({"clouds": {"mycloud": project.cloud_entry}}))
    (tmp_path / "drain.yml").write_text(re.search(r"```yaml\n(# drain.yml.*?)```", PAGES[1], re.DOTALL)[1])
    environment = clean_environment(tmp_path / "home", installed_in(tmp_path))
    argv = shlex.split(command.replace("203.0.113.70", build.address(prod.api_floating_ip)), comments=True)

    if "teardown_confirm=true" in argv:
        with pexpect.spawn(argv[0], argv[1:], 240, cwd=tmp_path, env=environment) as child:
            child.expect("type the cluster's name")
            child.delaybeforesend = 0.5  # Ansible discards what is typed before it starts to read
            child.sendline("prod")
            child.expect(pexpect.EOF)
        assert child.exitstatus == 0
    else:
        subprocess.run(argv, cwd=tmp_path, env=environment, stdin=subprocess.DEVNULL, check=True)

    if "--check" in argv:
        expected = prod.ids
    elif "floating_ip_release" in command:
        expected = prod.ids - {prod.api_floating_ip}
    else:
        expected = {prod.api_floating_ip} if re.search("retain_ids|disassociate", command) else set()
    assert project.snapshot("network", "subnet", "port", "floating_ip").keys() == expected
    assert all((tmp_path / name).exists() for name in re.findall(r"report_path=(\S+)", command))
