"""Kinds, counts and resources as people write them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

_ACRONYM = re.compile(r"\b(ip|dns|vm|l7|cns|capi|drs)\b")


def kind_words(kind: str) -> str:
    return _ACRONYM.sub(lambda match: match[0].upper(), kind.replace("_", " "))


def counted(number: int, kind: str) -> str:
    """`1 port`, `2 floating IPs`, `3 L7 policies`."""
    words = kind_words(kind)
    if number == 1:
        return f"1 {words}"
    if re.search(r"[^aeiou]y$", words):
        return f"{number} {words[:-1]}ies"
    return f"{number} {words}{'es' if words.endswith('s') else 's'}"


def tally(kinds: Iterable[str]) -> str:
    return ", ".join(counted(number, kind) for kind, number in Counter(kinds).items())


def label(kind: str, id: str, name: str) -> str:
    return f"{kind_words(kind)} {name} ({id})" if name and name != id else f"{kind_words(kind)} {id}"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith(".") else ".")
