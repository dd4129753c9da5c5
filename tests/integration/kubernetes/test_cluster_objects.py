"""A Cluster object on its own, with no cloud."""

from __future__ import annotations

from urllib.parse import urlsplit

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.teardown import tear_down as run_engine
from tests.integration.kubernetes.runs import context, entry, outcome, tear_down
from tests.lab.kubernetes.controller import CLUSTER_LABEL, FINALIZERS


@pytest.fixture
def elm(management):
    cluster = management.cluster(management.new_namespace(), "elm")
    management.helm_autoscaler("cluster-autoscaler-elm", cluster["metadata"]["namespace"])
    return cluster


def annotated(key):
    return {"metadata": {"annotations": {key: ""}}}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"spec": {"paused": True}}, "is paused"),
        (annotated("cluster.x-k8s.io/paused"), "is paused"),
        (annotated("clusterctl.cluster.x-k8s.io/delete-for-move"), "is being moved"),
        (annotated("cluster-protected"), "is protected"),
        (
            {"spec": {"infrastructureRef": {"kind": "OpenStackCluster", "name": "elm"}}},
            "openstack, but that provider is not enabled",
        ),
    ],
)
def test_a_cluster_that_may_be_alive_or_cannot_be_judged_is_refused(management, elm, change, message):
    management.api.patch(elm, change)

    with pytest.raises(Refusal, match=message):
        tear_down(management.options)

    assert management.writes() == []


@pytest.mark.parametrize("sign", ["nodes", "endpoint", "namespace", "workload_kubeconfig"])
def test_the_management_cluster_itself_is_refused(management, elm, sign):
    options, team = {"management_kubeconfig": management.api.kubeconfig()}, elm["metadata"]["namespace"]
    if sign == "nodes":
        annotations = {CLUSTER_LABEL: "elm", "cluster.x-k8s.io/cluster-namespace": team}
        management.api.create("Node", None, "node-0", {"annotations": annotations})
    elif sign == "endpoint":
        endpoint = {"host": "127.0.0.1", "port": urlsplit(management.api.url).port}
        management.api.patch(elm, {"spec": {"controlPlaneEndpoint": endpoint}})
    elif sign == "namespace":
        options["management_namespace"] = team
    else:
        options["workload_kubeconfig"] = management.api.kubeconfig()

    with pytest.raises(Refusal, match="the management cluster itself"):
        tear_down(options)

    assert management.writes() == []


def test_a_bootstrap_clusters_only_cluster_is_not_taken_for_its_own(management, elm):
    management.api.create("Node", None, "kind-control-plane")

    assert tear_down(management.options, management_namespace=elm["metadata"]["namespace"]).complete
    assert not management.exists(elm)


@pytest.mark.parametrize("change", [{"spec": {"paused": True}}, {"metadata": {"labels": {"retain": "true"}}}])
def test_a_pause_or_a_mark_set_after_planning_wins(management, elm, change):
    def interfere(line):
        if line.startswith("Starting: "):
            management.api.patch(elm, change)

    report = run_engine(context(management.options), progress=interfere)

    assert outcome(report, elm) in ("blocked", "retained")
    assert "deletionTimestamp" not in management.api.reread(elm)["metadata"]


def test_finalizers_are_named_and_removed_only_when_asked(management, elm):
    machine = management.part(elm, "Machine", "elm-cp-0")
    neighbour = management.part(management.cluster(elm["metadata"]["namespace"], "elm2"), "Machine", "elm2-cp-0")
    management.controller.cleanup["Machine"] = lambda _: False

    stuck = tear_down(management.options, controller_timeout=1)
    assert f"finalizer {FINALIZERS['Machine']} on Machine elm-cp-0" in entry(stuck, elm).reason
    assert management.exists(elm)

    forced = tear_down(management.options, controller_timeout=1, remove_finalizers=True)
    assert forced.complete
    assert f"took off finalizer {FINALIZERS['Machine']} on Machine elm-cp-0" in entry(forced, elm).reason
    assert not management.exists(elm)
    assert not management.exists(machine)
    assert management.untouched(neighbour)


def test_finalizers_stay_on_infrastructure_that_cannot_be_listed(management, elm):
    management.api.patch(elm, {"spec": {"infrastructureRef": {"kind": "AWSCluster", "name": "elm"}}})
    management.controller.cleanup["Cluster"] = lambda _: False

    report = tear_down(management.options, controller_timeout=1, remove_finalizers=True)

    assert "AWSCluster's resources cannot be listed" in entry(report, elm).reason
    assert management.exists(elm)


@pytest.mark.parametrize(
    "group",
    [
        {"apiVersion": "vmware.infrastructure.cluster.x-k8s.io/v1beta1"},
        {"apiGroup": "vmware.infrastructure.cluster.x-k8s.io"},
    ],
)
def test_remove_finalizers_is_refused_in_vspheres_supervisor_mode(management, vcenter, elm, group):
    management.api.patch(elm, {"spec": {"infrastructureRef": {"kind": "VSphereCluster", "name": "elm", **group}}})

    with pytest.raises(Refusal, match="supervisor mode"):
        tear_down(management.options | vcenter.options, controller_timeout=1, remove_finalizers=True)

    assert management.writes() == []


@pytest.mark.parametrize(
    "metadata", [{"labels": {"keep": ""}}, {"annotations": {"example.com/do-not-delete": "ask the owner"}}]
)
def test_a_keep_word_on_a_machine_keeps_its_cluster(management, elm, metadata):
    management.api.patch(management.part(elm, "Machine", "elm-cp-0"), {"metadata": metadata})

    report = tear_down(management.options)

    assert "Machine" in entry(report, elm).reason and outcome(report, elm) != "deleted"
    assert management.writes() == []
