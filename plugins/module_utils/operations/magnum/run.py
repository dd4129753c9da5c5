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
from ...frontend.module import Module
from ...providers.openstack.client.magnum import Magnum
from ...providers.openstack.client.session import Client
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
    client = Client(Context.start(request, abandoned))
    client.connect()
    return Magnum(client, say)


def connect_module(module: Module) -> Magnum:
    return connect(module.params, module.check_mode, module.progress.say, module.progress.abandoned)


def plan_cluster_and_kubeconfig(magnum: Magnum, options: Mapping[str, Any]) -> Changes:
    check_outputs(options, "kubeconfig_path")
    path = options.get("kubeconfig_path")
    changes = plan_cluster(magnum, {**options, "wait": True} if path else options)
    if path:
        add_kubeconfig(magnum, changes, path)
    return changes


def converge(magnum: Magnum, planner: Planner, key: str) -> dict[str, Any]:
    """The module's result, with the record under `key`. A failure after the first write is in `msg`."""
    options = magnum.context.request.options
    changes = planner(magnum, options)
    result = {"changed": bool(changes.actions), "actions": [printable(action.text) for action in changes.actions]}
    result |= {"diff": changes.diff, "warnings": changes.warnings}
    if magnum.context.guard.check_mode or not changes.actions:
        return {**result, key: shown(changes.predicted)}
    try:
        changes.apply(magnum, options.get("wait", True))
    except TeardownError as error:
        return {**result, "changed": magnum.wrote, "failed": True, "msg": printable(str(error))}
    return {**result, key: shown(changes.read())}


def exit_with(module: Module, result: dict[str, Any]) -> None:
    for warning in result.pop("warnings", ()):
        module.warn(printable(warning))
    if not module._diff or not result.get("changed"):
        result.pop("diff", None)
    (module.fail_json if result.pop("failed", False) else module.exit_json)(**result)


def remove_cluster(magnum: Magnum) -> Report | None:
    """None when Magnum has no such cluster: a namesake from another maker is not this module's to delete."""
    cluster = find_cluster(magnum, magnum.context.request.options)
    if not cluster:
        return None
    context = focused(magnum.context, cluster)
    options = context.request.options
    providers = ["openstack", *(["kubernetes"] if options.get("workload_kubeconfig") else [])]
    request = replace(context.request, options={**options, "cluster_providers": providers})
    return tear_down(replace(context, request=request), providers, magnum.say)
