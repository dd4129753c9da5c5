"""The check's result as OpenShift Hive's AuthenticationFailure condition."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime, timezone
from typing import NamedTuple

from ...core.errors import Fault
from .check import ProviderCheck

TYPE = "AuthenticationFailure"
# The condition names a failure, so "False" is the good status.
FAILED, PASSED, UNKNOWN = STATUSES = ("True", "False", "Unknown")
ERROR, SUCCESS = "PlatformAuthError", "PlatformAuthSuccess"


class Condition(NamedTuple):
    status: str
    reason: str
    message: str
    probed: datetime
    transitioned: datetime

    def after(self, earlier: Condition | None) -> Condition:
        unmoved = earlier is not None and earlier.status == self.status
        return self._replace(transitioned=earlier.transitioned) if earlier and unmoved else self

    def as_dict(self) -> dict[str, str]:
        return {
            "type": TYPE,
            "status": self.status,
            "reason": self.reason,
            "message": self.message,
            "lastProbeTime": _stamp(self.probed),
            "lastTransitionTime": _stamp(self.transitioned),
        }


def status_of(results: Sequence[ProviderCheck]) -> str:
    faults = {result.fault for result in results if result.fault}
    if not faults:
        return PASSED
    return UNKNOWN if faults == {Fault.UNREACHABLE} else FAILED


def condition_of(results: Sequence[ProviderCheck], now: datetime) -> Condition:
    status, now = status_of(results), now.replace(microsecond=0)
    if status == PASSED:
        names = ", ".join(result.provider for result in results)
        return Condition(status, SUCCESS, f"The credentials for {names} passed the check.", now, now)
    causes = " ".join(f"{result.provider}: {result.message}" for result in results if result.fault)
    verdict = "could not be checked" if status == UNKNOWN else "failed the check"
    return Condition(status, ERROR, f"The credentials {verdict} ({ERROR}). {causes}", now, now)


def _stamp(time: datetime) -> str:
    return time.astimezone(timezone.utc).isoformat(timespec="seconds").replace("+00:00", "Z")
