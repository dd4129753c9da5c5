"""Install kube-apiserver, the controller manager and etcd from conda-forge."""

from __future__ import annotations

import shutil
import subprocess
from pathlib import Path

HOME = Path(__file__).resolve().parents[3] / "build" / "lab" / "kubernetes"
PREFIX = HOME / "env"
PACKAGES = ("kubernetes-server=1.34.3", "etcd=3.4.16")


def installed() -> bool:
    records = PREFIX / "conda-meta"
    return all(any(records.glob(package.replace("=", "-") + "-*.json")) for package in PACKAGES)


def install() -> None:
    if installed():
        return
    micromamba = shutil.which("micromamba")
    if not micromamba:
        raise SystemExit("The Kubernetes lab needs micromamba on PATH: install it and run this again.")
    shutil.rmtree(PREFIX, ignore_errors=True)
    channel = ["--override-channels", "--channel", "conda-forge"]
    command = [micromamba, "create", "--yes", "--quiet", "--prefix", str(PREFIX), *channel, *PACKAGES]
    if subprocess.run(command, check=False).returncode:
        raise SystemExit(f"micromamba could not install {' and '.join(PACKAGES)}: see its output above.")


def program(name: str) -> str:
    if not installed():
        raise RuntimeError("The Kubernetes lab is not installed: run `python -m tests.lab.kubernetes install`.")
    return str(PREFIX / "bin" / name)
