"""Writes output files atomically, and checks in advance that a path can be written."""

from __future__ import annotations

import json
import os
import stat
from contextlib import suppress
from pathlib import Path
from typing import Any

from .errors import Refusal
from .files import path_of, refuse_content
from .text import clean, printable


def write_text(value: object, text: str, mode: int | None = None) -> None:
    """Writes a file atomically. Unless `mode` is given, an existing file keeps its mode and a new one follows umask."""
    path = Path(os.path.realpath(path_of(value)))
    if str(path) == os.devnull:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    old = path.stat() if path.exists() else None
    if old and not stat.S_ISREG(old.st_mode):
        raise OSError(0, "Not a regular file")
    draft = path.with_name(f".clusterops-{os.urandom(8).hex()}")
    try:
        first_mode = mode or (0o600 if old else 0o666)
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, first_mode), "wb") as file:
            if old and mode is None:
                with suppress(OSError):  # only root may change a file's owner
                    os.fchown(file.fileno(), -1, old.st_gid)
                    os.fchown(file.fileno(), old.st_uid, -1)
                os.fchmod(file.fileno(), stat.S_IMODE(old.st_mode))
            file.write(text.encode("utf-8", errors="backslashreplace"))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_json(value: object, document: Any) -> None:
    write_text(value, json.dumps(document, indent=2, ensure_ascii=False) + "\n")


def check_writable(value: object, option: str) -> None:
    """Raises Refusal if write_text would fail. Call it through RunFiles, which also protects the run's other files."""
    refuse_content(value, option)
    try:
        problem = _why_unwritable(clean(value))
    except (OSError, ValueError) as error:
        problem = getattr(error, "strerror", None) or "not a path"
    if problem:
        raise Refusal(f"{option}: cannot write to {printable(clean(value))}: {problem}.", "Choose another file's path.")


def _why_unwritable(given: str) -> str:
    path = path_of(given)
    if os.path.basename(given) in ("", ".", "..") or path.is_dir():
        return "it is a directory"
    if os.path.realpath(path) == os.devnull:
        return ""
    with suppress(FileNotFoundError):
        status = path.stat()
        if _is_our_output(status):
            return "it is the standard output, which carries the module's result to Ansible"
        if not stat.S_ISREG(status.st_mode):
            return "it is a device or a pipe"
        if not os.access(path, os.W_OK):
            return "it is read-only"
    probe = Path(os.path.realpath(path)).with_name(f".clusterops-{os.urandom(8).hex()}")
    # Write real data, because an empty file can still be created on a full disk.
    write_text(probe, os.urandom(32 << 10).hex())
    probe.unlink()
    return ""


def _is_our_output(status: os.stat_result) -> bool:
    with suppress(OSError):
        return any(os.path.samestat(status, os.fstat(descriptor)) for descriptor in (1, 2))
    return False
