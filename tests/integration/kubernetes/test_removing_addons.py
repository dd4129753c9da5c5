from __future__ import annotations

import uuid

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core import limits
from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.discover import Discoverer
from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.provider import Context
from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.makers.registry import MAKERS
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.connections import connected
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.kubernetes.client import api_types
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.kubernetes.client import (
    objects_api as client,
)
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.kubernetes.provider import Kubernetes
from tests.integration.kubernetes.runs import add_addon, context, entry, outcome, remove_addons, tear_down
from tests.lab.kubernetes.api import owner_reference
from tests.lab.kubernetes.controller import CLUSTER_LABEL, FINALIZERS
from tests.lab.kubernetes.world import UUID_ANNOTATION
from tests.support.processes import wait_until


@pytest.fixture
def team(management):
    return management.new_namespace()


def with_uuid_autoscaler(management, namespace):
    identifier = str(uuid.uuid4())
    cluster = management.cluster(namespace, "elm", {UUID_ANNOTATION: identifier})
    owners = {"ownerReferences": [owner_reference(management.itself)]}
    proxy = management.helm_autoscaler(f"ca-{identifier}", namespace, owners)
    return cluster, proxy, management.release(proxy)


def test_only_the_chosen_namesakes_addon_goes_and_before_its_cluster(management, team, monkeypatch):
    monkeypatch.setattr(client, "PAGE_SIZE", 1)
    ours, theirs = with_uuid_autoscaler(management, team), with_uuid_autoscaler(management, management.new_namespace())
    left_at_deletion = []
    management.controller.cleanup["Cluster"] = lambda _: (
        not left_at_deletion.extend(filter(management.exists, ours[1:]))
    )

    with pytest.raises(Refusal, match=f"cluster_namespace={team}"):
        tear_down(management.options)
    preview = tear_down(management.options, check=True, cluster_namespace=team)
    assert management.writes() == []
    report = tear_down(management.options, cluster_namespace=team)

    assert [outcome(run, thing) for run in (preview, report) for thing in ours] == ["deleted"] * 6
    assert report.complete
    assert not any(map(management.exists, ours))
    assert left_at_deletion == []
    assert [write for write in management.writes() if write[0] == "delete"][-1] == ("delete", "clusters", "elm")
    assert all(map(management.untouched, (*theirs, management.itself)))
    assert not tear_down(management.options, cluster_namespace=team).changed


def test_a_release_held_by_a_finalizer_is_reported_and_keeps_it(management, team):
    add_addon(management.options, cluster_namespace=team)
    (proxy,) = management.api.list("HelmChartProxy")
    release = management.release(proxy)
    management.controller.cleanup["HelmReleaseProxy"] = lambda _: False

    for _ in ("with its proxy", "alone"):
        report = remove_addons(management.options, cluster_namespace=team, controller_timeout=1)

        assert not report.complete
        assert outcome(report, release) == "blocked"
        assert FINALIZERS["HelmReleaseProxy"] in entry(report, release).reason
        assert not management.exists(proxy)
        assert management.api.reread(release)["metadata"]["finalizers"] == [FINALIZERS["HelmReleaseProxy"]]


def test_a_stuck_addon_holds_the_cluster_until_finalizers_may_be_removed(management, team):
    cluster, proxy, release = with_uuid_autoscaler(management, team)
    management.controller.cleanup["HelmReleaseProxy"] = lambda _: False

    held = tear_down(management.options, controller_timeout=1)
    assert outcome(held, cluster) == "blocked"
    assert management.untouched(cluster)

    assert tear_down(management.options, controller_timeout=1, remove_finalizers=True).complete
    assert not any(map(management.exists, (cluster, proxy, release)))


