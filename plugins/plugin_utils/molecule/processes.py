"""Reads from /proc which molecule runs the playbook. Molecule itself does not say. Without /proc, nothing is known."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePath


def running(pid: int) -> list[int] | None:
    """A running process's id and start time. The id alone may have been given to another since."""
    status = _status(pid)
    return [pid, int(status[19])] if status and status[0] != "Z" else None


def molecule() -> list[int] | None:
    """This code runs in a worker of ansible-playbook, which molecule started."""
    return running(_parent(os.getppid()))


def is_under_molecule_test() -> bool:
    pid = _parent(os.getppid())
    # With --workers, another process is in between.
    return any(is_test_command(_read(each, "cmdline").split("\0")) for each in (pid, _parent(pid)))


def is_test_command(words: Sequence[str]) -> bool:
    """`molecule check` begins with a destroy too. A later word may be a scenario's name."""
    commands = (word for word in words if word in ("test", "check", "create", "converge", "destroy"))
    return any(PurePath(word).name == "molecule" for word in words[:3]) and next(commands, "") in ("test", "check")


def _parent(pid: int) -> int:
    status = _status(pid)
    return int(status[1]) if status else 0


def _status(pid: int) -> list[str]:
    """The fields of /proc/PID/stat from the state on."""
    return _read(pid, "stat").rpartition(")")[2].split()


def _read(pid: int, name: str) -> str:
    with suppress(OSError):
        return Path(f"/proc/{pid}/{name}").read_text(errors="replace")
    return ""
