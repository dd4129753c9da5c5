"""Runs a job template through ansible-runner, from a plain copy of the repository, as AWX does."""

from __future__ import annotations

import json
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from tests.lab.awx.api import Api
from tests.support.environment import BIN, ROOT, clean_environment


def copy_repository(target: Path) -> Path:
    """Links stay links, and nothing that is built comes along."""
    ignored = shutil.ignore_patterns(".*", "__pycache__", "build", "tests")
    return shutil.copytree(ROOT, target, symlinks=True, ignore=ignored)


@dataclass
class Job:
    rc: int
    output: str
    artifacts: dict


class Jobs:
    def __init__(self, api: Api, folder: Path) -> None:
        self.api, self.folder = api, folder

    def answers(self, template: dict, given: Mapping[str, object]) -> dict:
        """What the survey makes of a launch: its defaults, "" for a question left open, and nothing else."""
        questions = self.api.surveys[template["id"]].get("spec", ()) if template["survey_enabled"] else ()
        return {each["variable"]: given.get(each["variable"], each.get("default", "")) for each in questions}

    def launch(self, name: str, env: Mapping[str, object], **given: object) -> Job:
        template = self.api.one("job_templates", name=name)
        return self.run(template, env, self.answers(template, given))

    def run(self, template: dict, env: Mapping[str, object], variables: Mapping[str, object]) -> Job:
        private = Path(tempfile.mkdtemp(prefix="job-", dir=self.folder))
        copy_repository(private / "project")
        (private / "env").mkdir()
        (private / "env/extravars").write_text(json.dumps({**json.loads(template["extra_vars"]), **variables}))
        (private / "env/cmdline").write_text("--check" if template["job_type"] == "check" else "")
        (private / "inventory").mkdir()
        (private / "inventory/hosts").write_text("")
        ran = subprocess.run(
            [BIN / "ansible-runner", "run", private, "--playbook", template["playbook"], "--ident", "job"],
            env=clean_environment(private / "home", {"ANSIBLE_COLLECTIONS_PATH": None, **env}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        print(ran.stdout, ran.stderr)
        events = [json.loads(path.read_text()) for path in (private / "artifacts/job/job_events").glob("*.json")]
        stats = [event["event_data"] for event in events if event.get("event") == "playbook_on_stats"]
        return Job(ran.returncode, " ".join(ran.stdout.split()), stats[0].get("artifact_data", {}) if stats else {})
