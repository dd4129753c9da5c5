"""Runs each Magnum module, from its options to its result."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ...core.discovery.provider import Context
from ...core.errors import TeardownError
from ...core.report import Report
from ...core.request import Request
from ...core.settings import Options
from ...core.text import printable
from ...domain.magnum.previewed import PREVIEWED
from ...domain.run_files import RunFiles
from ...providers.connections import ProviderSettings
from ...providers.openstack.client.magnum import Magnum
from ...providers.openstack.client.session import OpenStackClient
from ..result import OperationResult
from ..teardown import tear_down
from .changes import Changes, masked
from .clusters import find_cluster, plan_cluster
from .kubeconfig import add_kubeconfig
from .nodegroups import plan_group
from .previewed import as_previewed
from .removal import focused
from .settings import (
    DEFAULT_WAIT_SECONDS,
    MagnumClusterName,
    MagnumClusterSettings,
    MagnumTemplateSettings,
    NodeGroupSettings,
    WaitSettings,
)
from .templates import plan_template


def waiting_options() -> dict[str, dict[str, Any]]:
    return {"wait": {"type": "bool", "default": True}, "wait_timeout": {"type": "int", "default": DEFAULT_WAIT_SECONDS}}


def connect(
    options: Options,
    check_mode: bool = False,
    say: Callable[[str], None] = lambda line: None,
    abandoned: Callable[[], bool] = lambda: False,
) -> Magnum:
    seconds = WaitSettings.parse(options).wait_timeout
    variable = "wait_timeout" if "wait_timeout" in options else ""
    request = replace(Request.parse(options, check_mode, needs_name=False), timeout=seconds, timeout_variable=variable)
    client = OpenStackClient(Context.start(request, abandoned))
    client.connect()
    return Magnum(client, say)


def ensure_cluster(magnum: Magnum) -> OperationResult:
    """Runs magnum_cluster with state=present."""
    settings = magnum.context.request.settings
    settings.of(RunFiles).check_outputs("kubeconfig_path")
    wanted = settings.of(MagnumClusterSettings)
    changes = plan_cluster(magnum, wanted, wait=bool(wanted.kubeconfig_path) or settings.of(WaitSettings).wait)
    if wanted.kubeconfig_path:
        add_kubeconfig(magnum, changes, wanted.kubeconfig_path)
    return _apply(magnum, changes, "cluster")


def ensure_node_group(magnum: Magnum) -> OperationResult:
    """Runs magnum_nodegroup."""
    return _apply(magnum, plan_group(magnum, magnum.context.request.settings.of(NodeGroupSettings)), "nodegroup")


def ensure_template(magnum: Magnum) -> OperationResult:
    """Runs magnum_cluster_template."""
    settings = magnum.context.request.settings.of(MagnumTemplateSettings)
    changes = plan_template(magnum, settings)
    result = _apply(magnum, changes, "template")
    if not (magnum.context.guard.check_mode and changes.actions):
        return result
    entry = as_previewed(magnum, changes)
    return replace(result, values={**result.values, "template": entry["template"], PREVIEWED: [entry]})


def _apply(magnum: Magnum, changes: Changes, key: str) -> OperationResult:
    """Applies the changes, except in check mode. The result holds Magnum's record under `key`, unless a write fails."""
    values = {"actions": [printable(action.text) for action in changes.actions]}
    diff = changes.diff if changes.actions else None
    if magnum.context.guard.check_mode or not changes.actions:
        return OperationResult(
            bool(changes.actions), {**values, key: masked(changes.predicted)}, diff, changes.warnings
        )
    try:
        changes.apply(magnum, magnum.context.request.settings.of(WaitSettings).wait)
    except TeardownError as error:
        failure = printable(str(error))
        return OperationResult(magnum.wrote, values, diff if magnum.wrote else None, changes.warnings, failure)
    return OperationResult(True, {**values, key: masked(changes.read())}, diff, changes.warnings)


def remove_cluster(magnum: Magnum) -> Report | None:
    """Tears the cluster down. Returns None if Magnum has no such cluster, even if another installer has that name."""
    cluster = find_cluster(magnum, magnum.context.request.settings.of(MagnumClusterName))
    if not cluster:
        return None
    context = focused(magnum.context, cluster)
    settings = context.request.settings
    wanted = settings.of(ProviderSettings)
    providers = ("openstack", "kubernetes") if wanted.has_workload_kubeconfig else ("openstack",)
    request = replace(context.request, settings=settings.replacing(replace(wanted, listed=providers)))
    return tear_down(replace(context, request=request), providers, magnum.say)
