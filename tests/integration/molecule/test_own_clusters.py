"""What create and delete do when molecule's playbooks call them: defaults, whose cluster it is, and addresses."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.create.clusters import PRIVATE, SMALL, attempt, counts, create, delete, servers, state
from tests.integration.fleet.product import actions, reap
from tests.integration.molecule.clocks import move_clock

pytestmark = pytest.mark.fast_tier


def run_of(pipeline="local", **more):
    return {"molecule_run": {"pipeline": pipeline, **more}}


LOCAL, WAITING = run_of(), run_of(waits_for_ssh=True)


def assert_both_refuse(project, message, **options):
    before = project.snapshot()
    for step in (delete, lambda **given: attempt(**SMALL, **given)):
        with pytest.raises(Refusal, match=message):
            step(**{**LOCAL, **options})
    assert project.snapshot() == before


@pytest.mark.parametrize("expiry", [None, "30d"])
def test_a_cluster_from_create_cluster_is_neither_deleted_nor_given_an_expiry(project, expiry):
    create(**PRIVATE, expires_in=expiry)
    assert_both_refuse(project, "Cluster prod exists, and molecule did not make its server prod-control-plane-0")


def test_another_installers_cluster_is_refused(fast):
    fast.load("capo")
    assert_both_refuse(fast.project, "molecule did not make")


def test_what_a_real_cluster_retained_is_refused(project):
    create(**SMALL, retain="api_floating_ip")
    delete()
    assert_both_refuse(project, "molecule did not make its floating")


def test_a_real_clusters_data_is_neither_deleted_nor_taken_over(project, build):
    build.volume("pvc-1", metadata={"cinder.csi.openstack.org/cluster": "prod"})
    assert delete(**LOCAL).summary["retained"] == 1
    assert_both_refuse(project, "molecule did not make its volume pvc-1", delete_volumes=True)


def test_what_molecule_left_does_not_make_a_later_real_cluster_molecules(project):
    create(**SMALL, **LOCAL, retain="network")
    delete(**LOCAL)
    create(**SMALL, expires_in="30d")
    assert_both_refuse(project, "molecule did not make")


def test_a_cluster_that_someone_kept_goes_only_from_the_checkout_that_made_it(fast):
    project, nodes = fast.project, create(**PRIVATE, **LOCAL).cluster.hosts
    (server,) = servers(project).values()
    fast.edit(server["id"], metadata={k: v for k, v in server["metadata"].items() if k != "cluster-expires"})
    assert_both_refuse(project, "its expiry was removed")
    create(**PRIVATE, expires_in="30d")
    assert_both_refuse(project, "molecule did not make")

    delete(**run_of(node_ids=[node.id for node in nodes]))
    assert state(project).names() == []


def test_another_pipelines_cluster_is_refused_until_it_expires(project, proxy):
    create(**PRIVATE, **run_of("gitlab-1"))
    assert_both_refuse(project, "belongs to the CI pipeline gitlab-1", **run_of("gitlab-2"))

    move_clock(proxy, timedelta(hours=5))
    delete(**run_of("gitlab-2"))
    assert state(project).names() == []


@pytest.mark.parametrize("destroyer", ["gitlab-1", "local"])
def test_another_job_of_the_pipeline_or_a_person_destroys_it_with_what_its_workloads_made(project, build, destroyer):
    create(**PRIVATE, **run_of("gitlab-1"))
    build.volume("pvc-1", metadata={"cinder.csi.openstack.org/cluster": "prod"})
    assert not create(**PRIVATE, **run_of("gitlab-1")).changed

    delete(**run_of(destroyer), delete_volumes=True)
    assert state(project).names() == []


def test_the_next_run_of_that_name_gets_the_data_volumes_that_destroy_left(project):
    options = {**PRIVATE, **LOCAL, "master_data_volumes": [{"name": "etcd", "size": 1}]}
    create(**options)
    delete(**LOCAL)
    (volume,) = state(project).values()

    create(**options)
    assert [each["id"] for each in state(project).of("volume") if each["attachments"]] == [volume["id"]]
    delete(**LOCAL, delete_volumes=True)
    assert state(project).names() == []


@pytest.mark.parametrize("takes_over", ["the volume", "the running cluster"])
def test_a_data_volume_that_a_real_cluster_has_used_is_no_longer_molecules(project, takes_over):
    create(**PRIVATE, **LOCAL, master_data_volumes=[{"name": "etcd", "size": 1}])
    if takes_over == "the volume":
        delete(**LOCAL)
    create(**PRIVATE)
    assert not create(**PRIVATE).changed
    marked = [each.get(field) for each in state(project).values() for field in ("description", "tags", "metadata")]
    assert not re.search("cluster-(molecule|expires)", str(marked))
    delete()

    assert_both_refuse(project, "molecule did not make its volume", delete_volumes=True)
    reap(later=timedelta(hours=5), delete_volumes=True)
    assert counts(state(project)) == {"volume": 1}


@pytest.mark.parametrize(("maker", "tester"), [("gitlab-1",) * 2, ("gitlab-1", "local"), ("local", "gitlab-1")])
def test_molecule_test_leaves_another_jobs_cluster_of_the_same_name(project, maker, tester):
    create(**PRIVATE, **run_of(maker, job="one", is_test=True))

    assert_both_refuse(project, "belongs to another job", **run_of(tester, job="two", is_test=True))

    delete(**run_of(maker, job="one", is_test=True))  # a retry of the first job
    assert state(project).names() == []


@pytest.mark.parametrize("pipeline", ["gitlab-1", "local"])
def test_a_destroy_that_finds_nothing_names_the_cluster_that_another_job_made(project, pipeline):
    def job(name, pipeline, **more):
        return {"cluster_name": name, **run_of(pipeline, default_name=name, **more)}

    create(**PRIVATE, **job("molecule-nginx-111", "gitlab-1"))
    create(**PRIVATE, **job("molecule-redis-333", "gitlab-2"))
    before = project.snapshot()

    *_, warning = delete(**job("molecule-nginx-222", pipeline)).warnings

    assert "still has molecule-nginx-111." in warning and project.snapshot() == before
    assert warning not in delete(**job("molecule-nginx-222", pipeline, is_test=True)).warnings


def test_the_reaper_deletes_a_finished_cluster_that_no_destroy_followed(project, proxy):
    create(**WAITING, allowed_cidrs="192.0.2.0/24")
    assert actions(reap(later=timedelta(hours=3, minutes=50))) == {"prod": "left"}

    move_clock(proxy, timedelta(hours=4, minutes=1))
    assert actions(reap(later=timedelta(hours=4, minutes=1))) == {"prod": "reaped"}
    assert state(project).names() == []


def test_under_the_default_name_only_what_another_variable_selects_is_refused(project, build):
    default = {"cluster_name": "molecule-x", **run_of(default_name="molecule-x"), "delete_volumes": True}
    build.volume("left", metadata={"cinder.csi.openstack.org/cluster": "molecule-x"})
    real = build.volume("real", metadata={"team": "shop"})

    with pytest.raises(Refusal, match="molecule did not make"):
        delete(**default, owner_tags="team=shop")
    with pytest.raises(Refusal, match="teardown_scope would leave"):
        delete(**default, teardown_scope="workloads")
    delete(**default)

    assert project.snapshot("volume").keys() == {real}


def test_nothing_is_judged_while_the_servers_cannot_be_listed(fast):
    create(**PRIVATE)
    fast.on("nova", "GET", "/servers/detail").answer(403)
    with pytest.raises(Refusal, match="unknown whether molecule made cluster prod: server could not be listed"):
        delete(**LOCAL)


WRITES = [n if n in (1, 4) else pytest.param(n, marks=pytest.mark.long) for n in range(1, 25)]


@pytest.mark.parametrize("write", WRITES)
@pytest.mark.parametrize("cleaner", ["destroy", "reaper"])
def test_a_create_that_is_killed_at_any_write_leaves_only_what_is_cleaned_up(project, proxy, tmp_path, write, cleaner):
    dead = threading.Event()
    rule = proxy.on(nth=write, where=lambda exchange: exchange.writes)
    rule.do(lambda _exchange, forward: (forward(), dead.set())[1])
    run = run_of("gitlab-1", key_path=str(tmp_path / "key"))
    assert attempt(killed=dead.is_set, node_count=0, root_volume_size=1, teardown_concurrency=1, **run).failures
    rule.remove()

    if cleaner == "reaper":
        assert actions(reap()) == {"prod": "left"}
        move_clock(proxy, timedelta(hours=4, minutes=1))
        assert actions(reap(later=timedelta(hours=4, minutes=1))) == {"prod": "reaped"}
    else:
        delete(**run)
    assert state(project).names() == []


def test_another_machine_destroys_a_cluster_that_has_every_kind_of_part(project):
    options = {"data_volumes": [{"name": "data", "size": 1}], "resource_tags": {"team": "a"}, "root_volume_size": 1}
    create(**options, **WAITING, allowed_cidrs="192.0.2.0/24")
    assert not create(**options, **WAITING, allowed_cidrs="192.0.2.0/24").changed

    delete(**LOCAL, delete_volumes=True)
    assert state(project).names() == []


def test_a_lasting_clusters_expiry_is_on_its_first_resource_too(project, proxy):
    create(**SMALL, expires_in="8h")
    first, *_ = [request for request in proxy.requests() if request.writes]
    assert first.path.endswith("/security-groups") and b"cluster-expires=" in first.body


@pytest.mark.parametrize(
    ("options", "bastions"),
    [({}, 1), ({"master_lb_enabled": False}, 0), ({"bastion_enabled": False}, 0), (LOCAL, 0)],
    ids=["load balancer", "no load balancer", "declined", "not waiting"],
)
def test_a_bastion_is_added_only_where_ssh_could_not_reach_a_node(project, options, bastions):
    planned = attempt(check_mode=True, **{**WAITING, "allowed_cidrs": "192.0.2.0/24", **options})
    assert [host.group for host in planned.cluster.hosts].count("bastion") == bastions


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (WAITING, "allowed_cidrs admits nobody.*wait_for_ssh"),
        ({**WAITING, "allowed_cidrs": "192.0.2.0/24", "ssh_allowed_cidrs": []}, "ssh_allowed_cidrs admits nobody"),
        ({"protect": True}, "neither molecule_destroy.yml nor the reaper"),
        ({"cluster_backend": "magnum"}, "cannot use the magnum backend.*Import create_cluster.yml"),
    ],
)
def test_a_scenario_that_could_not_work_is_refused_before_anything_is_made(project, options, message):
    with pytest.raises(Refusal, match=message):
        attempt(**{**LOCAL, **options})
    assert project.writes() == []


def test_the_templates_expiry_replaces_the_default(project):
    create(**PRIVATE, **LOCAL, cluster_template={"expires_in": "9h"})
    assert actions(reap(later=timedelta(hours=8))) == {"prod": "left"} and servers(project)


@pytest.fixture
def job(project, build):
    """The options of a job with this name, on a cloud that forbids deleting addresses."""
    network = build.network("mine", dhcp=False).network
    project.forbid_floating_ip_delete()
    return lambda name, **more: {**SMALL, "fixed_network": network, "cluster_name": name, **run_of(name), **more}


def destroy(options):
    return delete(**{name: options[name] for name in ("cluster_name", "molecule_run")})


@pytest.mark.parametrize("where", ["fast", pytest.param("lab", marks=[pytest.mark.real_services, pytest.mark.long])])
def test_jobs_of_different_names_share_a_released_address(project, job, where):
    bastion_only = job("oak", floating_ip_enabled=False, bastion_enabled=True)
    for options in (bastion_only, job("elm"), job("ash")):
        create(**options)
        assert not create(**options).changed
        (address,) = project.snapshot("floating_ip").values()
        name, role = options["cluster_name"], "bastion" if options is bastion_only else "api"
        tags = {tag for tag in address["tags"] if not tag.startswith("cluster-expires=")}
        assert address["port_id"] and tags == {
            f"cluster-owner={name}",
            f"cluster-role={role}",
            f"cluster-molecule={name}",
        }
        assert destroy(options).summary["released"] == 1
    assert counts(state(project))["floating_ip"] == 1


@pytest.mark.parametrize("case", ["lasting", "lasting namesake", "kept by create_cluster", "retained", "tagged keep"])
def test_a_job_never_takes_an_address_that_someone_may_want_back(project, build, job, case):
    earlier = job("oak", retain="api_floating_ip" if case == "retained" else None)
    lasting = {**earlier, "molecule_run": None}
    for options in {
        "lasting": [lasting],
        "lasting namesake": [lasting],
        "kept by create_cluster": [earlier, lasting],
    }.get(case, [earlier]):
        create(**options)
    delete(cluster_name="oak")
    (address,) = project.snapshot("floating_ip")
    if case == "tagged keep":
        build.tag("floatingips", address, "keep")
    before = project.snapshot("floating_ip")[address]

    create(**job("oak" if case == "lasting namesake" else "elm"))

    after = project.snapshot("floating_ip")
    assert after[address] == before and len(after) == 2


def test_a_lasting_cluster_does_not_take_the_jobs_address(project, job):
    create(**job("oak"))
    destroy(job("oak"))
    create(**job("prod", molecule_run=None))
    assert len(project.snapshot("floating_ip")) == 2


@pytest.mark.parametrize("where", ["fast", pytest.param("lab", marks=[pytest.mark.real_services, pytest.mark.long])])
def test_two_jobs_that_reach_for_one_released_address_get_one_each(project, proxy, job, where):
    create(**job("oak"))
    destroy(job("oak"))
    both_have_chosen = threading.Barrier(2)
    race = proxy.on("neutron", "PUT", "/tags/cluster-reserved", times=2).before(lambda _: both_have_chosen.wait(600))

    with ThreadPoolExecutor(2) as threads:
        clusters = dict(threads.map(lambda name: (name, create(**job(name)).cluster), ["elm", "ash"]))

    addresses = {address["floating_ip_address"]: address for address in project.snapshot("floating_ip").values()}
    assert race.hits == 2 and len(addresses) == 2
    for name, cluster in clusters.items():
        address = addresses[cluster.api_address]
        assert address["fixed_ip_address"] == cluster.api_internal_address
        assert [tag for tag in address["tags"] if "owner" in tag or "rele" in tag] == [f"cluster-owner={name}"]


def test_a_destroy_that_is_still_running_leaves_its_address_to_the_job_that_took_it(project, proxy, job):
    create(**job("oak"))
    taken = []
    last = proxy.on("neutron", "DELETE", "/security-groups/", nth=1)
    last.before(lambda _: taken.append(create(**job("elm")).cluster))

    destroy(job("oak"))

    (address,) = project.snapshot("floating_ip").values()
    assert address["fixed_ip_address"] == taken[0].api_internal_address and "cluster-owner=elm" in address["tags"]


def test_a_release_that_meets_the_ports_delete_still_frees_the_address_for_other_jobs(project, proxy, job):
    create(**job("oak"))
    (address,) = project.snapshot("floating_ip")
    path, released = f"/v2.0/floatingips/{address}", threading.Event()
    proxy.on("neutron", "DELETE", "/ports/").before(lambda _: released.wait(600))
    rule = proxy.on("neutron", "PUT", path, times=1, where=lambda exchange: "/tags" not in exchange.path)
    rule.before(lambda _: (project.rest.put("neutron", path, {"floatingip": {"port_id": None}}), released.set()))

    destroy(job("oak"))

    left = project.snapshot("floating_ip")[address]
    assert rule.hits == 1 and "cluster-owner" not in f"{left['description']} {left['tags']}"


def test_an_address_is_shared_again_after_a_job_was_killed_while_taking_it(project, proxy, job):
    create(**job("oak"))
    destroy(job("oak"))
    dead = threading.Event()
    rule = proxy.on("neutron", "PUT", "/floatingips/", where=lambda exchange: "/tags" not in exchange.path)
    rule.do(lambda _exchange, forward: (forward(), dead.set())[1])
    assert attempt(killed=dead.is_set, **job("elm")).failures
    rule.remove()
    (address,) = project.snapshot("floating_ip").values()
    for tag in (tag for tag in address["tags"] if tag.startswith("cluster-reserved=")):  # as two minutes later
        project.rest.delete("neutron", f"/v2.0/floatingips/{address['id']}/tags/{tag}")

    destroy(job("elm"))
    create(**job("ash"))

    assert len(project.snapshot("floating_ip")) == 1


def test_a_released_address_that_the_user_names_no_longer_names_the_cluster_that_released_it(project, build, job):
    address = build.floating_ip(tags=["cluster-released=old", "spare"])
    create(**job("prod", molecule_run=None, floating_ip_pool="spare"))
    assert sorted(project.snapshot("floating_ip")[address]["tags"]) == ["cluster-released", "spare"]
