"""Runs the engine for a module, and turns its report into the module's result."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from ansible.module_utils.common.parameters import remove_values

from ..core.discovery.provider import Context
from ..core.errors import Refusal
from ..core.execution.engine import Teardown
from ..core.files import write_json
from ..core.report import Report
from ..core.summary import summary_lines, what_is_left
from ..core.text import printable
from ..frontend.module import Module
from ..makers.registry import MAKERS
from ..providers.connections import build_providers, choose_providers, connected
from .approval.approver import Approver
from .credentials.never_provisioned import unless_never_provisioned


def tear_down(
    context: Context,
    among: Sequence[str] = (),
    progress: Callable[[str], None] = lambda line: None,
    approver: Approver | None = None,
    **narrowing: Any,
) -> Report:
    """`among` limits the providers; `narrowing` is the engine's scope, focus and approve."""
    options = context.request.options
    approver = approver or Approver(context.request)
    narrowing.setdefault("approve", approver.approve)
    choice = choose_providers(options, among)

    def with_warnings(report: Report) -> Report:
        return replace(report, warnings=(*choice.warnings, *report.warnings))

    def checkpoint(so_far: Callable[[], Report]) -> None:
        context.checkpoint(lambda: with_warnings(so_far()).as_dict())

    with connected(build_providers(choice.specs, context)) as providers:
        approver.check_places(providers)
        report = Teardown(providers, MAKERS, context, progress=progress, checkpoint=checkpoint, **narrowing).run()
    return with_warnings(report)


def tear_down_or_plan(module: Module) -> None:
    """The whole of cluster_teardown: a preview also gives the plan that a later run can be held to."""
    context = module.context()
    approver = Approver(context.request)

    def run(asked: Context) -> Report:
        return tear_down(asked, progress=module.progress.say, approver=approver if asked is context else None)

    report = unless_never_provisioned(context, run)
    plan = approver.plan_of(report)
    if plan is None:
        exit_with_report(module, report)
        return
    document = plan.as_dict()
    if remove_values(document, module.no_log_values) != document:
        warning = "A secret is also part of the plan's text, so Ansible masks the plan that it returns. Use plan_path."
        report = replace(report, warnings=(*report.warnings, warning))
    if approver.plan_path:
        try:
            write_json(approver.plan_path, document)
        except OSError as error:
            raise Refusal(f"plan_path: cannot write to {approver.plan_path}: {error.strerror}.") from None
    exit_with_report(module, report, plan=document)


def exit_with_report(module: Module, report: Report, **more: Any) -> None:
    result = {"changed": report.changed, "summary": summary_lines(report), **more}
    if module._diff:
        result["diff"] = report.as_diff()
    exit_with_document(module, report.as_dict(), "" if report.complete else what_is_left(report), **result)


def exit_with_document(module: Module, document: dict[str, Any], failure: str, **result: Any) -> None:
    """Saves the report of a cluster or a fleet, and ends the module."""
    result["report"] = document
    for warning in document["warnings"]:
        module.warn(printable(warning))
    try:
        module.report_file.end(document, result.get("plan"))
    except OSError as error:
        path = module.params["report_path"]
        module.fail_json(msg=f"The run has ended, but {path} could not be written: {error.strerror}.", **result)
    if failure:
        module.fail_json(msg=failure, **result)
    module.exit_json(**result)
