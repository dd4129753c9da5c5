"""TXT values that hold `key=value` pairs."""

from __future__ import annotations

import re

_STRING = re.compile(r'"((?:[^"\\]|\\.)*)"', re.DOTALL)
_STRINGS = re.compile(rf"(?:{_STRING.pattern}\s*)+", re.DOTALL)
_LONGEST_STRING = 255


def unquote(value: str) -> str:
    """The text of a value, which a long one spreads over several quoted strings."""
    value = value.strip()
    return "".join(_STRING.findall(value)) if _STRINGS.fullmatch(value) else value


def quote(text: str) -> str:
    return " ".join(f'"{text[at : at + _LONGEST_STRING]}"' for at in range(0, len(text), _LONGEST_STRING))


def pairs(value: str) -> dict[str, str]:
    """Empty when a key has two different values, since either reading could be the wrong one."""
    found: dict[str, str] = {}
    for token in unquote(value).split(","):
        key, _, text = token.partition("=")
        if found.setdefault(key, text) != text:
            return {}
    return found
