"""The collection's shape: its documentation agrees with its code."""

import importlib
import subprocess
import sys

import pytest
import yaml

from ansible_collections.clusterops.teardown.plugins.module_utils.providers.registry import PROVIDERS
from tests.support.environment import ROOT

PACKAGE = "ansible_collections.clusterops.teardown.plugins"
MODULES = sorted(path.stem for path in (ROOT / "plugins/modules").glob("*.py"))
UTILS = ROOT / "plugins/module_utils"


def module(name):
    return importlib.import_module(f"{PACKAGE}.modules.{name}")


def documented(name):
    document = yaml.safe_load(module(name).DOCUMENTATION)
    options = {}
    for reference in document.get("extends_documentation_fragment", ()):
        file, *part = reference.split(".")[2:]
        fragments = importlib.import_module(f"{PACKAGE}.doc_fragments.{file}").ModuleDocFragment
        options |= yaml.safe_load(getattr(fragments, part[0].upper() if part else "DOCUMENTATION"))["options"]
    for option, own in (document.get("options") or {}).items():
        options[option] = options.get(option, {}) | own
    return options


def shape(options, nested):
    return {
        name: {
            "type": option.get("type", "str"),
            "required": option.get("required", False),
            "choices": sorted(option.get("choices", ())),
            "aliases": sorted(option.get("aliases", ())),
            "default": option.get("default"),
            "elements": option.get("elements"),
            "inner": shape(option.get(nested, {}), nested),
        }
        for name, option in options.items()
    }


@pytest.mark.parametrize("name", MODULES)
def test_a_modules_documentation_agrees_with_its_argument_spec(name):
    assert shape(documented(name), "suboptions") == shape(module(name).argument_spec(), "options")


@pytest.mark.parametrize("name", MODULES)
def test_a_modules_examples_use_only_its_options(name):
    tasks = yaml.safe_load(module(name).EXAMPLES)
    used = {option for task in tasks for option in task.get(f"clusterops.teardown.{name}") or ()}
    spec = module(name).argument_spec()
    assert used
    assert used <= {*spec, *(alias for option in spec.values() for alias in option.get("aliases", ()))}


@pytest.mark.parametrize("provider", PROVIDERS, ids=lambda provider: provider.name)
def test_an_action_group_is_the_modules_that_take_all_of_its_options(provider):
    groups = yaml.safe_load((ROOT / "meta/runtime.yml").read_text())["action_groups"]
    assert groups[provider.name] == [
        name for name in MODULES if provider.options.keys() <= module(name).argument_spec().keys()
    ]


def test_importing_the_modules_imports_no_sdk():
    program = "; ".join(f"import {PACKAGE}.modules.{name}" for name in MODULES) + "; import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT / "playbooks/collections", text=True)
    assert {"openstack", "keystoneauth1", "kubernetes", "pyVmomi", "google.cloud.dns", "requests"} & set(
        loaded.split()
    ) == set()
