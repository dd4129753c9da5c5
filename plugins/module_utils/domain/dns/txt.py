"""TXT values that hold `key=value` pairs."""

from __future__ import annotations

import re

_STRING = re.compile(r'"((?:[^"\\]|\\.)*)"', re.DOTALL)
_STRINGS = re.compile(rf"(?:{_STRING.pattern}\s*)+", re.DOTALL)
_LONGEST_STRING = 255


def unquote(value: str) -> str:
    """Returns the text of a TXT value, joining the quoted strings that a long value is split into."""
    value = value.strip()
    return "".join(_STRING.findall(value)) if _STRINGS.fullmatch(value) else value


def quote(text: str) -> str:
    return " ".join(f'"{text[at : at + _LONGEST_STRING]}"' for at in range(0, len(text), _LONGEST_STRING))


def pairs(value: str) -> dict[str, str]:
    """Returns the `key=value` pairs in a TXT value. Returns none when a key has two values, as either may be wrong."""
    found: dict[str, str] = {}
    for token in unquote(value).split(","):
        key, _, text = token.partition("=")
        if found.setdefault(key, text) != text:
            return {}
    return found
