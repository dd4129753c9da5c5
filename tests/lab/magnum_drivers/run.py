"""Installs the drivers, and has one of them create a cluster of which the lab's Magnum has no record."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import uuid
from pathlib import Path

from tests.lab import conda
from tests.lab.clusters.made import Made
from tests.lab.openstack.project import Project

HERE = Path(__file__).parent
BUILD = HERE.parents[2] / "build"
HOME = Path(os.environ.get("MAGNUM_DRIVERS_DIR") or BUILD / "lab" / "magnum-drivers")
# magnum-cluster-api renders the charts in its package with `helm template`.
HELM = ["kubernetes-helm=3.15.1"]


def install() -> Path:
    uv, python = BUILD / "tools/bin/uv", HOME / "bin/python"
    if not python.exists():
        subprocess.run([uv, "venv", "-q", "-p", sys.executable, HOME], check=True)
    subprocess.run([uv, "pip", "install", "-q", "-p", HOME, "-r", HERE / "requirements.txt"], check=True)
    conda.install(HOME / "helm", HELM)
    return python


def create(driver: str, project: Project, name: str, folder: Path, kubeconfig: str = "") -> Made:
    """`driver` is heat, capi or helm. The labels are magnum_cluster, stack_id and, under Heat, node_group_stack."""
    wanted = {"driver": driver, "name": name, "uuid": str(uuid.uuid4()), "auth": project.cloud_entry["auth"]}
    wanted["region"] = project.cloud_entry["region_name"]
    environment = {"PATH": f"{HOME}/helm/bin:{os.environ['PATH']}", "HOME": str(folder), "KUBECONFIG": kubeconfig}
    command = [install(), "-W", "ignore", HERE / "inside" / "create_cluster.py", json.dumps(wanted)]
    done = subprocess.run(command, env=environment, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr[-3000:]
    return Made(json.loads(done.stdout.splitlines()[-1]), magnum_cluster=wanted["uuid"])