def test_the_older_naming_is_matched_whole_and_by_namespace(management, team):
    ours = management.helm_autoscaler("cluster-autoscaler-elm", team)
    longer = management.helm_autoscaler("cluster-autoscaler-elm2", team)
    elsewhere = management.new_namespace()
    management.cluster(elsewhere, "elm")

    assert not remove_addons(management.options, cluster_namespace=elsewhere).changed
    assert management.untouched(ours)
    assert remove_addons(management.options, cluster_namespace=team).changed
    assert not management.exists(ours)
    assert management.untouched(longer)


def test_a_resource_set_goes_with_its_manifests_but_not_with_the_users_secret(management, team):
    cluster = management.cluster(team, "elm")
    resource_set, manifests = management.resource_set_autoscaler("cluster-autoscaler-elm", team)
    secret = management.make(
        "Secret", management.namespace, "pull", {"ownerReferences": [owner_reference(resource_set)]}
    )

    assert remove_addons(management.options).complete

    assert not management.exists(resource_set)
    assert not management.exists(manifests)
    assert "ownerReferences" not in management.api.reread(secret)["metadata"]
    assert management.untouched(cluster)


def test_a_resource_set_whose_name_fits_two_clusters_stays(management, team):
    management.cluster(team, "elm")
    management.cluster(management.new_namespace(), "elm")
    resource_set, _ = management.resource_set_autoscaler("cluster-autoscaler-elm", team)

    assert outcome(remove_addons(management.options, cluster_namespace=team), resource_set) == "unproven"
    assert management.untouched(resource_set)


def test_an_addon_that_also_serves_another_cluster_stays(management, team):
    cluster, proxy, release = with_uuid_autoscaler(management, team)
    management.cluster(management.namespace, "oak")
    selector = {"matchLabels": None, "matchExpressions": [{"key": CLUSTER_LABEL, "operator": "Exists"}]}
    proxy = management.api.patch(proxy, {"spec": {"clusterSelector": selector}})

    report = tear_down(management.options)

    assert outcome(report, proxy) == "unproven"
    assert f"{management.namespace}/oak" in entry(report, proxy).reason
    assert management.untouched(proxy)
    assert management.untouched(release)
    assert not management.exists(cluster)


def test_a_retained_release_keeps_the_proxy_that_would_take_it(management, team):
    _, proxy, release = with_uuid_autoscaler(management, team)
    management.api.patch(release, {"metadata": {"labels": {"Retain": "yes"}}})

    report = remove_addons(management.options)

    assert (outcome(report, proxy), outcome(report, release)) == ("blocked", "retained")
    assert management.writes() == []


def test_after_kubectl_delete_cluster_a_later_run_still_finds_the_addons(management, team):
    cluster, nameless, _ = with_uuid_autoscaler(management, team)
    telling = management.helm_autoscaler(f"ca-{uuid.uuid4()}", team)
    management.api.patch(telling, {"spec": {"valuesTemplate": 'autoDiscovery:\n  clusterName: "elm"\n'}})
    add_addon(management.options, kind="ClusterResourceSet", version="1.34.1")
    management.api.delete(cluster)
    wait_until(lambda: not management.exists(cluster))

    fleet = Context.start(Request.parse(management.options, check_mode=True, needs_name=False))
    with connected([Kubernetes(fleet)]) as providers:
        owners = Discoverer(providers, MAKERS, fleet).discover().ownership.owners
    report = tear_down(management.options)

    assert {ref.kind for ref, proof in owners.items() if proof.cluster == f"{team}/elm"} == {
        "helm_chart_proxy",
        "cluster_resource_set",
        "addon_config_map",
    }
    assert (outcome(report, telling), outcome(report, nameless)) == ("deleted", "unproven")
    assert management.api.list("ClusterResourceSet") == management.api.list("ConfigMap", management.namespace) == []
    tear_down(management.options, cluster_aliases=[cluster["metadata"]["annotations"][UUID_ANNOTATION]])
    assert management.api.list("HelmChartProxy") == management.api.list("HelmReleaseProxy") == []


