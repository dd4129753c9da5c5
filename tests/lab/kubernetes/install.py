"""Install kube-apiserver, the controller manager and etcd from conda-forge."""

from __future__ import annotations

from pathlib import Path

from tests.lab import conda

HOME = Path(__file__).resolve().parents[3] / "build" / "lab" / "kubernetes"
PREFIX = HOME / "env"
PACKAGES = ("kubernetes-server=1.34.3", "etcd=3.4.16")


def install() -> None:
    conda.install(PREFIX, PACKAGES)


def program(name: str) -> str:
    if not conda.installed(PREFIX, PACKAGES):
        raise RuntimeError("The Kubernetes lab is not installed: run `python -m tests.lab.kubernetes install`.")
    return str(PREFIX / "bin" / name)
