"""Calls the modules' operations in this process."""

from __future__ import annotations

import time
from typing import Any

from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.provider import Context
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.operations import addons, cluster_api, teardown


def context(options: dict[str, Any], check: bool = False) -> Context:
    return Context.start(Request.parse({"cluster_name": "elm", "teardown_timeout": 600, **options}, check))


def tear_down(options: dict[str, Any], check: bool = False, **more: Any) -> Any:
    # Pytest shows the progress when a test fails.
    return teardown.tear_down(context(options | more, check), progress=lambda line: print(time.strftime("%X"), line))


def add_addon(options: dict[str, Any], check: bool = False, **more: Any) -> Any:
    return addons.add(context(options | more, check))


def remove_addons(options: dict[str, Any], check: bool = False, **more: Any) -> Any:
    return addons.remove(context(options | more, check))


def entry(report: Any, thing: str | dict[str, Any]) -> Any:
    """Returns the report's entry for a cloud resource's id or a Kubernetes object, or None."""
    wanted = thing if isinstance(thing, str) else thing["metadata"]["uid"]
    return next((line for line in report.entries if line.id == wanted), None)


def outcome(report: Any, thing: str | dict[str, Any]) -> str | None:
    line = entry(report, thing)
    return line and line.outcome.value


def save(options: dict[str, Any], **more: Any) -> Any:
    return cluster_api.save_from_controllers(context(options | more), print)


def before_controllers(options: dict[str, Any], **more: Any) -> Any:
    return cluster_api.before_controllers(context(options | more), print)
