"""Reads the files that users give us. YAML needs a library, so its reader is in domain/documents/."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from .errors import Refusal
from .text import clean, items, printable

LARGEST_INPUT_BYTES = 64 << 20
# Matches text that is a file's content, not a path: several lines, JSON, YAML, PEM, a secret setting, or base64.
_CONTENT = re.compile(
    r"[\r\n]|^(\{|---|# |[\w-]+:\s)|-----BEGIN|PRIVATE KEY"
    r"|(?i:password|secret|token|key-data)[\"']?\s*[:=]|^(?!/)[A-Za-z0-9+/ ]{100,}={0,2}$"
)
# Replaces such content in the module arguments that Ansible prints. `_CONTENT` matches it, so it is refused too.
HIDDEN_CONTENT = "--- a file's content, not shown ---"


def path_of(value: object) -> Path:
    return Path(os.path.expanduser(clean(value)))


def paths_in(value: object) -> list[str]:
    """Parses report_path. Text is one path, which may hold a comma, unless it starts like `a.json, a.html`."""
    if isinstance(value, (list, tuple)):
        return list(dict.fromkeys(path for each in value for path in paths_in(each)))
    pieces = items(value)
    is_report = pieces and pieces[0].lower().endswith((".json", ".html", ".htm", ".csv"))
    if is_report and (len(pieces) > 1 or "['" in str(value)):
        return list(pieces)
    return [clean(value)] if clean(value) else []


def is_content(value: object) -> bool:
    """Whether a file's content was given in place of its path."""
    return bool(_CONTENT.search(clean(value))) and not os.path.lexists(path_of(value))


def refuse_content(value: object, option: str) -> None:
    """Raises Refusal if `value` is a file's content. Otherwise it is a path, and a message may quote it."""
    if is_content(value):
        raise Refusal(f"{option} holds a file's content, not a path.", "Save it to a file, and give that file's path.")


def named(value: object, option: str) -> str:
    """The start of a message about this file, such as `report_path: /tmp/report.json`."""
    return f"{option}: {printable(str(path_of(value))[:300])}"


def read_bytes(value: object, option: str) -> bytes:
    refuse_content(value, option)
    path = path_of(value)
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_INPUT_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or "not a path"
        raise Refusal(f"{option}: cannot read {printable(str(path)[:200])}: {reason}.", "Check the path.") from None
    if len(data) > LARGEST_INPUT_BYTES:
        raise Refusal(f"{named(value, option)} is larger than {LARGEST_INPUT_BYTES >> 20} MiB.", "Check the path.")
    return data


def read_text(value: object, option: str) -> str:
    """Reads a plain UTF-8 file, such as a public key."""
    try:
        return read_bytes(value, option).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise not_utf8(named(value, option), error.start) from None


def not_utf8(source: str, byte: int) -> Refusal:
    return Refusal(f"{source} is not UTF-8 at byte {byte}.", "Save the file as UTF-8.")


def read_json(value: object, option: str) -> Any:
    """Reads a JSON file that a program wrote. An error never quotes the file, which may contain secrets."""
    source = named(value, option)
    if not (data := read_bytes(value, option)).strip():
        raise Refusal(f"{source} is empty, which is not valid JSON.", "Restore the file.")
    try:
        return load_json(data, source)
    except UnicodeDecodeError as error:
        raise not_utf8(source, error.start) from None
    except (ValueError, RecursionError) as error:
        where = f" at line {error.lineno}, column {error.colno}" if isinstance(error, json.JSONDecodeError) else ""
        raise Refusal(f"{source} is not valid JSON{where}.", "Restore or correct the file.") from None


def load_json(data: bytes, source: str) -> Any:
    """Parses JSON like json.loads, but raises Refusal for a duplicate key."""

    def mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if key in found:
                raise duplicate_key(source, key)
            found[key] = value
        return found

    return json.loads(data, object_pairs_hook=mapping, parse_float=partial(as_typed, float), parse_constant=str)


def duplicate_key(source: str, key: str, detail: str = "") -> Refusal:
    return Refusal(printable(f"{source} sets '{key[:60]}' twice{detail}."), "Keep one, or merge the two.")


def as_typed(kind: Callable[[str], Any], text: str) -> Any:
    """Converts to a number only if no digit is lost: 010 stays text, and an image called 24.10 does not become 24.1."""
    with suppress(ValueError):
        if str(number := kind(text)) == text:
            return number
    return text
