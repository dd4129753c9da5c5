"""Runs each Magnum module, from its options to its result."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from ...core.discovery.provider import Context
from ...core.errors import Refusal, TeardownError
from ...core.outputs import check_outputs
from ...core.report import Report
from ...core.request import Request
from ...core.text import printable
from ...providers.connections import ProviderSettings
from ...providers.openstack.client.magnum import Magnum
from ...providers.openstack.client.session import OpenStackClient
from ..result import OperationResult
from ..teardown import tear_down
from .changes import Changes, shown
from .clusters import find_cluster, plan_cluster
from .kubeconfig import add_kubeconfig
from .removal import focused

DEFAULT_WAIT_SECONDS = 3600
LONGEST_WAIT_SECONDS = 7 * 86400

Planner = Callable[[Magnum, Mapping[str, Any]], Changes]


def waiting_options() -> dict[str, dict[str, Any]]:
    return {"wait": {"type": "bool", "default": True}, "wait_timeout": {"type": "int", "default": DEFAULT_WAIT_SECONDS}}


def connect(
    options: Mapping[str, Any],
    check_mode: bool = False,
    say: Callable[[str], None] = lambda line: None,
    abandoned: Callable[[], bool] = lambda: False,
) -> Magnum:
    seconds = options.get("wait_timeout", DEFAULT_WAIT_SECONDS)
    if not 1 <= seconds <= LONGEST_WAIT_SECONDS:
        raise Refusal(f"wait_timeout is {seconds}.", f"Give a number of seconds from 1 to {LONGEST_WAIT_SECONDS}.")
    request = Request.parse({**options, "teardown_timeout": seconds}, check_mode, needs_name=False)
    client = OpenStackClient(Context.start(request, abandoned))
    client.connect()
    return Magnum(client, say)


def plan_cluster_and_kubeconfig(magnum: Magnum, options: Mapping[str, Any]) -> Changes:
    check_outputs(options, "kubeconfig_path")
    path = options.get("kubeconfig_path")
    changes = plan_cluster(magnum, {**options, "wait": True} if path else options)
    if path:
        add_kubeconfig(magnum, changes, path)
    return changes


def converge(magnum: Magnum, planner: Planner, key: str) -> OperationResult:
    """Plans the changes and applies them. The result holds Magnum's record under `key`, unless a write failed."""
    options = magnum.context.request.options
    changes = planner(magnum, options)
    values = {"actions": [printable(action.text) for action in changes.actions]}
    diff = changes.diff if changes.actions else None
    if magnum.context.guard.check_mode or not changes.actions:
        return OperationResult(bool(changes.actions), {**values, key: shown(changes.predicted)}, diff, changes.warnings)
    try:
        changes.apply(magnum, options.get("wait", True))
    except TeardownError as error:
        failure = printable(str(error))
        return OperationResult(magnum.wrote, values, diff if magnum.wrote else None, changes.warnings, failure)
    return OperationResult(True, {**values, key: shown(changes.read())}, diff, changes.warnings)


def remove_cluster(magnum: Magnum) -> Report | None:
    """None when Magnum has no such cluster: a namesake from another maker is not this module's to delete."""
    cluster = find_cluster(magnum, magnum.context.request.options)
    if not cluster:
        return None
    context = focused(magnum.context, cluster)
    settings = context.request.settings
    wanted = settings.of(ProviderSettings)
    providers = ("openstack", "kubernetes") if wanted.has_workload_kubeconfig else ("openstack",)
    request = replace(context.request, settings=settings.replacing(replace(wanted, listed=providers)))
    return tear_down(replace(context, request=request), providers, magnum.say)
