"""The marks that this collection writes and reads."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator
from typing import NamedTuple

from .model import Resource

OWNER = "cluster-owner"
RELEASED = "cluster-released"
PROTECTED = "cluster-protected"
EXPIRES = "cluster-expires"
ROLE = "cluster-role"
RETAIN = "retain"
RETAIN_UNTIL = "retain-until"
# The role of a volume that is a node's own disk, not data.
NODE_DISK = "node-disk"

OUR_KEYS = frozenset({OWNER, RELEASED, PROTECTED, EXPIRES, ROLE, RETAIN, RETAIN_UNTIL})
# The longest value that fits beside any of our keys in a tag of 60 characters (Nova), and of 255.
SHORT_VALUE = 43
LONG_VALUE = 238

_OFF = frozenset({"false", "no", "0"})
_LOOSE_KEEP = re.compile(r"(retain(?:[-_]until)?|cluster[-_]protected)\s*:(.*)", re.IGNORECASE | re.DOTALL)
_SPACED_KEEP = re.compile(r"(?<![^\s,;])(retain(?:[-_]until)?|cluster[-_]protected) *[:=] *(?=\S)", re.IGNORECASE)
_KEEP_SPELLINGS = {"retain_until": RETAIN_UNTIL, "cluster_protected": PROTECTED}


class Mark(NamedTuple):
    key: str  # in lower case
    value: str = ""

    def __str__(self) -> str:
        return f"{self.key}={self.value}" if self.value else self.key

    @property
    def slashed_key(self) -> str:
        """A colon stands for the slash where a service cannot hold one."""
        return self.key.replace(":", "/")

    @property
    def switched_on(self) -> bool:
        return self.value.lower() not in _OFF


def parse(tag: str) -> Mark:
    # A slip in a keep mark's spelling must not cost the resource.
    loose = _LOOSE_KEEP.fullmatch(tag.strip())
    key, value = loose.groups() if loose else tag.partition("=")[::2]
    return _mark(key, value)


def _mark(key: str, value: object) -> Mark:
    lowered = key.strip().lower()
    return Mark(_KEEP_SPELLINGS.get(lowered, lowered), str(value).strip())


def tightened(description: str) -> str:
    """With `retain: yes` as one word."""
    return _SPACED_KEEP.sub(r"\1=", description)


def in_description(description: str) -> list[Mark]:
    """Our marks among a description's words. In prose, a bare "retain" is only a word."""
    words = [word for word in re.split(r"[\s,;]+", tightened(description)) if word]
    found = [mark for mark in map(parse, words) if mark.key in OUR_KEYS]
    return found if len(found) == len(words) else [mark for mark in found if mark != Mark(RETAIN)]


def marks_of(resource: Resource) -> Iterator[Mark]:
    """Every tag and metadata entry, and our own marks in the description."""
    yield from map(parse, resource.seen_tags)
    for key, value in resource.seen_metadata.items():
        yield _mark(key, value)
    if resource.seen_description:
        lowered = resource.seen_description.lower()
        if "cluster-" in lowered or RETAIN in lowered:
            yield from in_description(resource.seen_description)


def values(resource: Resource, key: str) -> list[str]:
    return list(dict.fromkeys(mark.value for mark in marks_of(resource) if mark.key == key))


def is_protected(resource: Resource) -> bool:
    return any(mark.key == PROTECTED and mark.switched_on for mark in marks_of(resource))


def shortened(value: str, limit: int = LONG_VALUE) -> str:
    if len(value) <= limit:
        return value
    return f"{value[: limit - 13]}~{_digest(value)}"


def spellings(value: str) -> frozenset[str]:
    """Each way in which a tag may hold the value."""
    return frozenset({value, shortened(value), shortened(value, SHORT_VALUE)})


def hashed_name(project_id: str, cluster_key: str, purpose: str) -> str:
    """The name for a kind that holds no marks, such as a keypair or a server group."""
    readable = re.sub(r"[^A-Za-z0-9_-]", "-", f"{cluster_key[:40]}-{purpose[:40]}")
    return f"{readable}-{name_hash(project_id, cluster_key)}"


def name_hash(project_id: str, cluster_key: str) -> str:
    return _digest(f"{project_id}/{cluster_key}")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:12]
