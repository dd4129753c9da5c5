"""Reading values as people type them, and showing a cloud's text safely."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timezone

# Byte-order marks and zero-width spaces come along with pasted text.
_INVISIBLE = "\ufeff\u200b"
_TIME = re.compile(
    r"(\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?\s?(Z|[+-]\d\d(?::?\d\d)?)?)?",
    re.IGNORECASE | re.ASCII,
)


def clean(value: object) -> str:
    return "" if value is None else str(value).strip().strip(_INVISIBLE).strip()


def boolean(value: object) -> bool | None:
    """Parses true, yes, on, 1 and their opposites, as booleans or strings. Returns None for anything else."""
    word = clean(value).lower()
    return True if word in ("true", "yes", "on", "1") else False if word in ("false", "no", "off", "0") else None


def stems(name: str) -> list[str]:
    """Returns each prefix that ends before a hyphen, longest first: `a-b-c` gives `a-b` and `a`."""
    return [name[:at] for at in range(len(name) - 1, 0, -1) if name[at] == "-"]


def url_passwords(value: object) -> Iterator[str]:
    """The password of each `https://user:password@host` in a value of any shape."""
    if isinstance(value, str):
        yield from re.findall(r"://[^:/@\s]*:(?!\d+/)(\S+)@", value)
    elif isinstance(value, (Mapping, list)):
        for inner in value.values() if isinstance(value, Mapping) else value:
            yield from url_passwords(inner)


def without_userinfo(url: str) -> str:
    """Removes `user:password@` from a URL. It cuts at the last @, because a password may contain one."""
    return re.sub(r"(?s)^(\w+://)?.*@", r"\1", url)


def items(value: object) -> tuple[str, ...]:
    """Parses a list option. It accepts a list, "a, b", one item on each line, or a quoted list such as "['a', 'b']"."""
    parts: Iterable[object] = value if isinstance(value, (list, tuple)) else [value]
    pieces = (piece for part in parts for piece in re.split(r"[,\r\n]", clean(part)))
    cleaned = (clean(clean(piece).removeprefix("- ").strip("[]").strip().strip("'\"")) for piece in pieces)
    return tuple(dict.fromkeys(piece for piece in cleaned if piece))


def moment(text: str) -> datetime | None:
    """Parses an ISO date or time, which is UTC unless it names a zone. Returns None for other text."""
    match = _TIME.fullmatch(clean(text))
    if not match:
        return None
    year, month, day, hour, minute, second = (part or "00" for part in match.groups()[:6])
    zone = (match[7] or "Z").upper().replace("Z", "+00").replace(":", "").ljust(5, "0")
    try:
        stamp = f"{year}-{month}-{day}T{hour}:{minute}:{second}{zone[:3]}:{zone[3:]}"
        return datetime.fromisoformat(stamp).astimezone(timezone.utc)
    except (ValueError, OverflowError):
        return None


def printable(text: str) -> str:
    """Escapes control characters, so that a resource's name cannot send commands to a terminal or fake a line."""
    if text.isprintable():
        return text
    return "".join(
        char.encode("unicode_escape").decode() if unicodedata.category(char) in ("Cc", "Cf", "Cs", "Zl", "Zp") else char
        for char in text
    )


def some(names: Iterable[str], most: int = 5) -> str:
    listed = list(names)
    rest = len(listed) - most
    return ", ".join(listed[:most]) + (f" and {rest} more" if rest > 0 else "")
