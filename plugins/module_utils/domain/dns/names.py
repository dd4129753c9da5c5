"""Normalises DNS names to lower-case ASCII with no final dot."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Iterator

_LABEL = re.compile(r"(?!-)[a-z0-9_-]{1,63}(?<!-)")
LONGEST = 253


def canonical(served: str) -> str:
    """Normalises a name that a DNS service returned."""
    name = served.lower().removesuffix(".")
    return "*" + name[4:] if name.startswith("\\052.") else name


def parse(typed: str) -> str:
    """Normalises a name that a user typed. Raises ValueError with the reason when it is not a DNS name."""
    name = typed.strip().lower()
    if not name.isascii():
        name = _to_ascii(name)
    name = name.removesuffix(".")
    if "/" in name or ":" in name:
        raise ValueError("give the bare name, with no scheme, port or path")
    if address(name):
        raise ValueError("it is an address")
    for label in name.removeprefix("*.").split("."):
        if not _LABEL.fullmatch(label):
            raise ValueError(f"its label {label!r} is not 1 to 63 letters, digits, underscores and inner hyphens")
    if len(name) > LONGEST:
        raise ValueError(f"it is longer than {LONGEST} characters")
    return name


def _to_ascii(name: str) -> str:
    # Python's own codec follows IDNA 2003, which turns straße into strasse: another domain.
    try:
        import idna
    except ImportError:
        raise ValueError("an internationalised name needs the Python package idna") from None
    labels = idna.uts46_remap(name, std3_rules=False).split(".")
    return ".".join(label if label.isascii() else idna.alabel(label).decode() for label in labels)


def parse_or_none(typed: str) -> str | None:
    try:
        return parse(typed)
    except ValueError:
        return None


def within(name: str, ancestor: str) -> bool:
    """Whether a name is `ancestor` or below it. Whole labels count: `myexample.test` is not within `example.test`."""
    return name == ancestor or not ancestor or name.endswith("." + ancestor)


def lineage(name: str) -> Iterator[str]:
    """Yields the name and each parent domain: `a.b.c`, `b.c`, `c`."""
    while name:
        yield name
        name = name.partition(".")[2]


def is_gossip(name: str) -> bool:
    return canonical(name.strip()).endswith(".k8s.local")


def address(text: str) -> str | None:
    """Returns the normalised form of an IP address, or None when the text is not one."""
    try:
        return str(ipaddress.ip_address(text.strip()))
    except ValueError:
        return None


def readable(name: str) -> str:
    """Decodes the Punycode labels (`xn--`) of an internationalised name."""
    if "xn--" not in name:
        return name
    try:
        labels = name.split(".")
        return ".".join(part[4:].encode().decode("punycode") if part.startswith("xn--") else part for part in labels)
    except UnicodeError:
        return name
