"""Shows that the tests can fail: `python -m tests.mutations [RULE ...]` breaks each safety rule in a temporary copy."""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tests.mutations.rules import MUTATIONS, Check, Edit
from tests.support.environment import ROOT


def copy_checkout(copy: Path) -> None:
    """The links under playbooks/collections are relative, so they lead to the copy's plugins."""
    for folder in ("plugins", "tests", "playbooks", "meta", "roles"):
        shutil.copytree(ROOT / folder, copy / folder, symlinks=True, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", copy)
    (copy / "build").symlink_to(ROOT / "build")


@contextmanager
def edited(copy: Path, edits: Sequence[Edit]) -> Iterator[None]:
    folder = copy / "plugins/module_utils"
    originals = {edit.path: (folder / edit.path).read_text() for edit in edits}
    for path, old, new in edits:
        text = (folder / path).read_text()
        if text.count(old) != 1:
            sys.exit(f"{path} holds {old!r} {text.count(old)} times, not once. Update tests/mutations/rules.py.")
        (folder / path).write_text(text.replace(old, new))
    yield
    for path, text in originals.items():
        (folder / path).write_text(text)


def run(copy: Path, check: Check) -> subprocess.CompletedProcess[str]:
    chosen = {"CHAOS_RUNS": "200", "CHAOS_SEED": "1", "CHAOS_ONLY": check.only, "SEEDS": "100"}
    environment = {**os.environ, **chosen, "ANSIBLE_COLLECTIONS_PATH": str(copy / "playbooks/collections")}
    command = [sys.executable, "-m", "pytest", "-q", "--tb=short", check.test]
    return subprocess.run(command, cwd=copy, env=environment, capture_output=True, text=True, check=False)


def caught(result: subprocess.CompletedProcess[str], check: Check) -> bool:
    errors = [line for line in result.stdout.splitlines() if line.startswith("E ")]
    return result.returncode == 1 and any(check.says in line for line in errors)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rules", nargs="*", type=int, metavar="RULE")
    wanted = set(parser.parse_args().rules)
    if unknown := wanted - {mutation.rule for mutation in MUTATIONS}:
        parser.error(f"there is no rule {min(unknown)}")
    sound: set[Check] = set()
    missed = 0
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder)
        copy_checkout(copy)
        for rule, what, edits, check in sorted(MUTATIONS, key=lambda mutation: mutation.rule):
            if wanted and rule not in wanted:
                continue
            if check not in sound and (control := run(copy, check)).returncode:
                sys.exit(f"{control.stdout}{control.stderr}\n{check.test} fails with nothing broken.")
            sound.add(check)
            with edited(copy, edits):
                result = run(copy, check)
            if not caught(result, check):
                missed += 1
                print(result.stdout[-3000:])
            verdict = "caught" if caught(result, check) else "NOT CAUGHT"
            print(f"rule {rule:2}: {what}: {verdict} by {check.test.partition('::')[2]} {check.only}", flush=True)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
