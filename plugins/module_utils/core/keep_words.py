"""Recognises the ways in which people write "keep this", such as `keep`, `do-not-delete` and `retain until`.

The patterns are broad on purpose, because a missed keep mark means a deleted resource.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

# "Do not remove" is missing on purpose: the OpenShift installer writes it on its own vSphere tag category.
_DONT_DELETE = "(?:do-?not|don['\u2019]?t|never)-?delete".replace("-?", "[-_. ]?")
_WORDS = f"retain|keep|preserve|protected|{_DONT_DELETE}|no-?delete|delet(?:e|ion)-?protection".replace("-?", "[-_. ]?")
_WORD = rf"(?:{_WORDS})(?:[-_](?:me|this|forever|always))?"
_UNTIL = rf"(?:{_WORDS})[-_. ]?until"
# Matches a keep word used as a tag or metadata key, with or without a prefix such as `example.com/`.
_KEY = re.compile(rf"(?:[a-z0-9-]+(?:\.[a-z0-9-]+)+[/:])?(?:(?P<until>{_UNTIL})|{_WORD}|{_DONT_DELETE}[-_][\w-]+)")
_IN_TEXT = re.compile(
    rf"""
    (?<![\w/.=-])
    (?<!not\ )(?<!n't\ )(?<!never\ )(?<!no\ need\ to\ )
    # An installer's text may name a cluster, a namespace or an Ingress that is called "keep".
    (?<!from\ cluster\ )(?<!balancer\ in\ cluster\ )(?<!openstack\ cluster\ )
    (?!(?<=ingress\ )[\w-]+\ in\ namespace\ |(?<=namespace\ )[\w-]+\ from\ cluster\ )
    (?!keep\ alive)
    (?:please\ )?
    (?:
        (?P<dated>{_UNTIL}) (?:\ *[:=]\ *|\ +|$) (?P<date>[^\s,;()\[\]]*)
      | (?P<key>cluster[-_]protected|{_WORD}) (?![\w/-]|\.\w)
        # After a space, a value counts only at the end of a clause: "retain: no one may delete this" has none.
        (?: =(?P<value>[^\s,;()\[\]]+) | \ *[:=]\ *(?P<spaced>[^\s,;()\[\]]+)(?=\s*(?:$|[,;)\]\n]|[\w-]+=)) )?
    )
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Matches "do not delete" in a value, but not inside JSON such as kubectl's last-applied-configuration annotation.
_IN_VALUE = re.compile(rf"(?:[^{{]*\s)?{_DONT_DELETE}", re.IGNORECASE)


class Phrase(NamedTuple):
    key: str
    value: str
    # Where the phrase starts and ends in the text.
    start: int
    end: int


def means_retain(key: str) -> bool:
    """Whether a lower-case key, such as `keep` or `do-not-delete`, means `retain`."""
    match = _KEY.fullmatch(key)
    return bool(match and not match["until"])


def means_retain_until(key: str) -> bool:
    match = _KEY.fullmatch(key)
    return bool(match and match["until"])


def says_do_not_delete(value: str) -> bool:
    """Whether a value keeps the resource whatever its key is, as in `note=do not delete`."""
    return bool(_IN_VALUE.match(value))


def phrases(text: str) -> Iterator[Phrase]:
    for match in _IN_TEXT.finditer(text):
        value = match["date"] or match["value"] or match["spaced"] or ""
        yield Phrase(match["dated"] or match["key"], value.strip("\"'").rstrip(".!"), *match.span())
