"""Runs a job template through ansible-runner, from a plain copy of the repository, as AWX does."""

from __future__ import annotations

import json
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from tests.lab.awx.api import Api
from tests.lab.awx.variables import variables_file
from tests.support.environment import BIN, ROOT, clean_environment

# A job's page shows this many characters of each event.
EVENT_LENGTH = 1024
NO_HOSTS = {"all": {"hosts": []}, "_meta": {"hostvars": {}}}


def copy_repository(target: Path) -> Path:
    """Links stay links. Of what is built, only Python's bytecode comes along, since compiling it again is slow."""
    ignored = shutil.ignore_patterns(".*", "build", "tests")
    return shutil.copytree(ROOT, target, symlinks=True, ignore=ignored)


@dataclass
class Job:
    rc: int
    # What the job's page shows, with all white space as single spaces.
    output: str
    artifacts: dict


class Jobs:
    def __init__(self, api: Api, folder: Path) -> None:
        self.api, self.folder = api, folder

    def answers(self, template: dict, given: Mapping[str, object]) -> dict:
        """A launch that sends "" for each text question that is left open, as a client of the API may."""
        blank = {each["variable"]: "" for each in self.api.questions(template) if each["type"].startswith("text")}
        return self.api.answers(template, {**blank, **given})

    def launch(self, name: str, env: Mapping[str, object], **given: object) -> Job:
        template = self.api.one("job_templates", name=name)
        return self.run(template, env, self.answers(template, given))

    def run(
        self, template: dict, env: Mapping[str, object], variables: Mapping[str, object], inventory: dict | None = None
    ) -> Job:
        private = Path(tempfile.mkdtemp(prefix="job-", dir=self.folder))
        copy_repository(private / "project")
        (private / "env").mkdir()
        own = json.loads(template["extra_vars"])
        about = {"awx_job_id": 41, "awx_job_template_name": template["name"], "awx_user_name": "requester"}
        (private / "env/extravars").write_text(variables_file({**own, **variables, **about}, own))
        (private / "env/cmdline").write_text("--check" if template["job_type"] == "check" else "")
        (private / "inventory").mkdir()
        (private / "inventory/hosts").write_text(f"#!/bin/sh\ncat <<'END'\n{json.dumps(inventory or NO_HOSTS)}\nEND\n")
        (private / "inventory/hosts").chmod(0o700)
        ran = subprocess.run(
            [BIN / "ansible-runner", "run", private, "--playbook", template["playbook"], "--ident", "job"],
            env=clean_environment(
                private / "home", {"ANSIBLE_COLLECTIONS_PATH": None, "AWX_PRIVATE_DATA_DIR": private, **env}
            ),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        print(ran.stdout, ran.stderr)
        events = [json.loads(path.read_text()) for path in (private / "artifacts/job/job_events").glob("*.json")]
        stats = [event["event_data"] for event in events if event.get("event") == "playbook_on_stats"]
        shown = [_as_shown(event) for event in sorted(events, key=lambda event: event["counter"])]
        return Job(
            ran.returncode, " ".join(" ".join(shown).split()), stats[0].get("artifact_data", {}) if stats else {}
        )

    def sync(self, source: dict, env: Mapping[str, object]) -> dict:
        """Lists an inventory source. AWX gives it its source_vars as environment variables, and no job variables."""
        private = Path(tempfile.mkdtemp(prefix="sync-", dir=self.folder))
        more = {**json.loads(source["source_vars"]), **env, "ANSIBLE_INVENTORY_UNPARSED_FAILED": "True"}
        argv = [BIN / "ansible-inventory", "--list", "--export", "-i", source["source_path"]]
        environment, project = clean_environment(private / "home", more), copy_repository(private / "project")
        return json.loads(subprocess.check_output(argv, env=environment, cwd=project, stdin=subprocess.DEVNULL))


def job_slice(inventory: dict, number: int, count: int) -> dict:
    """AWX deals the hosts out by name, and gives each slice an inventory with only its own."""
    every = inventory["_meta"]["hostvars"]
    own = {name: every[name] for name in sorted(every)[number::count]}
    groups = {
        name: {**group, "hosts": [host for host in group.get("hosts", ()) if host in own]}
        for name, group in inventory.items()
    }
    return {**groups, "_meta": {"hostvars": own}}


def _as_shown(event: dict) -> str:
    text = re.sub(r"\x1b\[[0-9;]*m", "", event.get("stdout", ""))
    is_cut = len(text) > EVENT_LENGTH and not event.get("event", "").startswith("playbook_on")
    return text[: EVENT_LENGTH - 1] + "\u2026" if is_cut else text
