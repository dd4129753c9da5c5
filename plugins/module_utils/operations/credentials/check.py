"""Logs in to each provider in use and asks what the login may do. It cannot write to a cloud."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from ...core.discovery.provider import Context, ProviderSpec, Rights
from ...core.errors import AccessFault, CloudError, Fault, Forbidden
from ...core.text import printable, some


@dataclass(frozen=True)
class ProviderCheck:
    provider: str
    # Empty when the provider's settings could not be read.
    place: Mapping[str, str] = field(default_factory=dict)
    rights: Rights = field(default_factory=Rights)
    fault: Fault | None = None
    cause: str = ""
    fix: str = ""

    @property
    def message(self) -> str:
        return printable(f"{self.cause} {self.fix}".strip())

    def as_dict(self) -> dict[str, Any]:
        return {
            "passed": self.fault is None,
            "fault": self.fault.value if self.fault else None,
            "message": self.message,
            "place": dict(self.place),
            "proved": list(self.rights.proved),
            "missing": list(self.rights.missing),
            "unknown": list(self.rights.unknown),
        }

    def lines(self) -> list[str]:
        where = f" at {self.place['endpoint']}" if self.place.get("endpoint") else ""
        verdict = f"FAILED ({self.fault.value})" if self.fault else "passed"
        groups = {
            "Proved": self.rights.proved,
            "Missing": self.rights.missing,
            "Not known without writing": self.rights.unknown,
        }
        details = [f"  {heading}: {', '.join(rights)}" for heading, rights in groups.items() if rights]
        return [printable(line) for line in (f"{self.provider}{where}: {verdict}", *details)]


def check_all(specs: Sequence[ProviderSpec], context: Context) -> list[ProviderCheck]:
    """Checks every provider, even if one fails, so that the user sees all faults at once."""
    read_only = Context.start(replace(context.request, check_mode=True))
    with ThreadPoolExecutor(len(specs)) as pool:
        return list(pool.map(partial(_check, context=read_only), specs))


def _check(spec: ProviderSpec, context: Context) -> ProviderCheck:
    result = ProviderCheck(spec.name)
    try:
        with closing(spec.build(context)) as provider:
            result = replace(result, place=provider.place())
            provider.diagnose()
            result = replace(result, rights=provider.rights())
    except AccessFault as error:
        return replace(result, fault=error.fault, cause=error.cause, fix=error.fix)
    except CloudError as error:
        fault = Fault.MISSING_RIGHT if isinstance(error, Forbidden) else Fault.UNREACHABLE
        return replace(result, fault=fault, cause=f"The login worked, but its rights could not be checked: {error}.")
    if result.rights.missing:
        cause = f"The login works, but lacks these rights: {some(result.rights.missing, 10)}."
        return replace(result, fault=Fault.MISSING_RIGHT, cause=cause, fix="Grant them, or use another login.")
    return result
