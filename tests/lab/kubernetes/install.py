"""Install kube-apiserver, the controller manager, etcd and kubectl from conda-forge."""

from __future__ import annotations

from pathlib import Path

from tests.lab import conda

HOME = Path(__file__).resolve().parents[3] / "build" / "lab" / "kubernetes"
PREFIX = HOME / "env"
PACKAGES = ("kubernetes-server=1.34.3", "etcd=3.4.16")
CLIENT_PREFIX = HOME / "client"
CLIENT_PACKAGES = ("kubernetes-client=1.34.3",)


def install() -> None:
    conda.install(PREFIX, PACKAGES)
    conda.install(CLIENT_PREFIX, CLIENT_PACKAGES)


def kubectl() -> str:
    return _installed(CLIENT_PREFIX, CLIENT_PACKAGES, "kubectl")


def program(name: str) -> str:
    return _installed(PREFIX, PACKAGES, name)


def _installed(prefix: Path, packages: tuple[str, ...], name: str) -> str:
    if not conda.installed(prefix, packages):
        raise RuntimeError("The Kubernetes lab is not installed: run `python -m tests.lab.kubernetes install`.")
    return str(prefix / "bin" / name)
