"""Restores the text of the variables that AWX passes to a job.

AWX writes a job's variables as YAML, and tags each string `!unsafe`. Since 2.19, ansible-core reads a tagged string as
if it had no quotes: `'007'` becomes 7, `'no'` false and `''` null.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

import yaml
from ansible import context, template
from ansible.parsing.dataloader import DataLoader
from ansible.utils.vars import load_extra_vars

_TAG = "!unsafe"


class _TextLoader(yaml.SafeLoader):
    """Reads a tagged scalar as the text that it was written from."""


_TextLoader.add_constructor(_TAG, lambda _, node: node.value)


def retyped_variables(loader: DataLoader) -> dict[str, Any]:
    """The extra variables that Ansible has retyped, each with the value that AWX wrote."""
    if not hasattr(template, "trust_as_template"):  # before 2.19
        return {}
    in_effect = load_extra_vars(loader)
    retyped: dict[str, Any] = {}
    for given in context.CLIARGS.get("extra_vars", ()):
        path = os.path.abspath(os.path.expanduser(given[1:]))
        if given.startswith("@") and (written := dict(_written_by_awx(loader, path))):
            read = loader.load_from_file(path)
            # The first comparison leaves out a variable that a later -e replaces.
            retyped |= {
                name: value for name, value in written.items() if in_effect.get(name) == read.get(name) != value
            }
    return retyped


def _written_by_awx(loader: DataLoader, path: str) -> Iterator[tuple[str, Any]]:
    """AWX tags the variable's name too, unless the job template set it. Such a value holds no template."""
    if not loader.is_file(path):  # a pipe can be read only once
        return
    text = loader.get_text_file_contents(path)
    if f"{_TAG} '" not in text:
        return
    reader = _TextLoader(text)
    document = reader.get_single_node()
    for name, value in document.value if isinstance(document, yaml.MappingNode) else ():
        if name.tag == _TAG:
            yield name.value, reader.construct_document(value)
