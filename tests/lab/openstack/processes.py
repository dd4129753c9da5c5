"""The lab's processes. They outlive the command that starts them, so each is tracked by a PID file."""

from __future__ import annotations

import os
import signal
import subprocess
import time
from collections.abc import Callable, Collection
from pathlib import Path

from tests.lab.openstack.lab import HERE, PORTS, Lab, LabError

BEGAN = time.monotonic()
PATIENCE_AT_START = 600


def say(text: str) -> None:
    print(f"[{time.monotonic() - BEGAN:5.1f}s] {text}", flush=True)


def proc_stat(pid: int | str) -> list[str]:
    """The fields of /proc/PID/stat from the state on; none for a dead process."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return []
    return [] if fields[0] == "Z" else fields


def _start_tick(pid: int | str) -> str | None:
    """The process's start time, which shows when another process has reused its PID."""
    fields = proc_stat(pid)
    return fields[19] if fields else None


def _launch(lab: Lab, name: str, argv: list) -> subprocess.Popen:
    # Start from an empty environment, so that the caller's proxies and OS_* variables do not reach a service.
    environment = {
        "PATH": f"{lab.venv}/bin:/usr/bin:/bin:/usr/sbin",
        "HOME": str(lab.state),
        "TMPDIR": str(lab.run),
        "LANG": "C.UTF-8",
        "PYTHONPATH": f"{HERE / 'inside'}:{lab.etc / 'plugins'}",
        "PYTHONWARNINGS": "ignore",
        "PYTHONUNBUFFERED": "1",
        "MALLOC_ARENA_MAX": "2",
        "OPENBLAS_NUM_THREADS": "1",
        "ASGI_WORKERS": "1",
        "OS_NOVA_DISABLE_EVENTLET_PATCHING": "1",
        "OS_CINDER_DISABLE_EVENTLET_PATCHING": "1",
        "OS_NEUTRON_CONFIG_FILES": "neutron.conf",
        "LAB_DIR": str(lab.root),
        **{f"OS_{service.upper()}_CONFIG_DIR": str(lab.etc / service) for service in PORTS},
    }
    with (lab.logs / f"{name}.log").open("a") as log:
        return subprocess.Popen(
            [str(word) for word in argv],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env=environment,
            cwd=lab.state,
            start_new_session=True,
        )


def _failure(lab: Lab, name: str, what: str) -> LabError:
    log = lab.logs / f"{name}.log"
    tail = "\n".join(log.read_text(errors="replace").splitlines()[-25:])
    return LabError(f"{tail}\n\n{name} {what}; see {log}")


def inside(lab: Lab, script: str, *arguments: object) -> list:
    """The command that runs a script of inside/ with the services' own Python."""
    return [lab.venv / "bin/python", HERE / "inside" / script, *arguments]


def call(lab: Lab, name: str, argv: list) -> None:
    if _launch(lab, name, argv).wait():
        raise _failure(lab, name, "failed")


def once(lab: Lab, step: str, action: Callable[[], object]) -> None:
    """Run a setup step once for each database. The record of finished steps is saved and restored with the database."""
    mark = lab.state / "done" / step
    if not mark.exists():
        action()
        mark.parent.mkdir(exist_ok=True)
        mark.touch()
        say(step)


def pid_of(lab: Lab, name: str) -> int | None:
    try:
        pid, tick = (lab.run / f"{name}.pid").read_text().split()
    except FileNotFoundError:
        return None
    return int(pid) if _start_tick(pid) == tick else None


def is_up(lab: Lab, name: str) -> bool:
    return bool(pid_of(lab, name)) and (lab.run / f"{name}.ready").exists()


def spawn(lab: Lab, name: str, argv: list) -> None:
    if not pid_of(lab, name):
        (lab.run / f"{name}.ready").unlink(missing_ok=True)
        pid = _launch(lab, name, argv).pid
        (lab.run / f"{name}.pid").write_text(f"{pid} {_start_tick(pid)}")


def wait(lab: Lab, name: str, ready: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE_AT_START
    while not ready():
        if not pid_of(lab, name) or time.monotonic() > deadline:
            raise _failure(lab, name, "did not start")
        time.sleep(0.1)


def stop(lab: Lab, names: Collection[str]) -> None:
    def running() -> list[int]:
        return [pid for name in names if (pid := pid_of(lab, name))]

    for how, patience in ((signal.SIGTERM, 30), (signal.SIGKILL, 5)):
        for pid in running():
            os.kill(pid, how)
        deadline = time.monotonic() + patience
        while running() and time.monotonic() < deadline:
            time.sleep(0.1)
