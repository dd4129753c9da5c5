"""docs/kinds.md agrees with the code. test_side_by_side.py checks its cells against real teardowns."""

from ansible_collections.clusterops.teardown.plugins.module_utils.frontend.options import MAKER_NAMES
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.openstack.kinds.registry import KINDS
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.registry import PROVIDERS
from tests.lab.openstack.services import SERVICES
from tests.support.kinds_table import kinds_table


def test_there_is_a_row_for_each_kind_and_a_column_for_each_maker():
    table = kinds_table()

    assert set(table) == {kind for provider in PROVIDERS for kind in provider.kind_names}
    assert list(table["server"]) == [*MAKER_NAMES, "workloads", "tested against"]
    assert all(cells["tested against"] for cells in table.values())


def test_each_openstack_kind_names_its_own_service_and_the_lab_runs_it():
    table = kinds_table()

    for kind in KINDS:
        assert kind.service in SERVICES
        # The lab's Neutron lacks the extension for segment ranges.
        expected = "a stand-in" if kind.name == "network_segment_range" else f"real {kind.service.title()}"
        assert table[kind.name]["tested against"].startswith(expected)
