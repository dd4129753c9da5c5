# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
name: task_files
short_description: The files of tasks that a variable names
version_added: 1.1.0
description:
  - The role C(create) uses it to check C(before_remove_tasks) before the first change.
  - It fails on a file that is missing, is not YAML, or holds no tasks.
  - A relative path starts in the directory where Ansible was started.
author:
  - The clusterops.teardown maintainers (!UNKNOWN)
options:
  _terms:
    description: Paths, as a list or separated by commas.
    type: list
    elements: raw
    required: true
  variable:
    description: The variable's name, for messages.
    type: str
    required: true
  skipped_tags:
    description:
      - Returns only the files in which these tags could skip a task. V(tagged) stands for every tag.
      - A file that includes a role, or has a template for a tag or for a file's name, counts as having every tag.
    type: list
    elements: str
"""

EXAMPLES = r"""
- name: Run the user's tasks
  ansible.builtin.include_tasks: "{{ item }}"
  loop: "{{ query('clusterops.teardown.task_files', before_remove_tasks, variable='before_remove_tasks') }}"
"""

RETURN = r"""
_raw:
  description: The absolute path of each file.
  type: list
  elements: str
"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleError
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.lookup import LookupBase

from ..module_utils.core.errors import Refusal
from ..module_utils.core.files import path_of
from ..module_utils.core.text import items, printable

# Stands for the tags that only the run will show. A tag with a template has this text too.
_UNKNOWN = "{{"


def _flattened(tasks: object) -> Iterator[Mapping[str, Any]]:
    for task in tasks if isinstance(tasks, list) else ():
        if isinstance(task, Mapping):
            yield task
            for section in ("block", "rescue", "always"):
                yield from _flattened(task.get(section))


def _could_skip(tags: set[str], skipped: set[str]) -> bool:
    return bool(tags and skipped) and (bool(skipped & {*tags, "tagged"}) or any(_UNKNOWN in tag for tag in tags))


class LookupModule(LookupBase):
    def run(self, terms: list[Any], variables: dict[str, Any] | None = None, **kwargs: Any) -> list[str]:
        self.set_options(direct=kwargs)
        paths = [path_of(entry).resolve() for term in terms for entry in items(term)]
        for path in paths:
            if problem := self._problem(path):
                cause = printable(f"{self.get_option('variable')} names {path}, which {problem}.")
                raise AnsibleError(str(Refusal(cause, "Give the path of a file of tasks.")))
        if (skipped := self.get_option("skipped_tags")) is not None:
            paths = [path for path in paths if _could_skip(set(self._tags_in(path, ())), set(skipped))]
        return [str(path) for path in paths]

    def _tags_in(self, path: Path, parents: tuple[Path, ...]) -> Iterator[str]:
        if path in parents:
            return
        if self._problem(path):
            yield _UNKNOWN
            return
        for task in _flattened((self._loader or DataLoader()).load_from_file(str(path))):
            yield from items(task.get("tags"))
            for action, arguments in task.items():
                options = arguments if isinstance(arguments, Mapping) else {"file": arguments}
                if str(action).endswith(("include_role", "import_role")):
                    yield _UNKNOWN
                elif str(action).endswith(("include_tasks", "import_tasks")):
                    apply = options.get("apply") or {}
                    yield from items(apply.get("tags") if isinstance(apply, Mapping) else apply)
                    yield from self._tags_in((path.parent / str(options.get("file"))).resolve(), (*parents, path))

    def _problem(self, path: Path) -> str:
        if not path.is_file():
            return "is not a file"
        try:
            tasks = (self._loader or DataLoader()).load_from_file(str(path))
        except AnsibleError as error:
            return f"cannot be read ({str(error).splitlines()[0].rstrip('.')})"
        if not tasks or not isinstance(tasks, list) or not all(isinstance(task, Mapping) for task in tasks):
            return "holds no list of tasks"
        if any("hosts" in task or any(str(key).endswith("import_playbook") for key in task) for task in tasks):
            return "is a playbook"
        return ""
