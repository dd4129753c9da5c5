"""Checks, before the first change, that each output file can be written and would not overwrite another file."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..core.errors import Refusal
from ..core.file_output import check_writable
from ..core.files import path_of, paths_in
from ..core.settings import Options
from ..core.text import clean, printable

_FILE_OPTION = re.compile(r"_(path|file|cert|client_key|public_key|kubeconfig|metadata|template|plan)$")
_FILE_VARIABLE = re.compile(r"(OS|K8S_AUTH|GCP|GCE|GOOGLE|VMWARE)_\w*(FILE|PATH|CERT|KEY|KUBECONFIG|CREDENTIALS)$")
# openstacksdk finds these files by name, so they are inputs even when no option points to them.
_CLOUD_SETTINGS = re.compile(r"(clouds|secure|clouds-public)\.(ya?ml|json)")


@dataclass(frozen=True)
class RunFiles:
    """The files that a run reads and writes."""

    # By option name. A user may have given a file's content, such as a key, in place of its path.
    paths: Mapping[str, object] = field(repr=False)

    @classmethod
    def parse(cls, options: Options) -> RunFiles:
        return cls({name: value for name, value in options.items() if _FILE_OPTION.search(name)})

    def with_file(self, name: str, path: object) -> RunFiles:
        """Adds a file whose path is a default or is worked out. Messages call it `name`."""
        return RunFiles({**self.paths, name: path})

    def check_outputs(self, *names: str) -> None:
        """Raises Refusal if one of these options, such as report_path, is unwritable or is another file of the run."""
        for name in names:
            for given in self._given(name):
                self.check_output(name, given)

    def check_output(self, name: str, given: object) -> None:
        """Checks one of the files that the option `name` lists."""
        check_writable(given, name)
        path = path_of(given)
        for other, its_path in self._all_files():
            if other != name and _is_same(path, its_path):
                raise Refusal(f"{name} and {other} are the same file.", f"Give {name} a file of its own.")
        if any(_CLOUD_SETTINGS.fullmatch(each.name) for each in (path, path.resolve())):
            cause = f"{name}: {printable(str(path))} is where OpenStack's settings are read from."
            raise Refusal(cause, f"Give {name} a file of its own.")

    def _given(self, name: str) -> Sequence[object]:
        value = self.paths.get(name)
        return paths_in(value) if name == "report_path" else [value] if clean(value) else []

    def _all_files(self) -> Iterator[tuple[str, Path]]:
        variables = [(name, value) for name, value in os.environ.items() if _FILE_VARIABLE.search(name)]
        options = [(option, each) for option in self.paths for each in self._given(option)]
        for name, value in (*options, *variables):
            if isinstance(value, (str, Path)) and clean(value):
                path = path_of(value)
                yield name, path / "metadata.json" if name == "cluster_metadata" and os.path.isdir(path) else path


def _is_same(output: Path, other: Path) -> bool:
    """Whether two paths are one file, also through a symbolic or hard link, and when neither exists yet."""
    try:
        return output.is_file() and output.samefile(other) if output.exists() else output.resolve() == other.resolve()
    except (OSError, ValueError, RuntimeError):
        return False
