"""Our files in molecule's ephemeral folder, and the record that create leaves there for destroy."""

from __future__ import annotations

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from ...module_utils.core.errors import Refusal
from ...module_utils.core.file_output import write_json
from ...module_utils.core.files import read_json


class EphemeralFolder:
    def __init__(self, env: Mapping[str, str]) -> None:
        self.path = Path(env["MOLECULE_EPHEMERAL_DIRECTORY"])
        # Molecule gives Ansible every file in inventory/, so the key cannot be there.
        self.own = self.path / "cluster"
        self.key = self.own / "ssh-key"
        # Ansible reads it after molecule's ansible_inventory.yml, so its variables win.
        self.inventory = self.path / "inventory/cluster.yml"
        self.instance_config = Path(env.get("MOLECULE_INSTANCE_CONFIG") or self.path / "instance_config.yml")
        self._record = self.own / "scenario.json"

    def molecules(self, name: str) -> dict[str, Any]:
        """One of molecule's own files: molecule.yml with its defaults filled in, or state.yml."""
        path = self.path / name
        return (yaml.safe_load(path.read_bytes()) or {}) if path.is_file() else {}

    def record(self) -> dict[str, Any]:
        """Raises Refusal if another running molecule uses the folder, whose files this one would then remove."""
        record = read_json(self._record, "The scenario's record") if self._record.is_file() else {}
        process = record.get("process")
        if process and process != _molecule_process() and process == _process(process[0]):
            raise Refusal(
                f"Another molecule (process {process[0]}) is using {self.path} for cluster {record['cluster_name']}.",
                "Wait for it, or give each job its own MOLECULE_EPHEMERAL_DIRECTORY.",
            )
        return dict(record)

    def save(self, record: Mapping[str, Any]) -> None:
        self.own.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_json(self._record, {**record, "process": _molecule_process()})

    def clear(self) -> None:
        self.inventory.unlink(missing_ok=True)
        self.instance_config.unlink(missing_ok=True)
        if self.own.exists():
            shutil.rmtree(self.own)


def _status(pid: int) -> list[str]:
    """The fields of /proc/PID/stat from the state on. Empty if the process has ended, or the system has no /proc."""
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text(errors="replace").rpartition(")")[2].split()
    return []


def _process(pid: int) -> list[int] | None:
    """A running process's id and start time. The id alone may have been given to another since."""
    status = _status(pid)
    return [pid, int(status[19])] if status and status[0] != "Z" else None


def _molecule_process() -> list[int] | None:
    """This code runs in a worker of ansible-playbook, which molecule started."""
    status = _status(os.getppid())
    return _process(int(status[1])) if status else None
