"""Data volumes outlive their nodes, and the next node of the same name gets them back."""

from __future__ import annotations

import threading
from datetime import timedelta

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.create.clusters import PRIVATE, attempt, create, delete, servers, state
from tests.integration.fleet.product import reap
from tests.integration.purge.product import purge

pytestmark = pytest.mark.fast_tier
DATA = {"name": "data", "size": 1}


def storage(count=1, volumes=(DATA,), **more):
    group = {"name": "db", "count": count, "data_volumes": volumes and list(volumes), **more}
    return {**PRIVATE, "node_groups": [group]}


def volumes(project):
    return {volume["name"]: volume for volume in project.snapshot("volume").values()}


def holders(project):
    """Each volume's id, with the names of the servers that it is attached to."""
    names = {server["id"]: name for name, server in servers(project).items()}
    found = project.snapshot("volume").items()
    return {id: [names[each["server_id"]] for each in volume["attachments"]] for id, volume in found}


@pytest.mark.real_services
def test_a_volume_is_added_to_a_running_node_and_grows_while_attached_but_never_shrinks(project):
    create(**PRIVATE)
    create(**PRIVATE, master_data_volumes=[DATA])
    (first,) = holders(project)

    quota = f"/v3/os-quota-sets/{project.id}"
    project.cloud.admin.put("cinder", quota, {"quota_set": {"gigabytes___DEFAULT__": 3}})
    with pytest.raises(Refusal, match="gigabytes___DEFAULT__: needs 3, and 1 of 3 are in use"):
        attempt(**PRIVATE, master_data_volumes=[{**DATA, "size": 4}])
    grown = create(**PRIVATE, master_data_volumes=[{**DATA, "size": 3, "type": "__DEFAULT__"}])

    assert [change.description for change in grown.changes] == ["size: 1 GiB -> 3 GiB"]
    assert holders(project) == {first: ["prod-control-plane-0"]}
    assert volumes(project)["prod-control-plane-0-data"]["size"] == 3
    with pytest.raises(Refusal, match="cannot shrink"):
        attempt(**PRIVATE, master_data_volumes=[DATA])
    dropped = create(**PRIVATE, master_data_volumes=[])
    assert not dropped.changed and "stays attached" in " ".join(dropped.warnings)


def test_they_outlive_a_removed_group_and_a_teardown_and_go_with_delete_volumes(project):
    hosts = create(**storage(2)).hosts
    made = holders(project)
    assert {host["vars"]["data_volume_ids"]["data"]: [host["name"]] for host in hosts[1:]} == made
    assert sorted(made.values()) == [["prod-db-0"], ["prod-db-1"]]

    create(**PRIVATE, node_groups=[])
    assert holders(project) == {id: [] for id in made}
    create(**storage(2, None))  # they come back even if data_volumes is left out
    assert holders(project) == made
    delete()
    assert set(state(project)) == set(made)
    create(**storage(2))
    assert holders(project) == made and not create(**storage(2)).changed
    delete(delete_volumes=True)
    assert state(project).names() == []


def test_a_purge_deletes_those_that_a_teardown_left(project):
    create(**storage())
    delete()
    purge(cluster_name="prod", delete_volumes=True)
    assert state(project).names() == []


def test_a_new_node_gets_the_volumes_of_its_group_when_they_are_left_out(project):
    create(**storage(1, [{**DATA, "size": 2}]))
    create(**storage(2, None))
    assert {name: volume["size"] for name, volume in volumes(project).items()} == dict.fromkeys(
        ["prod-db-0-data", "prod-db-1-data"], 2
    )


def test_a_server_that_never_came_up_is_replaced_and_its_volume_stays(fast):
    create(**storage())
    old, (volume,) = servers(fast.project)["prod-db-0"]["id"], holders(fast.project)
    fast.edit(old, status="ERROR", **{"OS-SRV-USG:launched_at": None})

    create(**storage())

    assert old not in fast.ids() and holders(fast.project) == {volume: ["prod-db-0"]}


def test_a_volume_in_error_is_replaced_only_if_it_was_never_attached(fast):
    create(**storage())
    create(**storage(0))
    used = volumes(fast.project)["prod-db-0-data"]
    fast.edit(used["id"], status="error")
    with pytest.raises(Refusal, match="its status is error"):
        attempt(**storage())
    create(**storage(0))
    assert used["id"] in fast.ids()

    fast.edit(used["id"], metadata={"cluster-owner": "prod", "cluster-role": "node-disk"})  # as it is created
    create(**storage())
    assert used["id"] not in fast.ids() and list(holders(fast.project).values()) == [["prod-db-0"]]


def test_a_server_that_cannot_take_a_new_volume_is_named_before_any_change(fast):
    create(**PRIVATE)
    fast.edit(servers(fast.project)["prod-control-plane-0"]["id"], status="SHELVED_OFFLOADED")
    with pytest.raises(Refusal, match=r"cannot be attached to server prod-control-plane-0 \S+ which is SHELVED"):
        attempt(**PRIVATE, master_data_volumes=[DATA])
    assert volumes(fast.project) == {}


