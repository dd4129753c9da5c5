"""Installs the labs' programs from conda-forge."""

from __future__ import annotations

import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path


def installed(prefix: Path, packages: Sequence[str]) -> bool:
    """Each package is written as `name=version`."""
    return all(any((prefix / "conda-meta").glob(package.replace("=", "-") + "-*.json")) for package in packages)


def install(prefix: Path, packages: Sequence[str]) -> None:
    if installed(prefix, packages):
        return
    wanted = " and ".join(packages)
    micromamba = shutil.which("micromamba")
    if not micromamba:
        raise SystemExit(f"Installing {wanted} needs micromamba on PATH: install it and run this again.")
    shutil.rmtree(prefix, ignore_errors=True)
    channel = ["--override-channels", "--channel", "conda-forge"]
    command = [micromamba, "create", "--yes", "--quiet", "--prefix", str(prefix), *channel, *packages]
    if subprocess.run(command, check=False).returncode:
        raise SystemExit(f"micromamba could not install {wanted}: see its output above.")
