"""The real awx.awx, taken from the `ansible` package so that no Galaxy server is needed."""

from __future__ import annotations

import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from filelock import FileLock

from tests.support.environment import ROOT

PACKAGE = "ansible==11.13.0"  # has awx.awx 24.6.1
HOME = ROOT / "build/lab/awx"


def install() -> Path:
    """The directory to put on the collections path."""
    HOME.mkdir(parents=True, exist_ok=True)
    with FileLock(HOME / "lock"), tempfile.TemporaryDirectory(dir=HOME) as draft:
        if not (HOME / "ansible_collections").exists():
            pip = [ROOT / "build/tools/bin/python", "-m", "pip", "download", "--quiet", "--no-deps"]
            if subprocess.run([*pip, "--dest", draft, PACKAGE]).returncode:
                sys.exit(f"{PACKAGE} could not be downloaded.")
            with zipfile.ZipFile(next(Path(draft).glob("*.whl"))) as wheel:
                wheel.extractall(draft, [n for n in wheel.namelist() if n.startswith("ansible_collections/awx/")])
            Path(draft, "ansible_collections").rename(HOME / "ansible_collections")
    return HOME
