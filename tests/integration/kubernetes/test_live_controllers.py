"""No module writes what a running CAPO would erase, fail on or undo (docs/safety.md, rule 18)."""

from __future__ import annotations

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.retain.run import set_marks
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.kubernetes.kinds import reminders
from tests.integration.kubernetes.runs import context, outcome, save, tear_down
from tests.lab.clusters import capo as built
from tests.lab.kubernetes.capo import Capo
from tests.support.processes import wait_until

pytestmark = pytest.mark.fast_tier


@pytest.fixture(params=[[], ["team-a"]], ids=["no spec.tags", "spec.tags"])
def tags(request):
    return request.param


@pytest.fixture
def team(management):
    """With a hyphen, only the Cluster shows where the namespace ends, so every resource needs an owner mark."""
    return management.new_namespace("team-")


@pytest.fixture
def capo(management, project):
    return Capo(management, project)


@pytest.fixture
def made(build, capo, team, tags):
    made = built.capo(build, "elm", team, api_load_balancer=False, api_floating_ip=False, router=False, tags=tags)
    capo.record(made, team, tags=tags)
    return made


@pytest.fixture
def cloud(project):
    return {"openstack_cloud": project.cloud_name}


def test_no_mark_of_a_teardown_is_one_that_capo_resets(management, project, capo, team, made, cloud):
    assert save(management.options | cloud).complete

    assert capo.reconcile(team) == []
    assert f"cluster-owner={team}:elm" in project.snapshot()[made.worker_group]["description"]
    assert not save(management.options | cloud).changed
    assert outcome(tear_down(cloud, check=True), made.worker_group) == "deleted"


def test_cluster_retain_refuses_a_tag_that_capo_resets_and_the_other_way_works(project, capo, team, made, tags, cloud):
    with pytest.raises(Refusal, match=r"resets the tags of security group.*Add retain to its description.*retain_ids"):
        set_marks(context(cloud | {"id": made.worker_group}))
    if tags:
        with pytest.raises(Refusal, match="resets the tags of port"):
            set_marks(context(cloud | {"kind": "port"}))
    assert project.writes() == []

    change = {"security_group": {"description": "Cluster API managed group retain"}}
    project.rest.put("neutron", f"/v2.0/security-groups/{made.worker_group}", change)
    assert outcome(tear_down(cloud, check=True), made.worker_group) == "retained"


def test_protecting_a_whole_cluster_leaves_those_tags_alone(capo, team, made, cloud):
    assert set_marks(context(cloud | {"mark": "cluster-protected"})).failure == ""

    assert capo.reconcile(team) == []
    with pytest.raises(Refusal, match="is protected"):
        tear_down(cloud)


def test_an_address_that_capo_would_attach_again_is_detached_only_after_the_clusters_delete(
    management, project, build, capo, team, cloud
):
    made = built.capo(build, "elm", team, servers=False, security_groups=False)
    build.tag("floatingips", made.api_floating_ip, "retain")
    capo.record(made, team)
    management.helm_autoscaler("cluster-autoscaler-elm", team)
    ports = []

    def look_while_the_addon_goes(_):
        ports.append(project.snapshot("floating_ip")[made.api_floating_ip]["port_id"])
        return len(ports) > 1

    management.controller.cleanup["HelmChartProxy"] = look_while_the_addon_goes

    assert tear_down(management.options | cloud).complete
    assert all(ports) and list(project.snapshot()) == [made.api_floating_ip]


def test_capo_gets_past_an_address_that_it_may_not_delete_without_any_timeout(
    management, project, build, capo, team, cloud, monkeypatch
):
    """The address is released while CAPO is still at the machine, and CAPO is woken from its pause to see that."""
    monkeypatch.setattr(reminders, "EVERY_SECONDS", 0.2)
    made = built.capo(build, "elm", team, api_load_balancer=False, security_groups=False, servers=True)
    cluster = capo.record(made, team)
    project.forbid_floating_ip_delete()
    management.controller.backs_off = True
    management.api.delete(cluster)
    wait_until(lambda: capo.refused, "the controller's 403")

    report = tear_down(management.options | cloud)

    assert report.complete and not management.exists(cluster)
    assert list(project.snapshot()) == [made.api_floating_ip]
    assert ("patch", "openstackmachines", "elm-cp-0") in management.writes()
