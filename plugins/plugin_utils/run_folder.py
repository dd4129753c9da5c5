"""What the workers of one ansible-playbook run share. Ansible removes the folder when the run ends."""

from __future__ import annotations

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from ansible import constants


def setting(name: str) -> str:
    """A value of Ansible's configuration. Ansible adds them to `constants` as it starts, so mypy cannot see them."""
    return str(getattr(constants, name))


@contextmanager
def locked(name: str) -> Iterator[IO[str]]:
    """Opens the run's file of this name for one worker at a time. Reads start at the top, and writes append."""
    with Path(setting("DEFAULT_LOCAL_TMP"), f"clusterops-{name}").open("a+", encoding="utf-8") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        yield file
