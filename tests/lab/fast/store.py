"""The records of the fast tier, and its clock."""

from __future__ import annotations

import copy
import itertools
import uuid
from collections import defaultdict
from datetime import datetime, timedelta, timezone
from typing import Any

from tests.lab.fast import recordings

_CREATION_TIMES = ("created_at", "updated_at", "created", "updated", "creation_time", "data_timestamp")
# For a kind that has no recorded model.
_PLAIN_MODEL = {"id": "plain-model", "project_id": recordings.PROJECT_ID, "name": "", "description": "", "tags": []}


def key_of(record: dict) -> str:
    return record.get("uuid") or record["id"]


class Store:
    """Keypairs and Swift containers are kept by name. Fields that start with an underscore are never shown."""

    def __init__(self) -> None:
        self.records: dict[str, dict[str, dict]] = defaultdict(dict)
        self.clock_ahead = timedelta()
        self.serial = itertools.count(1)
        self.roles = ["member", "reader"]
        # Whether Nova only soft-deletes, and whether Cinder keeps a snapshot that a volume was made from, as on Ceph.
        self.soft_delete = self.ceph = False
        # Nova goes on showing the actions of these.
        self.deleted_servers: set[str] = set()

    def now(self) -> datetime:
        return datetime.now(timezone.utc) + self.clock_ahead

    def load(self, state: str) -> dict[str, str]:
        labels, records = recordings.state(state)
        for kind, record in records:
            self.records[kind][key_of(record)] = record
        return labels

    def all(self, kind: str, /, **fields: Any) -> list[dict]:
        return [record for record in self.records[kind].values() if all(record.get(f) == v for f, v in fields.items())]

    def get(self, kind: str, key: str | None) -> dict | None:
        return self.records[kind].get(key)

    def find(self, key: str) -> tuple[str, dict]:
        for kind, records in self.records.items():
            if key in records:
                return kind, records[key]
        raise KeyError(f"The fast tier holds no record {key!r}")

    def new(self, kind: str, /, **fields: Any) -> dict:
        """A copy of the kind's recorded model, with a new id, the present time and these fields."""
        model = recordings.models().get(kind, _PLAIN_MODEL)
        key = fields.get("uuid" if "uuid" in model else "id") or str(uuid.uuid4())
        record = _renamed(model, key_of(model), key)
        for field in _CREATION_TIMES:
            if record.get(field):
                record[field] = self.written_like(record[field])
        record.update({"name": ""} if "name" in record else {}, **copy.deepcopy(fields))
        self.records[kind][key] = record
        return record

    def written_like(self, time: str) -> str:
        """The current time, in the same format as the given time."""
        return recordings.TIME.sub(f"{self.now():%Y-%m-%dT%H:%M:%S}", time)

    def change(self, record: dict, /, **fields: Any) -> None:
        record.update(copy.deepcopy(fields))
        if "revision_number" in record and "revision_number" not in fields:
            record["revision_number"] += 1

    def remove(self, kind: str, *records: dict) -> None:
        for record in records:
            self.records[kind].pop(key_of(record), None)
            if kind == "server":
                self.deleted_servers.add(record["id"])


def _renamed(value: Any, old: str, new: str) -> Any:
    if isinstance(value, dict):
        return {field: _renamed(inner, old, new) for field, inner in value.items()}
    if isinstance(value, list):
        return [_renamed(inner, old, new) for inner in value]
    return value.replace(old, new) if isinstance(value, str) else value
