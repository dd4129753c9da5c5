"""Reads the files in recorded/. Each line of a state is one record, without the fields that equal its kind's model."""

from __future__ import annotations

import json
import re
from datetime import datetime, timedelta, timezone
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent / "recorded"
# Every recording has these in place of the values that differ between labs and projects.
PROJECT_ID, PROJECT_NAME = "fa57" * 8, "project-fast"
USER_ID, USER_NAME = "05e2" * 8, "user-fast"
OTHER_PROJECT_ID = "07e2" * 8
PUBLIC_NETWORK_ID = "00000000-0000-4000-8000-000000000001"
PUBLIC_SUBNET_ID = "00000000-0000-4000-8000-000000000002"
IMAGE_ID = "00000000-0000-4000-8000-000000000003"
DEFAULT_GROUP_ID = "00000000-0000-4000-8000-000000000004"
TIME = re.compile(r"20\d\d-\d\d-\d\dT\d\d:\d\d:\d\d")

Records = list[tuple[str, dict]]


def url(service: str) -> str:
    return f"http://{service}.invalid"


def _lines(rows: list) -> str:
    return "".join(json.dumps(row, separators=(",", ":"), sort_keys=True) + "\n" for row in rows)


def save_documents(documents: dict[str, list]) -> None:
    (FOLDER / "documents.jsonl").write_text(_lines([*documents.items()]))


@cache
def documents() -> dict[str, list]:
    """The status and body of each reply that never changes, by "service path"."""
    return dict(map(json.loads, (FOLDER / "documents.jsonl").read_text().splitlines()))


def save_models(by_kind: dict[str, dict]) -> None:
    (FOLDER / "models.jsonl").write_text(_lines(sorted(by_kind.items())))
    models.cache_clear()


@cache
def models() -> dict[str, dict]:
    """One whole record of each kind."""
    return dict(map(json.loads, (FOLDER / "models.jsonl").read_text().splitlines()))


def save_state(name: str, labels: dict[str, str], records: Records) -> None:
    rows: list = [labels]
    for kind, record in sorted(records, key=lambda row: row[0]):
        model = models()[kind]
        own = {field: value for field, value in record.items() if field not in model or model[field] != value}
        rows.append([kind, own, *sorted(model.keys() - record.keys())])
    (FOLDER / f"{name}.jsonl").write_text(_lines(rows))


@cache
def _expanded(name: str) -> str:
    labels, *rows = map(json.loads, (FOLDER / f"{name}.jsonl").read_text().splitlines())
    records = [
        (kind, {field: value for field, value in {**models()[kind], **own}.items() if field not in absent})
        for kind, own, *absent in rows
    ]
    text = json.dumps([labels, records])
    newest = datetime.fromisoformat(max(TIME.findall(text))).replace(tzinfo=timezone.utc)
    shift = datetime.now(timezone.utc) - timedelta(hours=1) - newest
    return TIME.sub(lambda found: f"{datetime.fromisoformat(found[0]) + shift:%Y-%m-%dT%H:%M:%S}", text)


def state(name: str) -> tuple[dict[str, str], Records]:
    """A recorded state's labels and records, with the times shifted so that it was built an hour ago."""
    labels, records = json.loads(_expanded(name))
    return labels, records
