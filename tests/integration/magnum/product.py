"""The Magnum modules and the teardown, run in this process."""

from __future__ import annotations

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.provider import Context
from ansible_collections.clusterops.teardown.plugins.module_utils.core.report import Report
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.create.run import CreateOutcome
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.magnum import (
    info,
    run,
)
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.teardown import tear_down
from tests.lab.proxy import Proxy, Rule
from tests.unit.operations.create.specs import run_create


class ModuleFailed(Exception):
    """Its argument is the module's result."""


def failure(module, *names: str, **options) -> dict:
    """The result of a module that must fail."""
    with pytest.raises(ModuleFailed) as raised:
        module(*names, **options)
    return raised.value.args[0]


def connect(check: bool = False, **options):
    return run.connect({"openstack_cloud": "lab", "wait_timeout": 600, **options}, check)


def template(name: str = "kubernetes", **options) -> dict:
    return _flattened(run.ensure_template(connect(name=name, **options)))


def cluster(name: str = "prod", **options) -> dict:
    return _flattened(run.ensure_cluster(connect(cluster_name=name, **options)))


def nodegroup(name: str = "extra", **options) -> dict:
    return _flattened(run.ensure_node_group(connect(name=name, **{"cluster_name": "prod", **options})))


def cluster_info(**options) -> dict:
    return _flattened(info.describe_clusters(connect(**options)))


def template_info(**options) -> dict:
    return _flattened(info.describe_templates(connect(**options)))


def remove(name: str = "prod", **options) -> Report | None:
    return run.remove_cluster(connect(cluster_name=name, **options))


def teardown(name: str = "prod", check: bool = False, **options) -> Report:
    options = {"openstack_cloud": "lab", "cluster_name": name, "teardown_timeout": 600, **options}
    return tear_down(Context.start(Request.parse(options, check)))


def create(check: bool = False, **options) -> CreateOutcome:
    return run_create({"openstack_cloud": "lab", "cluster_name": "prod", **options}, check)


def outcomes(report: Report) -> dict[str, str]:
    return {entry.id: entry.outcome.value for entry in report.entries}


def once(project, module, *names: str, **options) -> dict:
    """Runs the module in check mode, for real, and again. Only the real run may write, and its result is returned."""
    writes = len(project.writes())
    preview = module(*names, check=True, **options)
    assert len(project.writes()) == writes
    result = module(*names, **options)
    assert result["changed"] and preview["changed"]
    assert (preview["actions"], preview["diff"]) == (result["actions"], result["diff"])
    writes = len(project.writes())
    assert not module(*names, **options)["changed"]
    assert len(project.writes()) == writes
    return result


def pretend_version(proxy: Proxy, minor: int) -> Rule:
    """Lowers the highest microversion that Magnum advertises. Magnum itself still serves the older versions."""

    def older(_exchange, forward):
        reply = forward()
        reply.headers = type(reply.headers)(
            (name, f"container-infra 1.{minor}" if "maximum-version" in name.lower() else value)
            for name, value in dict(reply.headers).items()
        )
        return reply

    return proxy.on("magnum", "GET", r"^/v1/?$").do(older)


def _flattened(result):
    """The result, flattened to the keys that the module returns. A failure raises, as it stops a play."""
    flat = {"changed": result.changed, "diff": result.diff, "warnings": result.warnings, **result.values}
    if result.failure:
        raise ModuleFailed({**flat, "msg": result.failure})
    return flat
