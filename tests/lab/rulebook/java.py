"""ansible-rulebook needs Java 17 or later. If the machine has none, it comes from conda-forge."""

from __future__ import annotations

import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

from tests.lab import conda
from tests.support.environment import ROOT

PREFIX = ROOT / "build/lab/rulebook/env"
PACKAGES = ("openjdk=17.0.18",)


def _machines_own() -> Path | None:
    if not (program := shutil.which("java")):
        return None
    said = subprocess.run([program, "-XshowSettings:properties", "-version"], capture_output=True, text=True).stderr
    settings = dict(re.findall(r"(java\.home|java\.specification\.version) = (.*)", said))
    return Path(settings["java.home"]) if float(settings.get("java.specification.version", 0)) >= 17 else None


def install() -> None:
    if not _machines_own():
        conda.install(PREFIX, PACKAGES)


@cache
def home() -> Path:
    if conda.installed(PREFIX, PACKAGES):
        return PREFIX / "lib/jvm"
    if own := _machines_own():
        return own
    raise RuntimeError("Java is not installed: run `python -m tests.lab.rulebook install`.")
