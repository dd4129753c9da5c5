"""Runs ansible-rulebook with the documented command."""

from __future__ import annotations

import json
import signal
import subprocess
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from tests.lab.rulebook import java
from tests.lab.rulebook.hook_client import HookClient
from tests.support import processes
from tests.support.environment import BIN, clean_environment


class Rulebook:
    def __init__(self, folder: Path, collections: Path, kubeconfig: Path) -> None:
        self.folder, self.log, self.hook = folder, folder / "rulebook.log", HookClient(folder)
        self.process: subprocess.Popen | None = None
        self._playbooks: list[psutil.Process] = []
        self.environment = {
            "ANSIBLE_COLLECTIONS_PATH": collections,
            "K8S_AUTH_KUBECONFIG": kubeconfig,
            "JAVA_HOME": java.home(),
            # These halve the CPU time that the JVM needs to start.
            "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
            "TMPDIR": folder,
            "no_proxy": "127.0.0.1",
        }

    def start(
        self,
        name: str = "teardown",
        *,
        env: Mapping[str, object] | None = None,
        source: Mapping[str, object] | None = None,
        args: Sequence[str] = (),
        **variables: Any,
    ) -> Rulebook:
        """`variables` are the playbook's, and `source` the event source's. It returns once the hook is served."""
        (self.folder / "inventory.yml").write_text(json.dumps({"all": {"hosts": {"localhost": variables}}}))
        (self.folder / "source.yml").write_text(json.dumps({**self.hook.arguments, **(source or {})}))
        argv = [BIN / "ansible-rulebook", f"--rulebook=clusterops.teardown.{name}", "--inventory=inventory.yml"]
        environment = clean_environment(self.folder / "home", {**self.environment, **(env or {})})
        self.process = processes.start([*argv, "--vars=source.yml", *args], self.log, environment, self.folder)
        self.wait_until(lambda: processes.listens(self.hook.port), "the hook's port")
        return self

    @property
    def output(self) -> str:
        return self.log.read_text(errors="replace") if self.log.exists() else ""

    def wait_until(self, condition: Callable[[], Any], what: str, timeout: float = 600) -> Any:
        def reached() -> Any:
            assert self.process and self.process.poll() is None, f"ansible-rulebook ended:\n{self.output[-3000:]}"
            return condition()

        return processes.wait_until(reached, f"{what} (see {self.log})", timeout)

    def kill(self, with_playbooks: bool = True) -> None:
        """Playbooks run in sessions of their own. They die with a Pod, but survive the rulebook alone."""
        if self.process and self.process.poll() is None:
            self.process.send_signal(signal.SIGSTOP)
            self._playbooks += psutil.Process(self.process.pid).children(recursive=True)
            processes.stop(self.process, signal.SIGKILL)
        # A playbook that survived an earlier kill never exits by itself.
        while with_playbooks and self._playbooks:
            with suppress(psutil.NoSuchProcess):
                self._playbooks.pop().kill()
