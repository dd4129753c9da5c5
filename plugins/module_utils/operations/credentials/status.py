"""The record at status_path: the last condition, and whether provisioning ever began. A stored format."""

from __future__ import annotations

import fcntl
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ...core.discovery.provider import Context
from ...core.errors import Refusal
from ...core.file_output import write_json
from ...core.files import read_json
from ...core.request import Request
from ...core.text import moment, printable
from ...domain.run_files import RunFiles
from .condition import STATUSES, TYPE, Condition
from .settings import StatusSettings

FORMAT = 1
OPTION = "status_path"


@dataclass(frozen=True)
class Status:
    # Empty in a record that only credential checks have written.
    name: str = ""
    namespace: str = ""
    # None until a create has run. A credential check alone cannot know whether anything was ever created.
    provisioning_began: bool | None = None
    # For each provider, the endpoint and project that the create used.
    places: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    condition: Condition | None = None

    def is_for(self, request: Request) -> bool:
        return (self.name, self.namespace) == (request.name, request.namespace)

    @property
    def cluster(self) -> str:
        return printable(f"{self.namespace}/{self.name}" if self.namespace else self.name)

    def as_dict(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "cluster": {"name": self.name, "namespace": self.namespace},
            "provisioning_began": self.provisioning_began,
            "places": {provider: dict(place) for provider, place in self.places.items()},
            "condition": self.condition.as_dict() if self.condition else None,
        }


def parse(document: object) -> Status:
    """Ignores unknown keys. The ValueError never quotes the content, since a wrong path may lead to a secret."""
    if not isinstance(document, dict) or type(document.get("format")) is not int:
        raise ValueError("it has no format number")
    if document["format"] != FORMAT:
        raise ValueError(f"it is not in format {FORMAT}, the only one that this version reads")
    began = document.get("provisioning_began", "")
    if began is not None and not isinstance(began, bool):
        raise ValueError("provisioning_began is not true, false or null")
    cluster = _texts(document.get("cluster"), "cluster", "name", "namespace")
    if began is not None and not cluster["name"]:
        raise ValueError("it names no cluster")
    if not isinstance(document.get("places"), dict):
        raise ValueError("places is not an object")
    places = {provider: _texts(place, "an entry of places") for provider, place in document["places"].items()}
    condition = None if document.get("condition") is None else _condition(document["condition"])
    return Status(cluster["name"], cluster["namespace"], began, places, condition)


def _texts(value: object, what: str, *required: str) -> dict[str, str]:
    if not isinstance(value, dict) or not all(isinstance(value.get(key), str) for key in required or value):
        raise ValueError(f"{what} is not an object of strings" + (f" with {', '.join(required)}" if required else ""))
    return value


def _condition(value: object) -> Condition:
    texts = _texts(value, "condition", "type", "status", "reason", "message", "lastProbeTime", "lastTransitionTime")
    probed, transitioned = moment(texts["lastProbeTime"]), moment(texts["lastTransitionTime"])
    if texts["type"] != TYPE or texts["status"] not in STATUSES or not probed or not transitioned:
        raise ValueError("the condition's type, status or time cannot be read")
    return Condition(texts["status"], texts["reason"], texts["message"], probed, transitioned)


def read(path: Path) -> Status | None:
    if not os.path.exists(path):
        return None
    try:
        return parse(read_json(path, OPTION))
    except ValueError as error:
        # Do not replace a damaged record: it may have said that provisioning began.
        raise Refusal(
            f"{OPTION}: {path} is not a status record: {error}.", "Restore it, or name another file."
        ) from None


def update(context: Context, change: Callable[[Status], Status]) -> Status:
    """Applies `change` to the record and returns it. Nothing is written in check mode or without a status_path."""
    request, path = context.request, context.request.settings.of(StatusSettings).path
    if path is None or request.check_mode:
        return change(_read_for_cluster(path, request))
    request.settings.of(RunFiles).check_outputs(OPTION)
    try:
        with _locked(path.resolve().parent):
            status = change(_read_for_cluster(path, request))
            write_json(path, status.as_dict())
            with path.open("rb") as file:
                os.fsync(file.fileno())
    except OSError as error:
        raise Refusal(f"{OPTION}: cannot write {path}: {error.strerror}.", "Choose another path.") from None
    return status


def record_provisioning_began(context: Context) -> None:
    """Call it before the first write to a cloud. If it raises, that write must not be sent."""
    update(context, lambda status: replace(status, provisioning_began=True))


def _read_for_cluster(path: Path | None, request: Request) -> Status:
    status = (read(path) if path else None) or Status()
    if not status.name:
        return replace(status, name=request.name, namespace=request.namespace)
    if request.name and not status.is_for(request):
        raise Refusal(
            f"{OPTION}: {path} is the record of cluster '{status.cluster}'.", "Give each cluster its own file."
        )
    return status


@contextmanager
def _locked(directory: Path) -> Iterator[None]:
    """Locks the directory, so that a scheduled check cannot overwrite what a concurrent create has recorded."""
    handle = os.open(directory, os.O_RDONLY)
    try:
        with suppress(OSError):  # NFS cannot lock a directory
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield
        with suppress(OSError):
            os.fsync(handle)
    finally:
        os.close(handle)
