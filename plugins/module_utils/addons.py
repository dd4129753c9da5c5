"""Makes and removes a cluster's add-ons. Removing is the teardown engine, narrowed to them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from .capi import names
from .capi.addon import Addon, addon_name, is_part_of
from .connections import connected
from .core.provider import Context
from .core.report import Report
from .providers.kubernetes.install import Installed, install
from .providers.kubernetes.provider import Kubernetes
from .teardown import tear_down


def add(context: Context) -> Installed:
    provider = Kubernetes(context)
    addon = Addon.parse(context.request.options)
    with connected([provider]):
        return install(provider, addon)


def remove(context: Context, progress: Callable[[str], None] = lambda line: None) -> Report:
    scope = partial(is_part_of, addon_name(context.request.options.get("name")))
    # A Cluster's parts say nothing about add-ons, and reading them takes further rights.
    context = replace(context, request=replace(context.request, skip_kinds=(names.PART,)))
    return replace(tear_down(context, (names.PROVIDER,), progress, scope=scope), skipped_kinds=())
