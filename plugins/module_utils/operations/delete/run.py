"""cluster_teardown: deletes a cluster, or previews the deletion and returns a plan that can be approved."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from ...core.discovery.provider import Context
from ...core.report import Report
from ...core.request import WHOLE_CLUSTER
from ..approval.approver import Approver
from ..credentials.never_provisioned import unless_never_provisioned
from ..plan_result import result_with_plan
from ..purge.next_steps import after_teardown
from ..result import OperationResult
from ..teardown import tear_down
from .stale_files import with_stale_files


def delete_cluster(
    context: Context, progress: Callable[[str], None], would_be_masked: Callable[[Mapping[str, Any]], bool]
) -> OperationResult:
    approver = Approver(context.request)

    def run(asked: Context) -> Report:
        # After a failed login, a second preview checks the other providers. The plan must not come from that one.
        return tear_down(asked, progress=progress, approver=approver if asked is context else None)

    report = unless_never_provisioned(context, run)
    if context.request.scope == WHOLE_CLUSTER:
        report = replace(report, next_steps=after_teardown(report, context.request))
        report = with_stale_files(report, context.request)
    return result_with_plan(report, approver, would_be_masked)
