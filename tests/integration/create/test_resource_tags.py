"""resource_tags is written on all that the cluster owns, and only our own tags are ever removed."""

from __future__ import annotations

import time

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.create.clusters import PRIVATE, attempt, create, delete, named, servers, state

pytestmark = pytest.mark.fast_tier
TAGGED = {"network", "subnet", "router", "security_group", "port", "floating_ip", "server", "volume"}
TAGGED |= {"load_balancer", "listener", "pool", "member", "health_monitor"}


def users_tags(item):
    pairs = [f"{key}={value}".rstrip("=") for key, value in (item.get("metadata") or {}).items()]
    return {tag for tag in (*pairs, *(item.get("tags") or ())) if not tag.startswith(("cluster-", "attached_mode"))}


def tags_by_kind(project):
    """The sets of tags that occur on each kind, without the ports that a service made."""
    found = {}
    for item in state(project).values():
        if item["kind"] in TAGGED and (item["kind"] != "port" or item["name"].startswith("prod-")):
            found.setdefault(item["kind"], set()).add(frozenset(users_tags(item)))
    return found


def everywhere(*tags):
    return {kind: {frozenset(tags)} for kind in TAGGED}


def test_tags_reach_every_kind_and_are_changed_in_place(project):
    cluster = {"node_count": 0, "master_data_volumes": [{"name": "etcd", "size": 1}]}
    first = {"team": "a", "example.com:wiki": "https://example.com/a b", "billed": ""}
    create(**cluster, resource_tags=first)
    assert tags_by_kind(project) == everywhere("team=a", "example.com:wiki=https://example.com/a b", "billed")
    ids = set(state(project))

    second = {"team": "Bé, 50% #1?", "billed": "", "version": "1.10"}
    create(**cluster, resource_tags=second)
    assert tags_by_kind(project) == everywhere("team=Bé, 50% #1?", "billed", "version=1.10")
    create(**cluster, resource_tags={**second, "team": "bé, 50% #1?"})
    assert tags_by_kind(project) == everywhere("team=bé, 50% #1?", "billed", "version=1.10")

    assert set(state(project)) == ids
    assert not create(**cluster, resource_tags={**second, "team": "bé, 50% #1?"}).changed


def test_only_what_we_wrote_is_removed_and_a_new_node_inherits_it(fast):
    create(**PRIVATE)
    made = state(fast.project)
    network, server = named(made, "network", "prod-network"), named(made, "server", "prod-control-plane-0")
    fast.edit(network["id"], tags=[*network["tags"], "team=theirs", "site=x"])
    fast.edit(server["id"], metadata={**server["metadata"], "backup": "daily"})
    create(**PRIVATE, resource_tags={"team": "a", "site": "x"})

    grown = create(**{**PRIVATE, "node_count": 1})
    assert {change.action for change in grown.changes} == {"create"}
    assert users_tags(servers(fast.project)["prod-worker-0"]) == {"team=a", "site=x"}

    create(resource_tags={}, external_network=None)
    left = {item["name"]: users_tags(item) for item in state(fast.project).values() if users_tags(item)}
    assert left == {"prod-network": {"team=theirs", "site=x"}, "prod-control-plane-0": {"backup=daily"}}


def test_the_users_network_and_address_get_no_tag(project, build):
    build.network("mine")
    address = project.rest.post(
        "neutron", "/v2.0/floatingips", {"floatingip": {"floating_network_id": project.cloud.public_network_id}}
    )["floatingip"]
    before = state(project)
    options = {"fixed_network": "mine", "api_floating_ip": address["id"], "master_lb_enabled": False, "node_count": 0}

    create(**options, resource_tags={"team": "a"})
    create(**options, resource_tags={"team": "b"}, protect=True)

    assert not any(item.get("tags") for id, item in state(project).items() if id in before)


def test_a_locked_server_is_named_and_the_rest_is_tagged(project):
    create(**PRIVATE)
    project.rest.post("nova", f"/v2.1/servers/{servers(project)['prod-control-plane-0']['id']}/action", {"lock": None})

    outcome = create(**PRIVATE, resource_tags={"team": "a"})

    assert "is locked, so its tags" in " ".join(outcome.warnings)
    assert tags_by_kind(project)["network"] == {frozenset(["team=a"])}


def test_a_tagged_cluster_is_deleted_whole(project):
    create(**PRIVATE, resource_tags={"cluster": "other", "k8s": "other", "retention": "30d"})
    delete()
    assert state(project).names() == []


@pytest.mark.parametrize(
    ("tags", "message"),
    [
        ({"example.com/team": "a"}, "has a key that Nova refuses"),
        ({"team": "a" * 251}, "has 256 characters"),
        ({"KubernetesCluster": "other"}, "another installer"),
        ({f"k{number}": "v" for number in range(36)}, "at most 35"),
    ],
)
def test_a_tag_that_a_service_would_refuse_stops_the_run_before_any_change(project, tags, message):
    since = time.time()
    with pytest.raises(Refusal, match=message):
        attempt(resource_tags=tags)
    assert project.writes(since) == []
