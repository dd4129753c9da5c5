"""Runs the real ansible-playbook and reads what it left."""

from __future__ import annotations

import json
import re
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.support import processes
from tests.support.environment import BIN, ROOT, clean_environment

# Playbooks that take `report_path`; each run of one gets a JSON report unless the test names another.
REPORTING = ("delete_cluster", "create_cluster", "reap_clusters")


@dataclass
class Run:
    process: subprocess.Popen
    log: Path
    report_path: Path | None

    def wait(self, timeout: float = 800) -> Run:
        try:
            self.process.wait(timeout)
        finally:
            processes.stop(self.process)
        print(self.output)  # pytest shows it when the test fails
        return self

    @property
    def rc(self) -> int | None:
        return self.process.poll()

    @property
    def output(self) -> str:
        """Standard output and standard error so far."""
        return self.log.read_text(errors="replace")

    @property
    def text(self) -> str:
        """The output with all white space as single spaces, since Ansible wraps warnings."""
        return " ".join(self.output.split())

    @property
    def changed(self) -> int:
        counts = re.findall(r"\bchanged=(\d+)", self.output.partition("PLAY RECAP")[2])
        assert counts, f"The run has no recap:\n{self.output}"
        return sum(map(int, counts))

    @property
    def report(self) -> dict:
        assert self.report_path and self.report_path.exists(), f"The run wrote no report:\n{self.output}"
        return json.loads(self.report_path.read_text())

    def entry(self, resource_id: str) -> dict | None:
        return next((entry for entry in self.report["resources"] if entry["id"] == resource_id), None)

    def outcome(self, resource_id: str) -> str | None:
        """None for a resource that the report does not mention."""
        return (self.entry(resource_id) or {}).get("outcome")


class Playbooks:
    """`playbook("delete_cluster.yml", cluster_name="prod", env=project.env)` runs one to its end.

    The name is a file in playbooks/, any other path, or a collection's playbook. Further keywords are extra variables.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.runs: list[Run] = []

    def __call__(self, name: str | Path, /, **options: Any) -> Run:
        return self.start(name, **options).wait()

    def start(
        self,
        name: str | Path,
        /,
        *,
        check: bool = False,
        diff: bool = False,
        verbosity: int = 0,
        env: Mapping[str, object] | None = None,
        args: Sequence[object] = (),
        cwd: Path | None = None,
        **variables: Any,
    ) -> Run:
        folder = Path(tempfile.mkdtemp(prefix="run-", dir=self.folder))
        if any(playbook in str(name) for playbook in REPORTING):
            variables.setdefault("report_path", folder / "report.json")
        variables = {key: value for key, value in variables.items() if value is not None}
        (folder / "variables.json").write_text(json.dumps(variables, default=str))
        shipped = ROOT / "playbooks" / name
        argv = [BIN / "ansible-playbook", shipped if shipped.exists() and not cwd else name]
        argv += ["-e", f"@{folder / 'variables.json'}", *["--check"] * check, *["--diff"] * diff, *["-v"] * verbosity]
        environment = clean_environment(self.folder / "home", env)
        process = processes.start([*argv, *args], folder / "output", environment, cwd or folder)
        report = variables.get("report_path")
        self.runs.append(Run(process, folder / "output", (cwd or folder) / report if report else None))
        return self.runs[-1]

    def tasks(self, tasks: list[dict], /, **options: Any) -> Run:
        """Run these tasks as one play on localhost."""
        path = Path(tempfile.mkdtemp(prefix="play-", dir=self.folder)) / "play.yml"
        path.write_text(json.dumps([{"hosts": "localhost", "gather_facts": False, "tasks": tasks}], default=str))
        return self(path, **options)

    def close(self) -> None:
        for run in self.runs:
            processes.stop(run.process)
