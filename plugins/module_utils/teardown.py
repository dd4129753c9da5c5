"""Runs the engine for a module, and turns its report into the module's result."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from .connections import build_providers, choose_providers, connected
from .core.engine import Teardown
from .core.files import check_writable, write_json
from .core.provider import Context
from .core.report import Report
from .core.summary import summary_lines, what_is_left
from .core.text import printable
from .makers.registry import MAKERS
from .module import Module


def tear_down(
    context: Context, among: Sequence[str] = (), progress: Callable[[str], None] = lambda line: None, **narrowing: Any
) -> Report:
    """`among` limits the providers; `narrowing` is the engine's scope, focus and approve."""
    options = context.request.options
    if options.get("report_path"):
        check_writable(options["report_path"], "report_path")
    choice = choose_providers(options, among)
    with connected(build_providers(choice.specs, context)) as providers:
        report = Teardown(providers, MAKERS, context, progress=progress, **narrowing).run()
    return replace(report, warnings=(*choice.warnings, *report.warnings))


def exit_with_report(module: Module, report: Report, **more: Any) -> None:
    document = report.as_dict()
    result = {"changed": report.changed, "report": document, "summary": summary_lines(report), **more}
    if module._diff:
        result["diff"] = report.as_diff()
    for warning in report.warnings:
        module.warn(printable(warning))
    if path := module.params.get("report_path"):
        try:
            write_json(path, document)
        except OSError as error:
            module.fail_json(msg=f"The run has ended, but {path} could not be written: {error.strerror}.", **result)
    if not report.complete:
        module.fail_json(msg=what_is_left(report), **result)
    module.exit_json(**result)
