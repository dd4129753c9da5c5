"""Starting, awaiting and stopping the processes that tests need."""

from __future__ import annotations

import contextlib
import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_until(condition: Callable[[], T], what: str = "the condition", timeout: float = 300, pause: float = 0.2) -> T:
    """The condition's first true value. Polling slows down, so that waiting does not starve what it waits for."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {timeout} s for {what}.")
        time.sleep(pause)
        pause = max(pause, min(pause * 1.3, 2))
    return value


def start(
    argv: Sequence[object], log: Path, env: Mapping[str, str] | None = None, cwd: Path | None = None
) -> subprocess.Popen:
    """Start a process in a group of its own, with its output going to `log`."""
    with log.open("ab") as output:
        return subprocess.Popen(
            [str(word) for word in argv],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            env=env,
            cwd=cwd,
            start_new_session=True,
        )


def stop(process: subprocess.Popen, how: signal.Signals = signal.SIGTERM, patience: float = 15) -> None:
    """End a process made by `start`, and the rest of its group."""
    if process.poll() is not None:
        return
    os.killpg(process.pid, how)
    try:
        process.wait(patience)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextlib.contextmanager
def running(
    argv: Sequence[object], log: Path, ready: Callable[[], object], env: Mapping[str, str] | None = None
) -> Iterator[subprocess.Popen]:
    """A server that is up inside the block. If it dies while starting, the error quotes its log."""
    process = start(argv, log, env)

    def is_ready() -> object:
        if process.poll() is not None:
            raise RuntimeError(f"{argv[0]} ended with {process.returncode}:\n{log.read_text(errors='replace')[-3000:]}")
        return ready()

    try:
        wait_until(is_ready, f"{argv[0]} to start (see {log})")
        yield process
    finally:
        stop(process)