def test_a_copy_and_a_namesakes_volume_are_not_taken(fast):
    create(**storage(), cluster_namespace="other")
    delete(cluster_namespace="other")
    (namesakes,) = holders(fast.project)
    create(**storage(), cluster_namespace="mine")
    create(**storage(0), cluster_namespace="mine")
    (original,) = (volume for id, volume in fast.project.snapshot("volume").items() if id != namesakes)
    copy = fast.insert("volume", **{field: original[field] for field in ("name", "description", "metadata")})
    fast.remove(original["id"])

    outcome = create(**storage(), cluster_namespace="mine")

    found = holders(fast.project)
    assert (found.pop(namesakes), found.pop(copy), list(found.values())) == ([], [], [["prod-db-0"]])
    assert "is a copy of a data volume" in " ".join(outcome.warnings)


def test_a_volume_that_is_attached_elsewhere_or_has_another_type_is_refused(fast):
    create(**storage())
    create(**storage(0))
    (volume,) = holders(fast.project)
    fast.edit(volume, volume_type="ssd")
    writes = len(fast.writes())
    with pytest.raises(Refusal, match="A type in data_volumes cannot be changed in place"):
        attempt(**storage(1, [{**DATA, "type": "__DEFAULT__"}]))
    fast.build.attach(fast.insert("server", name="rescue"), volume)
    with pytest.raises(Refusal, match="it is attached to server rescue"):
        attempt(**storage())
    assert len(fast.writes()) == writes


@pytest.mark.parametrize("path", ["/volumes$", "/volumes/.*/metadata", "/os-volume_attachments", "/action"])
def test_a_run_that_is_killed_at_a_volumes_write_is_finished_by_the_next(project, proxy, path):
    create(**PRIVATE, master_data_volumes=[DATA])
    wanted = {**PRIVATE, "master_data_volumes": [{**DATA, "size": 2}, {"name": "logs", "size": 1}]}
    dead = threading.Event()
    rule = proxy.on(None, "POST", path).do(lambda _exchange, forward: (forward(), dead.set())[1])
    assert attempt(killed=dead.is_set, teardown_concurrency=1, **wanted).failures
    rule.remove()

    create(**wanted)

    assert list(holders(project).values()) == [["prod-control-plane-0"]] * 2
    delete()
    assert sorted(volume["size"] for volume in volumes(project).values()) == [1, 2]


def test_the_reaper_leaves_them_and_they_do_not_age_the_next_cluster(fast):
    fast.store.clock_ahead -= timedelta(days=30)
    create(**storage())
    (volume,) = holders(fast.project)
    fast.store.clock_ahead += timedelta(days=30)
    reap(older_than="7d", name_pattern="prod")
    assert set(state(fast.project)) == {volume}

    create(**storage())
    reap(older_than="7d", name_pattern="prod")

    assert holders(fast.project) == {volume: ["prod-db-0"]}


def test_a_node_returns_to_its_volumes_zone_where_cinder_has_novas_zones(fast):
    zones = {"availabilityZoneInfo": [{"zoneName": name} for name in ("nova", "zone-b")]}
    fast.on("cinder", "GET", "/os-availability-zone").answer(200, zones)
    create(**storage(2, availability_zones=["nova", "zone-b"], root_volume_size=1))
    placed = {name: volume["availability_zone"] for name, volume in volumes(fast.project).items()}
    assert placed == {f"prod-db-{n}-{disk}": z for n, z in enumerate(["nova", "zone-b"]) for disk in ("root", "data")}
    create(**storage(0))

    with pytest.raises(Refusal, match=r"prod-db-0-data \S+ is in zone nova, but prod-db-0 may be only in zone-b"):
        attempt(**storage(1, availability_zone="zone-b"))
    create(**storage(1, availability_zones=["zone-b", "nova"]))

    assert servers(fast.project)["prod-db-0"]["OS-EXT-AZ:availability_zone"] == "nova"


@pytest.mark.parametrize("filled_on", ["prod-control-plane-0", "a server that is gone"])
def test_a_volume_that_create_could_not_attach_and_the_user_filled_survives_a_teardown(fast, filled_on):
    create(**PRIVATE)
    rule = fast.on("cinder", "POST", "/metadata").answer(403)
    assert attempt(**PRIVATE, master_data_volumes=[DATA]).failures
    rule.remove()
    (volume,) = holders(fast.project)
    if server := servers(fast.project).get(filled_on):
        fast.build.attach(server["id"], volume)

    delete()

    assert volume in fast.ids()


def test_a_volume_that_the_user_attached_is_marked_by_the_next_run_and_then_kept_even_in_error(fast):
    create(**PRIVATE)
    rule = fast.on("cinder", "POST", "/metadata").answer(403)
    assert attempt(**PRIVATE, master_data_volumes=[DATA]).failures
    rule.remove()
    (volume,) = holders(fast.project)
    fast.build.attach(servers(fast.project)["prod-control-plane-0"]["id"], volume)

    create(**PRIVATE, master_data_volumes=[DATA])
    assert not create(**PRIVATE, master_data_volumes=[DATA]).changed
    delete()
    fast.edit(volume, status="error")
    delete()

    assert volume in fast.ids()


def test_a_rebuilt_cluster_names_the_volumes_that_no_node_gets_back(fast):
    create(**storage(2))
    create(**storage(1), nodes_to_remove="prod-db-0")
    delete()

    rebuilt = create(**storage(1))

    assert "no node of their name: prod-db-1-data" in " ".join(rebuilt.warnings)
