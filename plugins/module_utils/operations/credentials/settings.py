"""The options of creds_check, and status_path, which creating and deleting also use."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from ...core.files import path_of, refuse_content
from ...core.settings import Options
from ...core.text import clean


@dataclass(frozen=True)
class CredentialCheckSettings:
    metrics_path: str | None
    # The check is the first step of a create, so the status record notes where the cluster will be built.
    for_create: bool

    @classmethod
    def parse(cls, options: Options) -> CredentialCheckSettings:
        return cls(options.get("metrics_path"), bool(options.get("for_create")))


@dataclass(frozen=True)
class StatusSettings:
    path: Path | None

    @classmethod
    def parse(cls, options: Options) -> StatusSettings:
        given = options.get("status_path")
        refuse_content(given, "status_path")
        return cls(path_of(given) if clean(given) else None)
