"""Starts, awaits and kills teardown processes."""

from __future__ import annotations

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tests.support.environment import ROOT, clean_environment

# After this long past its deadline, a run is taken to be stuck.
STUCK_SECONDS = 60


class Ending(NamedTuple):
    how: str  # complete, incomplete, refused, crashed, killed or stuck
    text: str = ""
    seconds: float = 0.0


class Teardown:
    """One teardown process. It is started at once, and waits until `run` sends it the options."""

    def __init__(self, address: str) -> None:
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.connect(address)
        self._lines = self._socket.makefile("rb")
        self._pid = int(self._lines.readline())
        self._killed = self._ended = False

    def kill(self) -> None:
        if not self._ended:
            self._killed = True
            with suppress(ProcessLookupError):
                os.kill(self._pid, signal.SIGKILL)

    def run(self, options: dict) -> Ending:
        with self._socket, self._lines:
            self._socket.settimeout(options["teardown_timeout"] + STUCK_SECONDS)
            self._socket.sendall(json.dumps(options).encode() + b"\n")
            try:
                line = self._lines.readline()
            except TimeoutError:
                self.kill()
                return Ending("stuck")
            finally:
                self._ended = True
        return Ending(**json.loads(line)) if line else Ending("killed" if self._killed else "crashed")


@contextmanager
def teardowns(libraries: Sequence[str]) -> Iterator[Callable[[], Teardown]]:
    # pytest's tmp_path is too long for the path of a Unix socket.
    with tempfile.TemporaryDirectory() as folder:
        address = f"{folder}/worker"
        environment = clean_environment(Path(folder), {"PYTHONPATH": ROOT / "playbooks/collections"})
        command = [sys.executable, "-m", "tests.integration.chaos.worker", address, *libraries]
        with subprocess.Popen(command, cwd=ROOT, env=environment, stdout=subprocess.PIPE) as worker:
            try:
                assert worker.stdout.readline() == b"ready\n", "the worker did not start"
                yield partial(Teardown, address)
            finally:
                worker.kill()
