"""The registry of OpenStack's kinds agrees with the kinds' files and with the constants in domain/."""

import importlib
from abc import ABCMeta
from pathlib import Path

from ansible_collections.clusterops.teardown.plugins.module_utils.domain.openstack import kinds
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.openstack.kinds import registry, rest


def test_every_kind_that_a_file_defines_is_registered():
    files = Path(registry.__file__).parent.glob("*.py")
    modules = [importlib.import_module(f"{registry.__name__.rpartition('.')[0]}.{file.stem}") for file in files]
    classes = {value for module in modules for value in vars(module).values() if type(value) is ABCMeta}

    assert {each for each in classes if issubclass(each, rest.RestKind) and "name" in vars(each)} == set(registry.KINDS)


def test_every_constant_names_a_registered_kind():
    constants = {value for name, value in vars(kinds).items() if name.isupper()} - {kinds.PROVIDER}

    assert constants and constants <= {kind.name for kind in registry.KINDS}
