"""Gives a module its arguments in the test's own process, as Ansible would."""

from __future__ import annotations

import importlib
import json
from contextlib import AbstractContextManager
from types import ModuleType
from unittest import mock

from ansible.module_utils import basic

from tests.support.environment import ROOT

MODULES = sorted(path.stem for path in (ROOT / "plugins/modules").glob("*.py"))


def module_named(name: str) -> ModuleType:
    return importlib.import_module(f"ansible_collections.clusterops.teardown.plugins.modules.{name}")


def module_arguments(**arguments: object) -> AbstractContextManager:
    """ansible.module_utils.testing does the same, but only from ansible-core 2.19 on."""
    encoded = json.dumps({"ANSIBLE_MODULE_ARGS": arguments}).encode()
    return mock.patch.multiple(basic, create=True, _ANSIBLE_ARGS=encoded, _ANSIBLE_PROFILE="legacy")
