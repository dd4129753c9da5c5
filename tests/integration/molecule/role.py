"""A role's Git repository with the files of docs/molecule.md, and the commands that its owner runs there."""

from __future__ import annotations

import json
import re
import shlex
import subprocess
from pathlib import Path

import yaml

from tests.integration.create.clusters import LEAST
from tests.support import processes
from tests.support.environment import BIN, ROOT, clean_environment
from tests.support.playbooks import Run

PAGE = (ROOT / "docs/molecule.md").read_text()
FILES = dict(re.findall(r"^```yaml\n# (\S+)\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL))
CI_JOBS = yaml.safe_load(FILES[".gitlab-ci.yml"])
COLLECTION_URL = "https://example.org/clusterops/teardown.git"
TASKS = [
    {"ansible.builtin.raw": "configure {{ inventory_hostname }} {{ group_names | join(',') }}", "changed_when": False}
]
ROLE = {"ansible.builtin.include_role": {"name": "{{ lookup('env', 'MOLECULE_PROJECT_DIRECTORY') }}"}}
CONVERGE = [{"hosts": "all", "gather_facts": False, "tasks": [ROLE]}]


def git(folder: Path, *arguments: str) -> str:
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.test"]
    return subprocess.check_output(["git", *identity, *arguments], cwd=folder, text=True)


def commit_all(folder: Path) -> None:
    for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "test"]):
        git(folder, *command)


class Role:
    """`machine` is a folder that holds the checkout and the user's home."""

    def __init__(self, machine: Path, cloud: dict, collection_url: str = "", **env: object) -> None:
        self.machine, self.path, self.home = machine, machine / "my roles/nginx", machine / "home"
        names = {"ubuntu-24.04": LEAST["image"], "m1.large": LEAST["flavor"], COLLECTION_URL: collection_url}
        for name, text in FILES.items():
            if collection_url or not name.endswith("collections.yml"):
                self.write(name, re.sub("|".join(map(re.escape, names)), lambda found: names[found[0]], text))
        self.write("tasks/main.yml", json.dumps(TASKS))
        self.write("molecule/default/converge.yml", json.dumps(CONVERGE))
        commit_all(self.path)
        (machine / "clouds.yaml").write_text(json.dumps({"clouds": {"ci": cloud}}))
        own = {"OS_CLIENT_CONFIG_FILE": machine / "clouds.yaml", "ANSIBLE_COLLECTIONS_PATH": None}
        self.env = clean_environment(self.home, {**own, **env})

    def write(self, name: str, text: str) -> None:
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(text)

    def configure(self, variables: dict | None = None, **settings: object) -> None:
        config = yaml.safe_load((self.path / "molecule/default/molecule.yml").read_text())
        config["provisioner"]["inventory"]["host_vars"]["localhost"] |= variables or {}
        self.write("molecule/default/molecule.yml", json.dumps({**config, **settings}))

    def start(self, line: str, **env: str) -> Run:
        command, *arguments = shlex.split(line)
        log = self.machine / f"{len(list(self.machine.glob('*.log')))}.log"
        return Run(processes.start([BIN / command, *arguments], log, {**self.env, **env}, self.path), log, None)

    def run(self, line: str, **env: str) -> Run:
        return self.start(line, **env).wait()

    def private_keys(self) -> list[Path]:
        files = (path for path in self.machine.rglob("*") if path.is_file() and "collections" not in path.parts)
        return [path for path in files if path.read_bytes().startswith(b"-----BEGIN OPENSSH PRIVATE KEY")]
