"""Build and run govmomi's vCenter simulator."""

from __future__ import annotations

import fcntl
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

SOURCE = Path(__file__).with_name("main.go")
HOME = Path(__file__).resolve().parents[3] / "build" / "lab" / "vsphere"
BINARY = HOME / "vcsim"
GOPATH = Path("/usr/share/gocode")
PACKAGES = ["golang-go", "golang-github-vmware-govmomi-dev"]
USER = "administrator@vsphere.local"
PASSWORD = "lab-s3cret <&> ü"


def _has_tools() -> bool:
    return bool(shutil.which("go")) and (GOPATH / "src/github.com/vmware/govmomi/simulator").is_dir()


def _install_tools() -> None:
    if os.geteuid() == 0 and shutil.which("apt-get"):
        apt = ["apt-get", "-qq", "-o", "DPkg::Lock::Timeout=300"]
        subprocess.run([*apt, "update"], check=False)
        subprocess.run([*apt, "install", "-y", "--no-install-recommends", *PACKAGES], check=False)
    if not _has_tools():
        raise SystemExit(f"The vSphere lab needs Go and govmomi: run `sudo apt-get install {' '.join(PACKAGES)}`.")


def install() -> Path:
    """Build the simulator, unless it was already built from this source."""
    HOME.mkdir(parents=True, exist_ok=True)
    built_from = HOME / "built-from.go"
    with (HOME / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if BINARY.exists() and built_from.exists() and built_from.read_bytes() == SOURCE.read_bytes():
            return BINARY
        if not _has_tools():
            _install_tools()
        go = {"GO111MODULE": "off", "GOPATH": str(GOPATH), "GOCACHE": str(HOME / "cache"), "CGO_ENABLED": "0"}
        subprocess.run(["go", "build", "-o", str(BINARY), str(SOURCE)], env={**os.environ, **go}, check=True)
        shutil.copyfile(SOURCE, built_from)
    return BINARY


@contextmanager
def running(directory: Path) -> Iterator[int]:
    """An empty vCenter with datacenters DC0 and DC1, its datastores under `directory`. Yields its HTTP port."""
    environment = {"VCSIM_USER": USER, "VCSIM_PASSWORD": PASSWORD, "TMPDIR": str(directory)}
    with (
        (directory / "vcsim.log").open("w") as log,
        subprocess.Popen([BINARY], env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log) as vcsim,
    ):
        try:
            address = vcsim.stdout.readline().decode()
            if not address:
                raise RuntimeError(f"The simulator did not start: see {log.name}")
            yield int(address.rsplit(":", 1)[1])
        finally:
            vcsim.kill()
