"""The plan that a preview writes and an approved run reads. Its JSON form is a stored format."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from ...core.cluster import Cluster
from ...core.durations import timestamp
from ...core.errors import Refusal
from ...core.files import LARGEST_INPUT_BYTES, load_json, read_json
from ...core.model import Outcome, Ref
from ...core.owner_tags import OwnerTag
from ...core.request import TEARDOWN, WHOLE_CLUSTER
from ...core.text import clean, moment, printable

FORMAT = 1
OPTION = "approved_plan"
PREVIEW_AGAIN = "Preview again with --check and plan_path, and approve the new plan."

_ACTIONS = {"delete": Outcome.DELETED, "release": Outcome.RELEASED}
_MASKS = ("********", "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER")
# Characters that are percent-encoded, because a plan is passed around as an Ansible variable. Ansible evaluates
# a string that has braces or starts with "#jinja2:" as a template, and "**" would look like no_log masking.
_UNSAFE = re.compile(r"[%{}#\x00-\x1f\x7f-\x9f\ud800-\udfff]|\*(?=\*)|(?<=VALUE_SPECIFIED)_")
# AWX passes the plan on as YAML, in which Ansible reads text such as 007, no or 2030-01-01 as another type. The first
# character of such text is percent-encoded too.
_NOT_TEXT_IN_YAML = re.compile(
    r"yes|no|true|false|on|off|null|[~=!&*]|<<|[-+]?(\.inf|\.nan|0[xb][\da-f_]+|\d[\d_:]*|[\d_:]*\.[\d_]*(e[-+]\d+)?)"
    r"|\d{4}-\d\d?-\d\d?([t ].*)?",
    re.IGNORECASE | re.ASCII,
)


class PlanItem(NamedTuple):
    ref: Ref
    name: str
    outcome: Outcome
    # Tells this resource from a later one with the same id, such as a re-created keypair. Stored as "birthmark".
    fingerprint: str


class PlanWrite(NamedTuple):
    """A write other than a delete or a release, such as hiding an address from Magnum."""

    ref: Ref
    name: str
    change: str


@dataclass(frozen=True)
class SavedPlan:
    cluster: Cluster
    places: Mapping[str, Mapping[str, str]]
    created_at: datetime
    expires_at: datetime
    items: tuple[PlanItem, ...]
    writes: tuple[PlanWrite, ...] = ()
    # An earlier version encoded less, so writing its plan again could give another checksum.
    checksum_as_read: str = field(default="", compare=False)
    operation: str = TEARDOWN
    owner_tags: tuple[OwnerTag, ...] = ()
    scope: str = WHOLE_CLUSTER

    @property
    def checksum(self) -> str:
        return self.checksum_as_read or str(self.as_dict()["checksum"])

    def as_dict(self) -> dict[str, Any]:
        body = {
            "format": FORMAT,
            "cluster": _encoded(name=self.cluster.name, namespace=self.cluster.namespace, id=self.cluster.id),
            "places": {provider: _encoded(**place) for provider, place in self.places.items()},
            "created_at": timestamp(self.created_at),
            "expires_at": timestamp(self.expires_at),
            **{
                action: [
                    _encoded(kind=item.ref.kind, name=item.name, id=item.ref.id, birthmark=item.fingerprint)
                    for item in self.items
                    if item.outcome is outcome
                ]
                for action, outcome in _ACTIONS.items()
            },
        }
        if self.operation != TEARDOWN:
            body["operation"] = self.operation
        if self.owner_tags:
            body["owner_tags"] = [_encoded(key=tag.key, value=tag.value) for tag in self.owner_tags]
        if self.scope != WHOLE_CLUSTER:
            body["teardown_scope"] = self.scope
        if self.writes:
            body["modify"] = [
                _encoded(kind=each.ref.kind, name=each.name, id=each.ref.id, change=each.change) for each in self.writes
            ]
        return {**body, "checksum": _checksum(body)}


def read_plan(value: object) -> SavedPlan:
    """`value` is the plan as a dictionary, its JSON text, or the path of its file."""
    document = _document(value)
    if not isinstance(document, Mapping) or ("format" not in document and "checksum" not in document):
        raise Refusal(f"{OPTION} is not a plan.", "Give the file that plan_path wrote, or the preview's artifact.")
    if "resources" in document or "clusters" in document:
        raise Refusal(f"{OPTION} is a report, not a plan.", "Give the file that plan_path wrote.")
    try:
        return _verified(document)
    except (KeyError, TypeError, ValueError, AttributeError, RecursionError):
        raise Refusal(f"{OPTION} is damaged: it is not as the preview wrote it.", PREVIEW_AGAIN) from None


def _document(value: object) -> Any:
    if not isinstance(value, str):
        return value
    text = clean(value)
    if text in _MASKS:
        raise _masked()
    if not text.startswith("{"):
        return read_json(text, OPTION)
    try:
        return load_json(text[:LARGEST_INPUT_BYTES].encode(), OPTION)
    except (ValueError, RecursionError):
        raise Refusal(f"{OPTION} is damaged: it is not valid JSON.", "Give the plan's path instead.") from None


def _verified(document: Mapping[str, Any]) -> SavedPlan:
    body = {key: _without_nulls(value) for key, value in document.items() if key != "checksum"}
    if any(mask in json.dumps(dict(document), default=str) for mask in _MASKS):
        raise _masked()
    if type(body["format"]) is int and body["format"] != FORMAT:
        raise Refusal(
            f"{OPTION} has format {printable(str(body['format'])[:20])}; this version reads format {FORMAT}.",
            PREVIEW_AGAIN,
        )
    # YAML reads an unquoted time as a datetime, and Ansible reformats it. Restore our format for the checksum.
    created_at, expires_at = moment(str(body["created_at"])), moment(str(body["expires_at"]))
    if not (created_at and expires_at):
        raise ValueError
    body.update(created_at=timestamp(created_at), expires_at=timestamp(expires_at))
    if document["checksum"] != _checksum(body):
        raise ValueError
    cluster = _decoded(body["cluster"])
    return SavedPlan(
        Cluster(cluster["name"], cluster["namespace"], cluster["id"]),
        {provider: _decoded(place) for provider, place in body["places"].items()},
        created_at,
        expires_at,
        tuple(
            PlanItem(Ref(item["kind"], item["id"]), item["name"], outcome, item["birthmark"])
            for action, outcome in _ACTIONS.items()
            for item in map(_decoded, body[action])
        ),
        tuple(
            PlanWrite(Ref(each["kind"], each["id"]), each["name"], each["change"])
            for each in map(_decoded, body.get("modify", ()))
        ),
        str(document["checksum"]),
        operation=str(body.get("operation", TEARDOWN)),
        owner_tags=tuple(OwnerTag(**_decoded(tag)) for tag in body.get("owner_tags", ())),
        scope=str(body.get("teardown_scope", WHOLE_CLUSTER)),
    )


def _without_nulls(value: Any) -> Any:
    """A plan holds no null. Ansible reads an empty string that AWX passes as one."""
    if isinstance(value, Mapping):
        return {key: _without_nulls(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_without_nulls(inner) for inner in value]
    return "" if value is None else value


def _masked() -> Refusal:
    return Refusal(
        f"{OPTION} was masked by no_log: Ansible has replaced text in it that is also part of a password or key.",
        "Give the file that plan_path wrote, which is never masked, or change that secret and preview again.",
    )


def _checksum(body: Mapping[str, Any]) -> str:
    """Detects accidental damage. It is not a signature: whoever can edit a plan can also run without one."""
    return "sha256:" + hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()


def _encoded(**fields: str) -> dict[str, str]:
    def spelt(match: re.Match[str]) -> str:
        return "%5F" if match[0] == "_" else quote(match[0], safe="", errors="surrogatepass")

    def as_text(text: str) -> str:
        return f"%{ord(text[0]):02X}{text[1:]}" if _NOT_TEXT_IN_YAML.fullmatch(text) else text

    return {name: as_text(_UNSAFE.sub(spelt, text)) for name, text in fields.items()}


def _decoded(fields: Mapping[str, str]) -> dict[str, str]:
    return {name: unquote(text, errors="surrogatepass") for name, text in fields.items()}
