"""allow_removal=false: whoever may create a cluster cannot shrink one, or hand it to the reaper."""

from __future__ import annotations

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.create.clusters import PRIVATE, PUBLIC_KEY, attempt, create, servers, state

pytestmark = pytest.mark.fast_tier
GIVEN = {**PRIVATE, "ssh_public_key": PUBLIC_KEY, "allow_removal": False}


@pytest.mark.parametrize("smaller", [{"node_count": 0}, {"node_count": None, "node_groups": []}])
def test_a_cluster_grows_but_loses_no_node(project, smaller):
    create(**GIVEN)
    create(**{**GIVEN, "node_count": 1, "node_groups": [{"name": "gpu"}]})
    before = state(project)

    with pytest.raises(Refusal, match=r"would remove prod-.*allow_removal is false"):
        attempt(**{**GIVEN, **smaller})
    assert state(project) == before and len(servers(project)) == 3


@pytest.mark.parametrize("first", [None, "8h"])
def test_an_existing_cluster_gets_no_earlier_expiry(project, first):
    create(**GIVEN, expires_in=first)
    before = state(project)

    with pytest.raises(Refusal, match="would let the reaper delete it sooner"):
        attempt(**GIVEN, expires_in="1m")
    assert state(project) == before


def test_an_expiry_can_be_repeated_and_extended(project):
    create(**GIVEN, expires_in="8h")

    assert not create(**GIVEN, expires_in="8h").changed
    assert create(**GIVEN, expires_in="2d").changed


def test_a_cluster_that_was_marked_by_hand_gets_no_expiry(project, build):
    build.server("db", metadata={"cluster-owner": "prod"})
    before = state(project)

    with pytest.raises(Refusal, match="would let the reaper delete it sooner"):
        attempt(**GIVEN, expires_in="1m")
    assert state(project) == before
