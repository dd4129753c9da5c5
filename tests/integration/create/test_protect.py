"""protect sets and lifts the cluster's protection."""

from __future__ import annotations

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.create.clusters import PRIVATE, attempt, create, delete, servers, state

pytestmark = pytest.mark.fast_tier


def workers(count, **more):
    return {**PRIVATE, "node_count": count, **more}


def test_protection_holds_after_scaling_until_it_is_lifted_on_purpose(fast):
    create(**workers(2))
    create(**workers(1, protect=True))  # the node goes first, and then the mark is set
    assert not create(**workers(1, protect=True)).changed
    create(**workers(2))

    writes = len(fast.writes())
    with pytest.raises(Refusal, match="prod is protected"):
        delete(skip_kinds=["security_group", "network"])
    for options, message in (
        (workers(1), r"prod is protected.*would delete server prod-worker-1.*Lift the protection first"),
        (workers(1, protect=False), "prod is protected"),
        (workers(2, protect=False, allow_removal=False), "refused because allow_removal is false"),
        (workers(2, cluster_template={"protect": False}), "would remove the cluster's protection"),
    ):
        with pytest.raises(Refusal, match=message):
            attempt(**options)
    assert create(check_mode=True, **workers(2, protect=False)).changed
    assert len(fast.writes()) == writes

    create(**workers(2, protect=False))
    create(**workers(1))
    assert sorted(servers(fast.project)) == ["prod-control-plane-0", "prod-worker-0"]
    delete()
    assert state(fast.project).names() == []


def test_a_first_run_that_fails_leaves_the_next_free_to_replace_the_broken_server(fast):
    rule = fast.on("nova", "POST", "/servers$").answer(403)
    assert attempt(**workers(0, protect=True)).failures
    rule.remove()
    assert not any("cluster-protected" in item.get("tags", ()) for item in state(fast.project).values())

    create(**workers(0, protect=True))

    with pytest.raises(Refusal, match="prod is protected"):
        delete()