def test_a_name_removes_that_addon_alone(management, team):
    _, nutanix, _ = with_uuid_autoscaler(management, team)
    for name in ("metrics", "logs"):
        add_addon(management.options, name=name, repo_url="https://charts.example")

    remove_addons(management.options, name="logs")

    left = [proxy["metadata"].get("labels", {}).get("cluster-addon") for proxy in management.api.list("HelmChartProxy")]
    assert left == ["metrics", None]
    assert management.untouched(nutanix)


def test_a_missing_crd_is_no_error(workload):
    report = tear_down({"management_kubeconfig": workload.kubeconfig()})

    assert (report.complete, report.changed) == (True, False)


@pytest.mark.parametrize("option", ["management_namespace", "cluster_namespace"])
def test_a_namespace_that_does_not_exist_is_an_error(management, option):
    with pytest.raises(Refusal, match=f"no namespace 'typo'.*Correct {option}"):
        remove_addons(management.options | {option: "typo"})


def test_a_login_confined_to_two_namespaces_is_enough(management, team):
    things = with_uuid_autoscaler(management, team)
    for namespace in (team, management.namespace):
        management.grant(namespace, ["get", "list", "patch", "delete"], ["*"])
    options = management.options | {"management_kubeconfig": management.api.kubeconfig("limited")}

    blind = tear_down(options)
    assert "capi_cluster" in [failure.kind for failure in blind.not_checked]
    assert all(map(management.untouched, things))

    assert tear_down(options, cluster_namespace=team).complete
    assert not any(map(management.exists, things))


def test_an_addon_that_runs_on_its_own_cluster_and_another_stays_when_the_host_is_unknown(management, team):
    management.cluster(team, "elm"), management.cluster(team, "oak")
    selector = {"matchExpressions": [{"key": CLUSTER_LABEL, "operator": "Exists"}]}
    spec = {"clusterSelector": selector, "chartName": "cluster-autoscaler", "namespace": team}
    proxy = management.make("HelmChartProxy", team, "cluster-autoscaler-elm", spec=spec)

    report = remove_addons({"management_kubeconfig": management.api.kubeconfig()}, cluster_namespace=team)

    assert outcome(report, proxy) == "unproven" and management.untouched(proxy)


def test_a_protected_part_or_an_empty_name_refuses_the_removal_of_addons(management, team):
    cluster, proxy, _ = with_uuid_autoscaler(management, team)
    with pytest.raises(Refusal, match="name is empty"):
        remove_addons(management.options, name="")

    machine = management.part(cluster, "Machine", "elm-cp-0")
    management.api.patch(machine, {"metadata": {"labels": {"cluster-protected": "true"}}})
    with pytest.raises(Refusal, match="is protected"):
        remove_addons(management.options)

    assert management.untouched(proxy)


def test_an_addon_can_be_removed_while_a_hook_waits_for_that(management, team):
    cluster, proxy, _ = with_uuid_autoscaler(management, team)
    waiting = {"type": "Deleting", "status": "True", "reason": "WaitingForBeforeDeleteHook"}
    management.api.patch(cluster, {"spec": {"topology": {"class": "a"}}, "status": {"conditions": [waiting]}})
    management.api.delete(cluster)
    options = management.options | {"controller_timeout": 1}
    wait_until(lambda: outcome(tear_down(options, check=True), cluster) == "blocked", "the hook to be overdue")

    assert outcome(remove_addons(management.options, check=True, controller_timeout=1), proxy) == "deleted"


def test_a_listing_stops_as_it_passes_the_limit_and_the_server_tells_the_time(management, monkeypatch):
    run = context(management.options)
    told = []
    monkeypatch.setattr(run.request.clock, "set", lambda provider, time: told.append(provider))
    monkeypatch.setattr(limits, "MOST_RESOURCES", 2)

    with connected([Kubernetes(run)]) as (provider,), pytest.raises(Refusal, match="more than 2 resources"):
        list(provider.management.listing(api_types.NAMESPACE))

    assert set(told) == {"management cluster"}
