"""The one check of the files that a run writes, made before its first change."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from .errors import Refusal
from .files import check_writable, path_of
from .text import clean, printable

_FILE_OPTION = re.compile(r"_(path|file|cert|client_key|public_key|kubeconfig|metadata|template|plan)$")
_FILE_VARIABLE = re.compile(r"(OS|K8S_AUTH|GCP|GCE|GOOGLE|VMWARE)_\w*(FILE|PATH|CERT|KEY|KUBECONFIG|CREDENTIALS)$")
# openstacksdk finds these by name, so no option need point to them.
_CLOUD_SETTINGS = re.compile(r"(clouds|secure|clouds-public)\.(ya?ml|json)")


def check_outputs(options: Mapping[str, Any], *names: str) -> None:
    """Refuses unless each named option that is set can be written, and is no other file of the run."""
    for name in names:
        if not clean(options.get(name)):
            continue
        check_writable(options[name], name)
        path = path_of(options[name])
        for other, its_path in _files_of(options):
            if other != name and _is_same(path, its_path):
                raise Refusal(f"{name} and {other} are the same file.", f"Give {name} a file of its own.")
        if any(_CLOUD_SETTINGS.fullmatch(each.name) for each in (path, path.resolve())):
            cause = f"{name}: {printable(str(path))} is where OpenStack's settings are read from."
            raise Refusal(cause, f"Give {name} a file of its own.")


def _files_of(options: Mapping[str, Any]) -> Iterator[tuple[str, Path]]:
    for values, pattern in ((options, _FILE_OPTION), (os.environ, _FILE_VARIABLE)):
        for name, value in values.items():
            if pattern.search(name) and isinstance(value, (str, Path)) and clean(value):
                path = path_of(value)
                yield name, path / "metadata.json" if name == "cluster_metadata" and os.path.isdir(path) else path


def _is_same(output: Path, other: Path) -> bool:
    """Also through a symbolic or a hard link, and when neither exists yet."""
    try:
        return output.is_file() and output.samefile(other) if output.exists() else output.resolve() == other.resolve()
    except (OSError, ValueError, RuntimeError):
        return False
