"""Two management clusters each have a Cluster `<team>/elm` in one project. Only one of them is in the test."""

from __future__ import annotations

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.fleet.product import network
from tests.integration.kubernetes.runs import entry, outcome, save, tear_down
from tests.lab.clusters import capo as built
from tests.lab.clusters.workloads import service
from tests.lab.kubernetes.capo import Capo
from tests.support.processes import wait_until

pytestmark = pytest.mark.fast_tier

PLAIN = {"api_load_balancer": False, "api_floating_ip": False, "router": False, "security_groups": False}


@pytest.fixture
def team(management):
    return management.new_namespace()


@pytest.fixture
def options(management, project):
    return management.options | {"openstack_cloud": project.cloud_name}


@pytest.mark.parametrize("servers", [True, False], ids=["with nodes", "before its nodes"])
def test_the_same_command_again_leaves_the_other_cluster(management, project, build, team, options, servers):
    theirs = built.capo(build, "elm", team, servers=servers, **PLAIN)
    service(build, "elm", theirs.subnet, floating_ip=False)
    before = project.snapshot()
    cluster = Capo(management, project).record(built.capo(build, "elm", team, **PLAIN), team)

    # CAPO goes on to the other network of that name, which Neutron refuses, so only remove_finalizers ends this.
    options |= {"remove_finalizers": True, "controller_timeout": 1}

    first, second = tear_down(options), tear_down(options)

    assert first.complete and not management.exists(cluster)
    assert second.complete and not second.changed and "Another cluster has the same marks" in second.warnings[0]
    assert project.snapshot() == before


def test_a_cluster_whose_controllers_have_finished_takes_only_its_own_leftovers(
    management, project, build, team, options
):
    built.capo(build, "elm", team, **PLAIN)
    before = project.snapshot()
    capo = Capo(management, project)
    cluster = capo.record(built.capo(build, "elm", team, **PLAIN), team)
    addon = management.helm_autoscaler("cluster-autoscaler-elm", team)
    management.hold(cluster)
    assert save(options).complete
    management.api.delete(cluster)
    wait_until(lambda: any(status == 409 for _, status in capo.refused), "CAPO to hang on the other network")
    management.api.purge(*management.api.list("OpenStackCluster"))

    assert tear_down(options).complete

    assert not management.exists(cluster) and not management.exists(addon)
    assert project.snapshot() == before


def test_with_no_record_nothing_goes_that_the_management_cluster_does_not_account_for(
    management, project, build, team, options
):
    theirs = built.capo(build, "elm", team, **PLAIN)
    build.tag("networks", theirs.network, f"cluster-owner={team}:elm")  # as its own management cluster's run would
    with pytest.raises(Refusal, match=f"has no Cluster {team}/elm.*cluster_key={team}/elm"):
        tear_down(options)
    assert outcome(tear_down(options, check=True, cluster_key=f"{team}/elm"), theirs.cp_0) == "deleted"

    management.cluster(team, "elm", infrastructureRef={"kind": "OpenStackCluster", "name": "gone"})
    with pytest.raises(Refusal, match=f"does not account for.*{theirs.cp_0}.*{theirs.network}"):
        tear_down(options)

    assert management.writes() == project.writes() == []


def test_a_node_on_the_same_network_needs_a_machine_or_a_claim(management, project, build, team, options):
    """CAPO adopts a network that has the name it wants, so two clusters can end up on one."""
    ours = built.capo(build, "elm", team, **PLAIN)
    stray = built.capo(build, "elm", team, network=ours, control_planes=0, workers=1, **PLAIN)
    cluster = Capo(management, project).record(ours, team)

    with pytest.raises(Refusal, match=f"does not account for.*{stray.worker_0}"):
        tear_down(options)
    assert tear_down(options, check=True, claim_ids=stray.worker_0).complete

    management.part(cluster, "OpenStackServer", "elm-md-0-0")
    assert outcome(tear_down(options, check=True), stray.worker_0) == "deleted"


def test_what_capo_would_take_from_the_other_cluster_by_name_is_refused(management, project, build, team, options):
    ours, theirs = (built.capo(build, "elm", team, api_floating_ip=False) for _ in range(2))
    Capo(management, project).record(ours, team)

    with pytest.raises(Refusal, match="by name, and they are another cluster's") as refusal:
        tear_down(options)

    assert theirs.api_load_balancer in str(refusal.value) and theirs.network not in str(refusal.value)
    assert management.writes() == project.writes() == []
    assert "by its name" in entry(save(options), theirs.api_load_balancer).reason


def test_the_cluster_stays_if_the_record_cannot_be_written(management, project, build, team, options):
    ours, _ = (built.capo(build, "elm", team, servers=False, **PLAIN) for _ in range(2))
    cluster = Capo(management, project).record(ours, team)
    management.grant(None, ["get", "list", "delete"], ["*"])
    management.grant(team, ["patch"], ["clusters"])

    report = tear_down(options, management_kubeconfig=management.api.kubeconfig("limited"))

    assert "create and patch ConfigMaps" in entry(report, cluster).reason
    assert set(ours.ids) <= set(project.snapshot())


def test_a_run_for_one_cluster_object_leaves_a_later_one_of_that_name(management, team):
    management.cluster(team, "elm")

    with pytest.raises(Refusal, match="no longer exists"):
        tear_down(management.options, cluster_uid="5f0c1c9e-0000-4000-8000-000000000000")
    assert management.writes() == []


def test_a_failed_listing_does_not_open_a_later_cluster_to_that_run(management, fast, team, options):
    cluster, addon = management.cluster(team, "elm"), management.helm_autoscaler("cluster-autoscaler-elm", team)
    fast.on("nova", "GET", "/os-keypairs").answer(403)

    with pytest.raises(Refusal, match="no longer exists"):
        tear_down(options, cluster_uid="5f0c1c9e-0000-4000-8000-000000000000")
    assert management.untouched(cluster) and management.untouched(addon)


def test_a_record_of_namesakes_is_no_evidence_of_ownership(management, project, build, team, options):
    """Whoever may write a ConfigMap in any namespace can write such a record."""
    foreign = network(build, "billing")
    before = project.snapshot()
    management.cluster(team, "elm")
    lines = {"clusterops.io/cluster-key": f"{team}/elm", "clusterops.io/other-clusters": f"network {foreign} abc"}
    metadata = {"labels": {"clusterops.io/namesakes": "true"}, "annotations": lines}
    management.api.create("ConfigMap", management.new_namespace(), "record", metadata)

    assert tear_down(options).complete

    assert project.snapshot() == before
