"""Reading the files that users give us, and writing ours."""

from __future__ import annotations

import codecs
import json
import os
import tempfile
from pathlib import Path
from typing import Any

from .errors import Refusal
from .text import clean, printable

LARGEST_INPUT_BYTES = 64 << 20


def path_of(value: object) -> Path:
    return Path(os.path.expanduser(clean(value)))


def read_text(value: object, option: str) -> str:
    """As editors and PowerShell save it: with or without a byte-order mark, UTF-8 or UTF-16, any line ends."""
    path = path_of(value)
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_INPUT_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or "not a path"
        raise Refusal(f"{option}: cannot read {printable(str(path)[:200])}: {reason}.", "Check the path.") from None
    if len(data) > LARGEST_INPUT_BYTES:
        raise Refusal(f"{option}: {path} is larger than {LARGEST_INPUT_BYTES >> 20} MiB.", "Check the path.")
    try:
        text = data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise Refusal(f"{option}: byte {error.start} of {path} is not UTF-8.", "Save the file as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_json(value: object, option: str) -> Any:
    """The error quotes nothing from the file, which may hold secrets."""
    try:
        return json.loads(read_text(value, option))
    except (ValueError, RecursionError) as error:
        where = f" at line {error.lineno}, column {error.colno}" if isinstance(error, json.JSONDecodeError) else ""
        raise Refusal(f"{option}: {path_of(value)} is not valid JSON{where}.", "Restore or correct the file.") from None


def check_writable(value: object, option: str) -> None:
    """Called before the first change, so that a run does not end without its record."""
    path = path_of(value)
    if path.is_dir():
        raise Refusal(f"{option}: {path} is a directory.", "Give a file's path.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=path.parent):
            pass
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or "not a path"
        raise Refusal(f"{option}: cannot write to {printable(str(path))}: {reason}.", "Choose another path.") from None


def write_text(value: object, text: str, mode: int = 0o666) -> None:
    """Whole or not at all. The umask applies to `mode`."""
    path = path_of(value).resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.exists() and not path.is_file():
        path.write_text(text, encoding="utf-8")  # a device or a pipe must not be replaced
        return
    draft = path.with_name(f".{path.name}.{os.getpid()}.{os.urandom(4).hex()}")
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.write(text.encode("utf-8", errors="backslashreplace"))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_json(value: object, document: Any) -> None:
    write_text(value, json.dumps(document, indent=2, ensure_ascii=False) + "\n")
