"""Makes and removes a cluster's add-ons. Removing is the teardown engine, narrowed to them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from ..core.discovery.provider import Context
from ..core.errors import Refusal
from ..core.report import Report
from ..core.text import clean
from ..domain.capi import names
from ..domain.capi.addon import Addon, addon_name, is_part_of
from ..providers.connections import connected
from ..providers.kubernetes.create.install import Installed, install
from ..providers.kubernetes.provider import Kubernetes
from .teardown import tear_down


def add(context: Context) -> Installed:
    provider = Kubernetes(context)
    addon = Addon.parse(context.request.options)
    with connected([provider]):
        return install(provider, addon)


def remove(context: Context, progress: Callable[[str], None] = lambda line: None) -> Report:
    name = context.request.options.get("name")
    if name is not None and not clean(name):
        raise Refusal("name is empty.", "Name the add-on, or leave name out to remove all of the cluster's add-ons.")
    return tear_down(context, (names.PROVIDER,), progress, scope=partial(is_part_of, addon_name(name)))
