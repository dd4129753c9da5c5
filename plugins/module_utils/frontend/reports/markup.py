"""Builds HTML. Every string is escaped unless `tag` made it, so a resource's name cannot inject markup."""

from __future__ import annotations

import hashlib
from base64 import b64encode
from collections.abc import Iterable, Sequence
from html import escape

from ...core.text import printable
from .style import STYLE

# This Content-Security-Policy forbids network requests, and every script but the one whose hash `page` adds.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


class Markup(str):
    """A string that is HTML already, and is not escaped again."""


def _html(content: object) -> str:
    if isinstance(content, Markup):
        return content
    if isinstance(content, (str, int)):
        return escape(printable(str(content)))
    return "".join(map(_html, content)) if isinstance(content, Iterable) else ""


def tag(element: str, *content: object, **attributes: str) -> Markup:
    """`element` may carry classes, as in `span.chip.failed`. None in the content is left out."""
    name, *classes = element.split(".")
    pairs = {**({"class": " ".join(classes)} if classes else {}), **attributes}
    opening = "".join(f' {key}="{escape(value)}"' for key, value in pairs.items())
    return Markup(f"<{name}{opening}>{_html(content)}</{name}>")


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], kind: str = "plain") -> Markup:
    head = tag("thead", tag("tr", (tag("th", heading, scope="col") for heading in headings)))
    body = tag("tbody", (tag("tr", (tag("td", cell) for cell in row)) for row in rows))
    return tag("div.scrolls", tag(f"table.{kind}", head, body))


def folded(summary: object, *content: object, shown: bool = False) -> Markup:
    return tag("details", tag("summary", summary), content, **({"open": ""} if shown else {}))


def page(title: str, *content: object, script: str = "") -> str:
    digest = b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"{_POLICY}; script-src 'sha256-{digest}'" if script else _POLICY
    body = tag("body", tag("main", content), tag("script", Markup(script)) if script else None)
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"{tag('title', title)}<style>{STYLE}</style></head>{body}</html>\n"
    )
