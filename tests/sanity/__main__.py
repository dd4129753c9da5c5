"""Runs the checker scripts of `ansible-test sanity` offline: `python -m tests.sanity [CHECK ...]`.

`ansible-test` downloads a virtual environment for each check, so this file starts the scripts itself, with the same
arguments. It reads the same `ignore-<version>.txt`. docs/development.md lists the checks that are left out.
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import ansible_test
import yaml
from ansible.release import __version__ as ansible_version

from tests.support.environment import ROOT, clean_environment

SCRIPTS = Path(ansible_test.__file__).parent / "_util"
CONTROLLER = SCRIPTS / "controller/sanity"
COLLECTION = "ansible_collections/clusterops/teardown"
IGNORE_FILE = ROOT / f"tests/sanity/ignore-{'.'.join(ansible_version.split('.')[:2])}.txt"
PLUGIN_TYPES = {"modules": "module", "inventory": "inventory", "lookup": "lookup"}
MODULE_CODE = ("plugins/modules/", "plugins/module_utils/")
LIBRARIES = {"module": ["ansible"], "plugin": ["ansible", "jinja2*", "markupsafe", "yaml", "packaging"]}


class Checkout:
    """A copy of the files that git does not ignore, under the `ansible_collections` path that the scripts expect."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.root = folder, folder / COLLECTION
        listed = subprocess.check_output(["git", "ls-files", "-zco", "--exclude-standard"], cwd=ROOT, text=True)
        self.paths = [path for path in listed.split("\0") if path and os.path.lexists(ROOT / path)]
        for path in self.paths:
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / path, self.root / path, follow_symlinks=False)

    def files(self, prefixes: tuple[str, ...] = ("",), extensions: tuple[str, ...] = ("",)) -> list[str]:
        matching = [path for path in self.paths if path.startswith(prefixes) and path.endswith(extensions)]
        return [path for path in matching if not (self.root / path).is_symlink()]

    def python(self, *args: str | Path, paths: Sequence[str] = (), **variables: object) -> str:
        """A script's output. Scripts print their findings, so a failure with no findings is a crash."""
        more = {"ANSIBLE_COLLECTIONS_PATH": self.folder, "PYTHONPATH": self.folder, **variables}
        more["PYTHONWARNINGS"] = "ignore:DSA is deprecated"  # cryptography says this when ansible-core imports it
        done = subprocess.run(
            [sys.executable, *args],
            input="\n".join(paths),
            cwd=self.root,
            env=clean_environment(self.folder / "home", more),
            capture_output=True,
            text=True,
        )
        if done.stderr or (done.returncode and not done.stdout):
            raise SystemExit(
                f"{' '.join(map(str, args[:2]))} ended with status {done.returncode}:\n{done.stdout}{done.stderr}"
            )
        return done.stdout


def code_smell(script: Path, checkout: Checkout) -> list[str]:
    """Runs one of the small checkers on the files that its JSON description selects."""
    wanted = json.loads(script.with_suffix(".json").read_text())
    paths = checkout.files(tuple(wanted.get("prefixes", [""])), tuple(wanted.get("extensions", [""])))
    if wanted.get("include_symlinks"):
        paths = [f"{path}/" if (checkout.root / path).is_dir() else path for path in checkout.paths]
    if wanted.get("text"):
        paths = [path for path in paths if b"\0" not in (checkout.root / path).read_bytes()]
    if "files" in wanted:
        paths = [path for path in paths if Path(path).name in wanted["files"]]
    return checkout.python(script, paths=paths).splitlines()


def validate_modules(checkout: Checkout) -> list[str]:
    version = yaml.safe_load((ROOT / "galaxy.yml").read_text())["version"]
    findings = []
    for folder, plugin_type in PLUGIN_TYPES.items():
        args = ["--format", "json", "--arg-spec", "--collection", COLLECTION, "--collection-version", version]
        args += ["--plugin-type", plugin_type, *checkout.files((f"plugins/{folder}/",), (".py",))]
        reports = json.loads(checkout.python(CONTROLLER / "validate-modules/validate.py", *args))
        findings += [
            f"{path}:{error['line']}: {error['code']}: {error['msg']}"
            for path, report in reports.items()
            for error in report["errors"]
        ]
    return findings


