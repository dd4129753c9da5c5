"""Our TXT owner mark on the records that we publish. It has its own `heritage` value, so external-dns ignores it."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import quote, unquote

from . import names, txt

_HERITAGE = "clusterops.teardown"
_WILDCARD = "_wildcard."
_NAME = re.compile(r"_cluster-owner-(a|aaaa|cname)\.(.+)")


@dataclass(frozen=True)
class OwnMark:
    cluster: str  # The owning cluster's key.
    published: str = ""  # A digest of the record's values, to detect that someone has repointed it.

    @classmethod
    def read(cls, value: str) -> OwnMark | None:
        pairs = txt.pairs(value)
        if pairs.get("heritage") != _HERITAGE:
            return None
        return cls(*(unquote(pairs.get(key, "")) for key in ("cluster-owner", "published")))

    def value(self) -> str:
        pairs = {"cluster-owner": self.cluster, "published": self.published}
        tokens = [f"{key}={quote(text, safe='/@')}" for key, text in pairs.items() if text]
        return txt.quote(",".join([f"heritage={_HERITAGE}", *tokens]))


def digest(values: Iterable[str]) -> str:
    spelled = sorted(names.address(value) or names.canonical(value) for value in values)
    return hashlib.sha256(" ".join(spelled).encode()).hexdigest()[:12]


def name_for(name: str, kind: str) -> str:
    """Returns the name of a record's TXT mark, such as `_cluster-owner-a.api.example.com`.

    It lies below the record, because a CNAME cannot share its name and a name beside a zone's apex is outside the zone.
    """
    return f"_cluster-owner-{kind.lower()}.{_WILDCARD + name[2:] if name.startswith('*.') else name}"


def target(mark: str) -> tuple[str, str] | None:
    """The name and type of the record that a mark's name stands for."""
    match = _NAME.fullmatch(mark)
    if not match:
        return None
    name = match[2]
    return "*." + name.removeprefix(_WILDCARD) if name.startswith(_WILDCARD) else name, match[1].upper()
