"""Reads external-dns's TXT registry: the owner id in a TXT value, and the record that a TXT name refers to."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from . import txt
from .model import RecordSet

# Owner ids that any cluster may have.
GENERIC_OWNERS = frozenset({"", "default", "kubernetes"})
TYPES = ("a", "aaaa", "cname", "ns", "mx", "ptr", "srv", "naptr", "txt", "dname")
_TEMPLATE = "%{record_type}"
# With --txt-encrypt-enabled a mark is Base64 of a nonce, the gzipped text and a tag: more than 80 bytes.
_ENCRYPTED = re.compile(r"(?:[A-Za-z0-9+/]{4}){27,}(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?")


def owner(value: str) -> str | None:
    """Returns the owner id in a TXT value.

    It is empty when the entry names no owner, and None when the value is not external-dns's.
    """
    if "heritage=external-dns" not in txt.unquote(value):
        return None
    pairs = txt.pairs(value)
    if not pairs:
        return ""
    return pairs.get("external-dns/owner", "") if pairs.get("heritage") == "external-dns" else None


def may_be_encrypted(record: RecordSet) -> bool:
    """Whether a TXT set has the shape of an encrypted mark. Without the key, the shape is all that can be checked."""
    return (
        record.type == "TXT" and len(record.values) == 1 and bool(_ENCRYPTED.fullmatch(txt.unquote(record.values[0])))
    )


@dataclass(frozen=True)
class Reading:
    name: str
    type: str | None  # None for external-dns's old format, whose TXT names do not include the type.


@dataclass(frozen=True)
class Naming:
    """The external-dns options that shape a TXT mark's name. They cannot be read from DNS, so the user gives them."""

    prefix: str = ""
    suffix: str = ""
    wildcard: str = ""

    def readings(self, mark: str) -> list[Reading]:
        """Returns the records that a TXT name may refer to, with external-dns's own choice first."""
        found = []
        templated = _TEMPLATE in self.prefix + self.suffix
        for kind in (*TYPES, ""):
            prefix, suffix = (affix.replace(_TEMPLATE, kind) for affix in (self.prefix, self.suffix))
            if name := _strip(mark, f"{prefix}{kind}-" if kind and not templated else prefix, suffix):
                found.append(Reading(name, kind.upper() or None))
        return found

    def names_for(self, reading: Reading) -> Iterator[str]:
        """Yields the record names that fit a reading.

        With the wildcard replacement `any`, `any.apps` may also mean `*.apps`.
        """
        yield reading.name
        host, _, rest = reading.name.partition(".")
        if host == self.wildcard:
            yield f"*.{rest}"


def _strip(mark: str, prefix: str, suffix: str) -> str | None:
    if not mark.startswith(prefix):
        return None
    labels = mark[len(prefix) :].split(".")
    width = suffix.count(".") + 1
    head, rest = ".".join(labels[:width]), labels[width:]
    host = head.removesuffix(suffix)
    if not (head.endswith(suffix) and host and rest) or "." in host:
        return None
    return ".".join([host, *rest])


def lookalikes(mark: str) -> Iterator[str]:
    """Names that the mark could stand for under some prefix, suffix or wildcard replacement. They prove nothing."""
    labels = mark.split(".")
    kind, dash, untyped = labels[0].partition("-")
    typed = bool(dash) and kind in TYPES
    # A prefix may hold dots. For a name in the default `a-<host>` format, allow only one, or every parent domain would
    # match.
    for at, label in enumerate(labels[:-1][: 2 if typed else None]):
        yield from (".".join([label[start:], *labels[at + 1 :]]) for start in range(len(label)))
    # A suffix may hold dots too.
    starts = {first[:end] for first in (labels[0], untyped if typed else "") for end in range(1, len(first) + 1)}
    for at in range(1, len(labels)):
        yield from (".".join([host, *labels[at:]]) for host in (*starts, "*"))


def may_have_type(mark: str, kind: str) -> bool:
    """Whether the mark's name spells the type. An affix may be joined to it with no separator."""
    return kind.lower() in (mark if kind == "AAAA" else re.split(r"[-_.]", mark))
