"""Prints a summary as plain text, in the colours of Ansible's configuration, and asks at the terminal."""

from __future__ import annotations

import os
import re
import select
import termios
from collections.abc import Iterator, Sequence

from ansible.errors import AnsiblePromptInterrupt, AnsiblePromptNoninteractive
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


def _keyboard() -> int | None:
    """A copy of standard input, if that is a terminal and the run is not in the background."""
    try:
        return os.dup(0) if os.tcgetpgrp(0) == os.getpgrp() else None
    except OSError:
        return None


# Ansible imports an action plugin before it forks the worker, which then closes its own standard input.
_KEYBOARD = _keyboard()


def _uses_stderr() -> bool:
    return setting("DEFAULT_STDOUT_CALLBACK").rpartition(".")[2] not in _TEXT_CALLBACKS


def ask(question: str) -> bytes:
    """Like Display.prompt_until, which cannot be used under a JSON callback: it always writes to standard output."""
    if not _uses_stderr():
        return Display().prompt_until(question)
    if _KEYBOARD is None:
        raise AnsiblePromptNoninteractive("stdin is not interactive")
    termios.tcflush(_KEYBOARD, termios.TCIFLUSH)  # what was typed before the plan appeared confirms nothing
    Display().display(question, stderr=True)
    playbook_pid = os.getppid()
    while not select.select([_KEYBOARD], [], [], 0.2)[0]:
        if os.getppid() != playbook_pid:
            raise AnsiblePromptInterrupt("ansible-playbook has ended")
    return os.read(_KEYBOARD, 4096)


def show(lines: Sequence[str]) -> None:
    stderr = _uses_stderr()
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
