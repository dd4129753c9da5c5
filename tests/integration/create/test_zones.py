"""Spreading nodes over availability zones."""

from __future__ import annotations

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.create.clusters import PRIVATE, attempt, create, servers

pytestmark = pytest.mark.fast_tier


def workers(count, **more):
    return {**PRIVATE, "node_groups": [{"name": "worker", "count": count, **more}], "node_count": None}


def zones(project):
    found = sorted((name, server) for name, server in servers(project).items() if "worker" in name)
    return {int(name[-1]): server["OS-EXT-AZ:availability_zone"] for name, server in found}


def test_nodes_keep_their_zones_when_the_order_or_the_count_changes_or_the_list_is_left_out(project):
    create(**workers(1, availability_zones=["zone-b", "nova"]))
    assert not create(**workers(1, availability_zones=["nova", "zone-b"])).changed

    create(**workers(4))
    assert zones(project) == {0: "zone-b", 1: "nova", 2: "nova", 3: "zone-b"}
    create(**workers(3), nodes_to_remove="prod-worker-0")
    create(**workers(4, availability_zones=["nova", "zone-b"]))
    assert zones(project) == {0: "zone-b", 1: "nova", 2: "nova", 3: "zone-b"}


def test_a_group_from_one_zone_evens_out_as_it_grows_and_shrinks(project):
    create(**workers(2, availability_zone="nova"))
    with pytest.raises(Refusal, match="availability_zones 'zone-c' was not found"):
        attempt(**workers(2, availability_zones=["nova", "zone-c"]))

    create(**workers(4, availability_zones=["nova", "zone-b"]))
    create(**workers(2))
    assert zones(project) == {0: "nova", 2: "zone-b"}

    moved = create(**workers(2, availability_zones=["zone-b"]))
    assert "prod-worker-0 in nova" in " ".join(moved.warnings)
    create(**workers(1))
    assert zones(project) == {2: "zone-b"}
