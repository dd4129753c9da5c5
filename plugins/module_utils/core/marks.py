"""The marks that this collection writes and reads. A mark is a tag, a metadata entry, or a word in a description."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Container, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from . import keep_words
from .cluster import Cluster, escape
from .model import Resource

OWNER = "cluster-owner"
RELEASED = "cluster-released"
# The full key of the cluster that released an address, where RELEASED holds only its name or id.
RELEASED_BY = "cluster-released-by"
# On a resource that a teardown left because it may be the user's. The value is the cluster's key. It proves nothing.
UNPROVEN = "cluster-unproven"
PROTECTED = "cluster-protected"
EXPIRES = "cluster-expires"
ROLE = "cluster-role"
# On each resource that molecule_create.yml makes. Its value is the CI pipeline.
MOLECULE = "cluster-molecule"
RETAIN = "retain"
RETAIN_UNTIL = "retain-until"
# The role of a volume that is a node's own disk, not data.
NODE_DISK = "node-disk"

OUR_KEYS = frozenset({OWNER, RELEASED, RELEASED_BY, UNPROVEN, PROTECTED, EXPIRES, ROLE, MOLECULE, RETAIN, RETAIN_UNTIL})
# The longest value that fits beside any of our keys in a tag of 60 characters (Nova), and of 255.
SHORT_VALUE = 43
LONG_VALUE = 238

_OFF = frozenset({"false", "no", "0"})
_PROTECTED = re.compile(r"cluster[-_. ]?protected")
# Matches these marks as whole words in a description. keep_words.py finds the keep marks.
_EXACT = re.compile(
    rf"(?<![^\s,;])({OWNER}|{RELEASED}|{EXPIRES}|{ROLE}|{MOLECULE})(?:=([^\s,;]*))?(?![^\s,;])", re.IGNORECASE
)


class Mark(NamedTuple):
    key: str  # in lower case
    value: str = ""

    def __str__(self) -> str:
        return f"{self.key}={self.value}" if self.value else self.key

    @property
    def slashed_key(self) -> str:
        """The key with `:` read as `/`. We write a colon where a service does not accept a slash."""
        return self.key.replace(":", "/")

    @property
    def switched_on(self) -> bool:
        return self.value.lower() not in _OFF

    @property
    def retains(self) -> bool:
        """True for `retain`, and for a word that means the same, such as `keep` or `do-not-delete`."""
        in_value = self.key not in (OWNER, RELEASED, RELEASED_BY, ROLE) and keep_words.says_do_not_delete(self.value)
        return in_value or (keep_words.means_retain(self.key) and self.switched_on)

    @property
    def is_keep_mark(self) -> bool:
        """True for every retain or protection mark. Code that rewrites a resource's marks must preserve these."""
        return self.retains or self.key in (RETAIN, RETAIN_UNTIL, PROTECTED)


class _Written(NamedTuple):
    mark: Mark
    start: int
    end: int


@lru_cache(maxsize=4096)
def parse(tag: str) -> Mark:
    """Parses a tag as `key=value`. Looser forms of a keep mark work too, such as `retain true` and `[retain: yes]`."""
    text = tag.strip().strip("()[]\"'")
    phrase = next(keep_words.phrases(text), None)
    if phrase and phrase.start == 0:
        after_key = text.lower().index(phrase.key.lower()) + len(phrase.key)
        return _mark(phrase.key, text[after_key:].lstrip(" :=").rstrip(".!"))
    return _mark(*tag.partition("=")[::2])


def _mark(key: str, value: object) -> Mark:
    lowered = key.strip().lower()
    if keep_words.means_retain_until(lowered):
        lowered = RETAIN_UNTIL
    return Mark(PROTECTED if _PROTECTED.fullmatch(lowered) else lowered, str(value).strip())


@lru_cache(maxsize=4096)
def _written_in(text: str) -> tuple[_Written, ...]:
    found = [_Written(_mark(match[1], match[2] or ""), *match.span()) for match in _EXACT.finditer(text)]
    found += [
        _Written(_mark(phrase.key, phrase.value), phrase.start, phrase.end)
        for phrase in keep_words.phrases(text)
        if not any(other.start <= phrase.start < other.end for other in found)
    ]
    return tuple(sorted(found, key=lambda written: written.start))


def in_description(description: str) -> list[Mark]:
    """Finds our marks in a description, and words such as `keep` that mean `retain`."""
    return [written.mark for written in _written_in(description)]


def without(description: str, keys: Container[str]) -> str:
    """Returns the description without the marks that have one of these keys."""
    found = [written for written in _written_in(description) if written.mark.key in keys]
    if not found:
        return description
    rest = re.sub(r"\(\s*\)|\[\s*\]", "", " ".join(_between(description, found)))
    return " ".join(word for word in rest.split() if word.strip(",;.!"))


def _between(text: str, found: Sequence[_Written]) -> list[str]:
    starts, ends = [0, *(written.end for written in found)], [*(written.start for written in found), len(text)]
    return [text[start:end] for start, end in zip(starts, ends, strict=True)]


def around_marks(description: str) -> list[str]:
    """The pieces of text before, between and after the marks. A description with no mark is one piece."""
    return _between(description, _written_in(description))


def quoted_marks(resource: Resource) -> Iterator[tuple[Mark, str]]:
    """Yields each of the resource's marks, with the original text for the report to quote."""
    for tag in resource.seen_tags:
        yield parse(tag), tag.strip()
        if " " in tag or ";" in tag:  # a tag such as "audit - do not delete"
            yield from ((found.mark, tag) for found in _written_in(tag) if found.start and found.mark.key != OWNER)
    for key, value in resource.seen_metadata.items():
        yield _mark(key, value), f"{key}={value}" if value else key
    description = resource.seen_description
    for mark, start, end in _written_in(description) if description else ():
        yield mark, description[start:end]


def marks_of(resource: Resource) -> Iterator[Mark]:
    return (mark for mark, _ in quoted_marks(resource))


def values(resource: Resource, key: str) -> list[str]:
    return list(dict.fromkeys(mark.value for mark in marks_of(resource) if mark.key == key))


def is_protected(resource: Resource) -> bool:
    return any(mark.key == PROTECTED and mark.switched_on for mark in marks_of(resource))


def is_retained(resource: Resource) -> bool:
    """Whether the resource has a retain mark with no end date."""
    return any(mark.retains for mark in marks_of(resource))


def shortened(value: str, limit: int = LONG_VALUE) -> str:
    if len(value) <= limit:
        return value
    return f"{value[: limit - 13]}~{_digest(value)}"


def spellings(value: str) -> frozenset[str]:
    """The forms that a value can have in a tag: whole, or shortened to fit 255 or 60 characters."""
    return frozenset({value, shortened(value), shortened(value, SHORT_VALUE)})


def released_values(cluster: Cluster) -> frozenset[str]:
    """What a cluster-released mark may hold for this cluster: its name, its id, or its key."""
    keys = spellings(cluster.key)
    names = spellings(escape(cluster.name)) | spellings(escape(cluster.id or cluster.name))
    return names | keys | {key.replace("/", ":") for key in keys}


def hashed_name(project_id: str, cluster_key: str, purpose: str) -> str:
    """Builds a name that identifies the owner, for a kind that holds no marks, such as a keypair or a server group."""
    readable = re.sub(r"[^A-Za-z0-9_-]", "-", f"{cluster_key[:40]}-{purpose[:40]}")
    return f"{readable}-{name_hash(project_id, cluster_key)}"


def name_hash(project_id: str, cluster_key: str) -> str:
    return _digest(f"{project_id}/{cluster_key}")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:12]
