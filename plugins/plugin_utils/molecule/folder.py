"""Our files in molecule's ephemeral folder, and the record that create leaves there for destroy."""

from __future__ import annotations

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from ...module_utils.core.errors import Refusal
from ...module_utils.core.file_output import write_json
from ...module_utils.core.files import read_json
from . import processes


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
        self._tester = self.own / "tester.json"

    def molecules(self, name: str) -> dict[str, Any]:
        """One of molecule's own files: molecule.yml with its defaults filled in, or state.yml."""
        path = self.path / name
        return (yaml.safe_load(path.read_bytes()) or {}) if path.is_file() else {}

    def record(self) -> dict[str, Any]:
        """Raises Refusal if another running molecule uses the folder, whose files this one would then remove."""
        record = read_json(self._record, "The scenario's record") if self._record.is_file() else {}
        process = record.get("process")
        if process and process != processes.molecule() and process == processes.running(process[0]):
            raise Refusal(
                f"Another molecule (process {process[0]}) is using {self.path} for cluster {record['cluster_name']}.",
                "Wait for it, or give each job its own MOLECULE_EPHEMERAL_DIRECTORY.",
            )
        return dict(record)

    def save(self, record: Mapping[str, Any]) -> None:
        self.own.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_json(self._record, {**record, "process": processes.molecule()})

    def note_test(self, job: str) -> None:
        self.own.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_json(self._tester, {"job": job})

    def has_unfinished_test(self, job: str) -> bool:
        return self._tester.is_file() and read_json(self._tester, "The scenario's record") == {"job": job}

    def clear(self) -> None:
        self.inventory.unlink(missing_ok=True)
        self.instance_config.unlink(missing_ok=True)
        if self.own.exists():
            shutil.rmtree(self.own)
