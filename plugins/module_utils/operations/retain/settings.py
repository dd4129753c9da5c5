"""The options of cluster_retain."""

from __future__ import annotations

from dataclasses import dataclass

from ...core.settings import Options
from ...core.text import clean, items


@dataclass(frozen=True)
class RetainSettings:
    ids: tuple[str, ...]
    addresses: tuple[str, ...]
    names: tuple[str, ...]
    kinds: tuple[str, ...]
    # Which of the options id, address, name and kind were set to an empty value.
    empty_selectors: tuple[str, ...]
    mark: str | None
    retain_until: str
    # True for state=absent.
    clears: bool

    @classmethod
    def parse(cls, options: Options) -> RetainSettings:
        given = [name for name in ("id", "address", "name", "kind") if options.get(name) is not None]
        return cls(
            ids=items(options.get("id")),
            addresses=items(options.get("address")),
            # A name may contain a comma or a quote, so `items` must not split it.
            names=tuple(filter(None, map(clean, options.get("name") or ()))),
            kinds=items(options.get("kind")),
            empty_selectors=tuple(name for name in given if not items(options[name])),
            mark=options.get("mark"),
            retain_until=clean(options.get("retain_until")),
            clears=options.get("state") == "absent",
        )
