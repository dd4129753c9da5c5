"""name_pattern: shell patterns, with the `!` and `&` of Ansible's host patterns."""

from __future__ import annotations

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase

from ...core.cluster import Cluster
from ...core.errors import Refusal
from ...core.text import clean, printable

# Refuses other syntax, such as the regular expression `ci-.*`. Misreading a pattern could delete a spared cluster.
_PATTERN = re.compile(r"[!&]?(?![-~])(?:[\w.*?/@%=-]|\[[!^]?[\w.-]+\])+(?<!\.\*)")


@dataclass(frozen=True)
class Patterns:
    any_of: tuple[str, ...] = ()
    all_of: tuple[str, ...] = ()
    none_of: tuple[str, ...] = ()

    @classmethod
    def parse(cls, value: object) -> Patterns:
        """Splits the list itself, because text.items would strip the bracket from `ci-[0-9]`."""
        text = "\n".join(map(clean, value if isinstance(value, (list, tuple)) else [value]))
        text = re.sub(r"(?m)^\s*- |['\"]", "", text)
        patterns = [piece for piece in map(clean, re.split(r"[,;:\s]+", text)) if piece]
        for pattern in patterns:
            if not _PATTERN.fullmatch(pattern):
                raise Refusal(
                    f"name_pattern '{printable(pattern[:100])}' is not a shell pattern.",
                    "Use *, ? and [], and ! to spare a name, as in ci-*,!ci-prod. It is not a regular expression.",
                )
        return cls(
            tuple(pattern for pattern in patterns if pattern[0] not in "!&"),
            tuple(pattern[1:] for pattern in patterns if pattern[0] == "&"),
            tuple(pattern[1:] for pattern in patterns if pattern[0] == "!"),
        )

    def picking(self, cluster: Cluster) -> str:
        """The first pattern without `!` or `&` that matches the cluster, or an empty string."""
        return next((pattern for pattern in self.any_of if _matches(cluster, pattern)), "")

    def sparing(self, cluster: Cluster) -> str:
        """The `!` or `&` pattern that rules the cluster out. `!` also matches the key or id, ignoring case."""
        names = [name.lower() for name in (cluster.name, cluster.key, cluster.id) if name]
        for pattern in self.none_of:
            if _matches(cluster, pattern) or any(_fits(name, pattern.lower()) for name in names):
                return f"!{pattern}"
        return next((f"&{pattern}" for pattern in self.all_of if not _matches(cluster, pattern)), "")


def _matches(cluster: Cluster, pattern: str) -> bool:
    return _fits(f"{cluster.namespace}/{cluster.name}" if "/" in pattern else cluster.name, pattern)


def _fits(name: str, pattern: str) -> bool:
    return fnmatchcase(name, pattern.replace("[^", "[!"))  # fnmatch negates only with !
