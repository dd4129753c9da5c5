"""Prints a summary as plain text, in the colours of Ansible's configuration."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ansible.utils.display import Display

from ..module_utils.core.text import printable
from .run_folder import setting

# AWX makes an event of each call to Display, and shows 1,024 characters of it.
MOST_CHARACTERS = 900
# Any other callback may print JSON or XML on standard output, so the summary then goes to standard error.
_TEXT_CALLBACKS = ("default", "awx_display", "minimal", "yaml", "debug")
_SIGN = re.compile(r" {2,4}([!?=~*+-]) ")
_COLOURS = {
    "!": setting("COLOR_ERROR"),
    "?": setting("COLOR_WARN"),
    "*": setting("COLOR_WARN"),
    "=": setting("COLOR_SKIP"),
    "~": setting("COLOR_CHANGED"),
    "+": setting("COLOR_DIFF_ADD"),
    "-": setting("COLOR_DIFF_REMOVE"),
}


def show(lines: Sequence[str]) -> None:
    stderr = setting("DEFAULT_STDOUT_CALLBACK").rpartition(".")[2] not in _TEXT_CALLBACKS
    for colour, line in _coloured(lines):
        for at in range(0, len(line) or 1, MOST_CHARACTERS):
            Display().display(line[at : at + MOST_CHARACTERS], color=colour, stderr=stderr)


def _coloured(lines: Sequence[str]) -> Iterator[tuple[str | None, str]]:
    """An indented line without a sign continues the line above it."""
    colour = None
    for line in map(printable, lines):
        if sign := _SIGN.match(line):
            colour = _COLOURS[sign[1]]
        elif not line.startswith(" "):
            colour = None
        yield colour, line
