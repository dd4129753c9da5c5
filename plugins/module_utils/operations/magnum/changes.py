"""What a module would do, worked out before anything is written, so that check mode and the real run agree."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...core.errors import Refusal
from ...core.text import clean, printable
from ...providers.openstack.client.magnum import Magnum, Record

HIDDEN = "********"
_SECRET_LABEL = re.compile(r"passw|secret|token|_key$", re.IGNORECASE)
URL_PASSWORD = re.compile(r"(://[^:/@\s]*:)([^/\s]+)(@)")
# Magnum stores these as they were typed, by name or by id: the service and the collection that tell.
_NAMED = {
    "flavor_id": ("nova", "flavors"),
    "master_flavor_id": ("nova", "flavors"),
    "image_id": ("glance", "images"),
    "external_network_id": ("neutron", "networks"),
    "fixed_network": ("neutron", "networks"),
    "fixed_subnet": ("neutron", "subnets"),
}


class Action(NamedTuple):
    text: str
    # Its argument says whether to wait for the end.
    run: Callable[[bool], object]


@dataclass
class Changes:
    # The record as it is, and the fields that the actions give it; `after` is None when it goes.
    before: Record
    after: Record | None
    # Reads the record once the actions have run.
    read: Callable[[], Record]
    actions: list[Action] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def apply(self, magnum: Magnum, wait: bool = True) -> None:
        """Magnum takes one change at a time, so only the last is not waited for."""
        for action in self.actions:
            magnum.say(action.text)
            action.run(wait or action is not self.actions[-1])

    @property
    def predicted(self) -> Record:
        return {} if self.after is None else {**self.before, **self.after}

    @property
    def diff(self) -> dict[str, Any]:
        keys = self.before if self.after is None else self.after
        before = {key: self.before[key] for key in keys if key in self.before}
        return {"before": shown(before), "after": shown(self.after or {})}


def given(options: Mapping[str, Any], fields: Mapping[str, str]) -> Record:
    """Magnum's fields for the options that were set. False and 0 are set; an omitted one is left to Magnum."""
    values = {name: options.get(option) for option, name in fields.items()}
    return {name: _as_stored(value) for name, value in values.items() if value is not None}


def _as_stored(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {clean(key): _label_text(inner) for key, inner in value.items()}
    return clean(value) if isinstance(value, str) else value


def _label_text(value: object) -> str:
    """Magnum would store YAML's true as "True", which the drivers' scripts do not all take for true."""
    if isinstance(value, (Mapping, list)):
        raise Refusal("A label's value is a list or a mapping.", "Magnum stores only text: give it as a string.")
    return str(value).lower() if isinstance(value, bool) else "" if value is None else str(value)


def at_least(options: Mapping[str, Any], **least: int) -> None:
    for name, lowest in least.items():
        if options.get(name) is not None and options[name] < lowest:
            raise Refusal(f"{name} is {options[name]}.", f"Give {lowest} or more.")


def differing(magnum: Magnum, record: Record, wanted: Record) -> Record:
    return {name: value for name, value in wanted.items() if not _same(magnum, name, record.get(name), value)}


def _same(magnum: Magnum, name: str, stored: Any, wanted: Any) -> bool:
    if stored == wanted or (not stored and wanted in ({}, [])):
        return True
    if name not in _NAMED or not stored:
        return False
    service, collection = _NAMED[name]
    # One of the two is the name and the other the id, or they are different things.
    queries = [{}] if service == "nova" else [{"name": stored}, {"name": wanted}]
    records = (r for query in queries for r in magnum.listing(f"/{collection}", collection, service, **query))
    return any({record["id"], record["name"]} == {stored, wanted} for record in records)


def refuse_fixed(magnum: Magnum, what: str, record: Record, wanted: Record, rewritten: Iterable[str] = ()) -> None:
    """Drivers add labels of their own, and an upgrade has `rewritten` some fields and labels."""
    others = {name: value for name, value in wanted.items() if name != "labels" and name not in rewritten}
    drift = [
        f"{name} is {record.get(name)!r}, not {value!r}" for name, value in differing(magnum, record, others).items()
    ]
    labels = record.get("labels") or {}
    for key, value in wanted.get("labels", {}).items():
        alike = labels.get(key) == value or (value in ("true", "false") and labels.get(key) == value.title())
        if not alike and key not in rewritten:
            drift.append(f"label {key} {'has another value' if key in labels else 'is not set'}")
    if drift:
        raise Refusal(
            printable(f"Magnum cannot change these on {what}: {'; '.join(drift)}."),
            "Give the present values, leave them out, or create a new one.",
        )


def shown(value: Any, key: str = "") -> Any:
    """Labels and proxy addresses may hold passwords."""
    if isinstance(value, Mapping):
        return {name: shown(inner, name) for name, inner in value.items() if name != "links"}
    if isinstance(value, list):
        return [shown(inner, key) for inner in value]
    if isinstance(value, str) and value:
        return HIDDEN if _SECRET_LABEL.search(key) else URL_PASSWORD.sub(rf"\1{HIDDEN}\3", value)
    return value
