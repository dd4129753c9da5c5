"""What a guest reports as its address."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.model import Ref, Resource
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.vsphere.create.creator import address_of


@pytest.mark.parametrize(
    ("reported", "kept"),
    [("192.0.2.7", "192.0.2.7"), ("fe80::1%{{ 1 + 1 }}", "fe80::1"), ("{{ 1 + 1 }}", ""), ("", "")],
)
def test_only_an_address_reaches_the_inventory(reported, kept):
    assert address_of(Resource("vsphere", Ref("vm", "vm-1"), facts={"address": reported})) == kept
