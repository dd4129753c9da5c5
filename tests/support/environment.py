"""The environment in which tests run Ansible's commands."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping
from pathlib import Path

from tests.support import startup_cache

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(sys.executable).parent


def clean_environment(home: Path, more: Mapping[str, object] | None = None) -> dict[str, str]:
    """Built from nothing, so that no credential, proxy or Ansible setting of the developer's can take part.

    A value of None in `more` removes that variable.
    """
    home.mkdir(parents=True, exist_ok=True)
    environment = {
        "PATH": f"{BIN}{os.pathsep}{os.environ.get('PATH', os.defpath)}",
        "HOME": home,
        "LANG": "C.UTF-8",
        "ANSIBLE_COLLECTIONS_PATH": ROOT / "playbooks/collections",
        "ANSIBLE_NOCOLOR": "1",
        "NO_COLOR": "1",
        **startup_cache.variables(),
        **(more or {}),
    }
    return {name: str(value) for name, value in environment.items() if value is not None}
