"""Connects a Magnum module to its cloud."""

from __future__ import annotations

from ..operations.magnum.run import connect
from ..providers.openstack.client.magnum import Magnum
from .module import Module


def connect_module(module: Module) -> Magnum:
    return connect(module.options, module.check_mode, module.progress.say, module.progress.abandoned)
