"""The plan of a Magnum module. It is computed before any write, so check mode shows what a real run does."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...core.errors import Refusal
from ...core.text import clean, printable
from ...domain.create.backend import Update
from ...providers.openstack.client.magnum import Magnum, Record

HIDDEN = "********"
_SECRET_LABEL = re.compile(r"passw|secret|token|_key$", re.IGNORECASE)
URL_PASSWORD = re.compile(r"(://[^:/@\s]*:)([^/\s]+)(@)")
# Fields that may hold a name or an id, each with the service and collection in which to look it up.
_NAMED = {
    "flavor_id": ("nova", "flavors"),
    "master_flavor_id": ("nova", "flavors"),
    "image_id": ("glance", "images"),
    "external_network_id": ("neutron", "networks"),
    "fixed_network": ("neutron", "networks"),
    "fixed_subnet": ("neutron", "subnets"),
}


class MagnumAction(NamedTuple):
    text: str
    # Sends the request. If its argument is true, it also waits until Magnum has finished.
    run: Callable[[bool], object]
    # For create's summary, in place of `text`: what a new resource gets, and the values that change.
    detail: str = ""
    updates: Sequence[Update] = ()


@dataclass
class Changes:
    # `before` is the current record, and `after` the fields that the actions change. `after` is None for a delete.
    before: Record
    after: Record | None
    # Reads the record once the actions have run.
    read: Callable[[], Record]
    actions: list[MagnumAction] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # For a field of `after` that differs from the option behind it: the option's name, and its old and new values.
    as_options: dict[str, tuple[str, Any, Any]] = field(default_factory=dict)

    def apply(self, magnum: Magnum, wait: bool = True) -> None:
        """Runs the actions in order.

        Magnum accepts one change at a time, so wait=False applies only to the last one.
        """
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
        after = dict(self.after or {})
        for key, (option, old, new) in self.as_options.items():
            del after[key]
            after[option] = new
            if key in before:
                del before[key]
                before[option] = old
        return {"before": masked(before), "after": masked(after)}


def given(**fields: object) -> Record:
    """The fields that are not None, in the form that Magnum stores. False and 0 are kept."""
    return {name: _as_stored(value) for name, value in fields.items() if value is not None}


def _as_stored(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {clean(key): _label_text(inner) for key, inner in value.items()}
    return clean(value) if isinstance(value, str) else value


def _label_text(value: object) -> str:
    """A label's value as text. Magnum would store YAML's true as "True", which some drivers do not read as true."""
    if isinstance(value, (Mapping, list)):
        raise Refusal("A label's value is a list or a mapping.", "Magnum stores only text: give it as a string.")
    return str(value).lower() if isinstance(value, bool) else "" if value is None else str(value)


def differing(magnum: Magnum, record: Record, wanted: Record) -> Record:
    return {name: value for name, value in wanted.items() if not _same(magnum, name, record.get(name), value)}


def _same(magnum: Magnum, name: str, stored: Any, wanted: Any) -> bool:
    if stored == wanted or (not stored and wanted in ({}, [])):
        return True
    if name not in _NAMED or not stored:
        return False
    service, collection = _NAMED[name]
    # The values are the same only if one is the name and the other the id of one resource.
    queries = [{}] if service == "nova" else [{"name": stored}, {"name": wanted}]
    records = (r for query in queries for r in magnum.listing(f"/{collection}", collection, service, **query))
    return any({record["id"], record["name"]} == {stored, wanted} for record in records)


def refuse_fixed(magnum: Magnum, what: str, record: Record, wanted: Record, rewritten: Iterable[str] = ()) -> None:
    """Refuses if `wanted` differs from the record in a field that Magnum cannot change.

    It ignores extra labels, which drivers add, and the fields and labels in `rewritten`, which an upgrade changes.
    """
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


def masked(record: Mapping[str, Any]) -> Record:
    """The record without its links, and with the passwords in labels and proxy URLs masked."""
    return {name: _masked_value(value, name) for name, value in record.items() if name != "links"}


def _masked_value(value: object, key: str) -> object:
    if isinstance(value, Mapping):
        return masked(value)
    if isinstance(value, list):
        return [_masked_value(inner, key) for inner in value]
    if isinstance(value, str) and value:
        return HIDDEN if _SECRET_LABEL.search(key) else URL_PASSWORD.sub(rf"\1{HIDDEN}\3", value)
    return value