def yamllint(checkout: Checkout) -> list[str]:
    paths = checkout.files(extensions=(".yml", ".yaml")) + checkout.files(("plugins/",), (".py",))
    messages = json.loads(checkout.python(CONTROLLER / "yamllint/yamllinter.py", paths=paths))["messages"]
    return [f"{found['path']}:{found['line']}: {found['code']}: {found['message']}" for found in messages]


def compile_all(checkout: Checkout) -> list[str]:
    paths = checkout.files(extensions=(".py",))
    return checkout.python(SCRIPTS / "target/sanity/compile/compile.py", paths=paths).splitlines()


def import_without_sdks(checkout: Checkout) -> list[str]:
    """Imports every file with no library but Ansible. Controller plugins also get Ansible's own dependencies."""
    sources = checkout.files(("plugins/",), (".py",))
    module_code = [path for path in sources if path.startswith(MODULE_CODE)]
    plugin_code = [path for path in sources if path not in module_code]
    # This is the slowest check, so it runs in several processes.
    jobs = [("module", module_code[::2]), ("module", module_code[1::2]), ("plugin", plugin_code)]
    with ThreadPoolExecutor() as pool:
        return [finding for found in pool.map(lambda job: _import(checkout, *job), jobs) for finding in found]


def _import(checkout: Checkout, importer_type: str, paths: list[str]) -> list[str]:
    visible = Path(tempfile.mkdtemp(dir=checkout.folder))
    for pattern in LIBRARIES[importer_type]:
        for library in SCRIPTS.parents[1].glob(pattern):
            (visible / library.name).symlink_to(library)
    # Python's -S hides the virtual environment, so only PYTHONPATH supplies libraries.
    return checkout.python(
        "-S",
        SCRIPTS / "target/sanity/import/importer.py",
        paths=paths,
        PYTHONPATH=visible,
        SANITY_TEMP_PATH=checkout.folder / "home",
        SANITY_IMPORTER_TYPE=importer_type,
        SANITY_COLLECTION_FULL_NAME="clusterops.teardown",
        SANITY_EXTERNAL_PYTHON=sys.executable,
        SANITY_YAML_TO_JSON=SCRIPTS / "controller/tools/yaml_to_json.py",
    ).splitlines()


CHECKS: dict[str, Callable[[Checkout], list[str]]] = {
    "import": import_without_sdks,
    "validate-modules": validate_modules,
    "yamllint": yamllint,
    "compile": compile_all,
    **{script.stem: partial(code_smell, script) for script in sorted(CONTROLLER.glob("code-smell/*.py"))},
}


def problems(name: str, findings: list[str]) -> list[str]:
    """The findings that the ignore file does not list, and the entries of that file that match no finding."""
    entries = [line.partition("#")[0].split() for line in IGNORE_FILE.read_text().splitlines()]
    ignored = {path for path, check in entries if check == name}
    found_in = {finding.partition(":")[0] for finding in findings}
    return [
        *(finding for finding in findings if finding.partition(":")[0] not in ignored),
        *(f"{path}: passes now, so remove it from {IGNORE_FILE.name}" for path in sorted(ignored - found_in)),
    ]


def main(names: list[str]) -> int:
    if unknown := set(names) - CHECKS.keys():
        raise SystemExit(f"Unknown check: {', '.join(sorted(unknown))}. The checks are: {', '.join(CHECKS)}.")
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool:
        checkout = Checkout(Path(folder).resolve())
        results = pool.map(lambda name: (name, problems(name, CHECKS[name](checkout))), names)
        lines = [f"{name}: {problem}" for name, found in results for problem in found]
    print("\n".join(lines) or f"{len(names)} sanity checks passed")
    return bool(lines)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or list(CHECKS)))
