"""Installs OpenTofu and its OpenStack provider from conda-forge, and runs them against the lab."""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.lab import conda
from tests.support.environment import ROOT, clean_environment

PREFIX = ROOT / "build/lab/opentofu"
PACKAGES = ("opentofu=1.11.5", "terraform-provider-openstack=1.31.0")


def install() -> None:
    conda.install(PREFIX, PACKAGES)


@dataclass(frozen=True)
class Workspace:
    """A folder with a configuration, its variables and its state."""

    folder: Path

    @classmethod
    def init(cls, folder: Path, configuration: Path, variables: dict[str, Any]) -> Workspace:
        assert conda.installed(PREFIX, PACKAGES), "OpenTofu is not installed: run `make labs`."
        folder.mkdir(parents=True)
        shutil.copy(configuration, folder)
        (folder / "terraform.tfvars.json").write_text(json.dumps(variables))
        workspace = cls(folder)
        # With -plugin-dir, OpenTofu asks no registry.
        workspace.run("init", f"-plugin-dir={PREFIX / 'plugins'}")
        return workspace

    def run(self, *arguments: str, clouds_yaml: Path | None = None) -> str:
        settings = {"OS_CLIENT_CONFIG_FILE": clouds_yaml, "OS_USE_OCTAVIA": "true", "CHECKPOINT_DISABLE": "1"}
        done = subprocess.run(
            [PREFIX / "bin/tofu", arguments[0], "-no-color", *arguments[1:]],
            cwd=self.folder,
            env=clean_environment(self.folder / "home", settings),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise RuntimeError(f"tofu {arguments[0]} failed:\n{done.stderr[-1500:]}")
        return done.stdout

    def outputs(self) -> dict[str, Any]:
        return {name: output["value"] for name, output in json.loads(self.run("output", "-json")).items()}


if __name__ == "__main__":
    if sys.argv[1:] != ["install"]:
        raise SystemExit("Usage: python -m tests.lab.opentofu install")
    install()
