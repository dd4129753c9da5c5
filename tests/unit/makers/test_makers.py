"""Every maker in the registry, on clusters that were recorded in the labs."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.makers.registry import MAKERS
from tests.integration.teardown.runs import delete
from tests.lab.fast import inventories
from tests.lab.fast.states import STATES
from tests.unit.makers.scenes import ELSEWHERE, ON_OPENSTACK


@pytest.mark.parametrize("name", ON_OPENSTACK)
def test_a_cluster_on_openstack_goes_and_the_other_clusters_are_untouched(fast, name):
    scene = ON_OPENSTACK[name]
    for other in STATES.keys() - {name}:
        fast.load(other)
    others = fast.snapshot()
    made = scene.build(fast)

    result = delete(scene.cluster_name, owner_tags=scene.owner_tags, delete_volumes=True)

    assert result.complete
    assert {label: result.outcomes.get(key) for label, key in made.items() if key in fast.ids()} == scene.stays
    assert fast.snapshot().only(others) == others


@pytest.mark.parametrize("name", ELSEWHERE)
def test_a_cluster_on_kubernetes_or_vsphere_is_told_from_its_neighbours(name):
    assert inventories.decisions(inventories.load(name)) == ELSEWHERE[name]


def test_without_any_one_maker_some_scene_is_judged_otherwise(fast):
    """A new maker fails this until scenes.py has a cluster that needs it."""
    for scene in ON_OPENSTACK.values():
        scene.build(fast)
    listings = [
        inventories.list_for(scene.cluster_name, {"openstack_cloud": "lab", "owner_tags": scene.owner_tags})
        for scene in ON_OPENSTACK.values()
    ]
    judged = [(listed, inventories.decisions(listed)) for listed in (*map(inventories.load, ELSEWHERE), *listings)]

    def is_needed(maker):
        others = [other for other in MAKERS if other is not maker]
        return any(inventories.decisions(listed, others) != with_all for listed, with_all in judged)

    assert [f"{maker.__module__}.{maker.__name__}" for maker in MAKERS if not is_needed(maker)] == []
