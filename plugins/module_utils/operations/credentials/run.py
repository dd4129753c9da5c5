"""creds_check: checks the providers in use, and writes the status record and the metrics."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from ...core.discovery.provider import Context
from ...core.errors import Refusal
from ...core.file_output import write_text
from ...core.text import printable
from ...domain.run_files import RunFiles
from ...providers.connections import ProviderSettings, choose_providers
from ..result import OperationResult
from . import metrics, status
from .check import ProviderCheck, check_all
from .condition import PASSED, Condition, condition_of
from .settings import CredentialCheckSettings
from .status import Status


class CredentialCheck(NamedTuple):
    results: list[ProviderCheck]
    condition: Condition
    warnings: list[str]

    @property
    def passed(self) -> bool:
        return self.condition.status == PASSED

    def as_dict(self) -> dict[str, Any]:
        return {
            "passed": self.passed,
            "condition": self.condition.as_dict(),
            "providers": {result.provider: result.as_dict() for result in self.results},
            "summary": [line for result in self.results for line in result.lines()],
        }

    def as_result(self) -> OperationResult:
        failure = "" if self.passed else f"{self.condition.message} Nothing was changed."
        return OperationResult(False, self.as_dict(), warnings=self.warnings, failure=failure)


def check_credentials(context: Context) -> CredentialCheck:
    request = context.request
    settings = request.settings.of(CredentialCheckSettings)
    metrics_path = None if request.check_mode else settings.metrics_path
    if not request.check_mode:
        request.settings.of(RunFiles).check_outputs("metrics_path")
    choice = choose_providers(request.settings.of(ProviderSettings))
    results = check_all(choice.specs, context)
    condition = condition_of(results, request.now)
    if metrics_path:
        write_text(metrics_path, metrics.render(results, condition, request.name))
    add_check = partial(_with_check, results, condition, settings.for_create)
    try:
        condition = status.update(context, add_check).condition or condition
    except Refusal as refusal:
        if condition.status == PASSED:
            raise
        raise Refusal(f"{condition.message} Also, {refusal.cause}") from None
    warnings = [f"{result.provider}: {warning}" for result in results for warning in result.rights.warnings]
    return CredentialCheck(results, condition, [printable(warning) for warning in (*choice.warnings, *warnings)])


def _with_check(results: list[ProviderCheck], condition: Condition, for_create: bool, record: Status) -> Status:
    record = replace(record, condition=condition.after(record.condition))
    if not for_create:
        return record
    places = {result.provider: result.place for result in results if result.place}
    return replace(record, provisioning_began=bool(record.provisioning_began), places={**record.places, **places})
