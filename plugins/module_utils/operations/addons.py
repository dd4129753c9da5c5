"""Creates and removes a cluster's add-ons. A removal is a teardown that is limited to the add-on kinds."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from ..core.discovery.provider import Context
from ..core.report import Report
from ..domain.capi import names
from ..domain.capi.addon import Addon, AddonSelection, is_part_of
from ..domain.capi.stage import Stage
from ..providers.connections import connected
from ..providers.kubernetes.create.install import Installed, install
from ..providers.kubernetes.provider import Kubernetes
from .cluster_api import at_stage
from .result import OperationResult
from .teardown import tear_down


def add(context: Context) -> Installed:
    provider = Kubernetes(context)
    addon = context.request.settings.of(Addon)
    with connected([provider]):
        return install(provider, addon)


def as_result(installed: Installed) -> OperationResult:
    return OperationResult(installed.changed, {"objects": installed.objects}, diff=installed.diff)


def remove(context: Context, progress: Callable[[str], None] = lambda line: None) -> Report:
    name = context.request.settings.of(AddonSelection).name
    return tear_down(at_stage(context, Stage.ADDONS), (names.PROVIDER,), progress, scope=partial(is_part_of, name))
