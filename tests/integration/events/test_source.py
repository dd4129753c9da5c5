"""What the event source holds and sends, and what a run does with an event."""

from __future__ import annotations

import asyncio
import threading

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.events import run_lock
from ansible_collections.clusterops.teardown.plugins.plugin_utils.event_source.source import run
from tests.integration.events.tenants import OURS
from tests.integration.magnum.test_teardown import SMALL
from tests.lab.clusters import capo as built
from tests.lab.clusters import magnum
from tests.lab.kubernetes import magnum as driver_objects
from tests.lab.rulebook import access
from tests.support.processes import wait_until

pytestmark = pytest.mark.fast_tier
LOGIN = {"openstack_cloud": "lab", "controller_timeout": 10}


def deleted(tenant, **shape):
    cluster, made = tenant.cluster(**shape)
    tenant.management.hold(cluster)
    tenant.api.delete(cluster)
    return cluster, made


def test_an_address_retained_before_the_delete_survives_controllers_that_finish_first(
    management, project, build, tenant, source
):
    cluster, made = tenant.cluster()
    build.tag("floatingips", made.api_floating_ip, "retain")
    before = project.snapshot()
    source.start().wait_for(cluster, "save")

    assert not source.run(cluster, **LOGIN).failure

    assert project.snapshot().keys() == before.keys() and tenant.is_held(cluster)
    assert tenant.events(cluster)["RetainedSaved"]["type"] == "Normal"
    management.api.delete(cluster)
    wait_until(lambda: management.api.reread(cluster)["metadata"]["finalizers"] == [OURS], "the controllers")
    source.wait_for(cluster, "save", "sweep")
    assert not source.run(cluster, **LOGIN).failure
    assert not management.exists(cluster)
    assert list(project.snapshot()) == [made.api_floating_ip]
    wait_until(lambda: not tenant.lease(cluster), "the Lease to go")


def test_an_event_names_what_cannot_be_saved(build, tenant, source):
    cluster, made = tenant.cluster()
    build.tag("networks", made.network, "retain")

    source.run(cluster, **LOGIN)

    event = tenant.events(cluster)["RetainedNotSaved"]
    assert event["type"] == "Warning" and made.network in event["message"]


def test_an_event_says_that_protection_cannot_hold_a_cluster_without_a_cluster_class(tenant, source):
    cluster, _ = tenant.cluster()
    tenant.annotate(cluster, {"cluster-protected": "true"})

    source.run(cluster, **LOGIN)

    assert "only a ClusterClass's cluster has a hook" in tenant.events(cluster)["RetainedNotSaved"]["message"]


def test_an_old_event_does_not_touch_a_new_cluster_of_the_name(management, project, tenant, source):
    old = management.cluster(tenant.namespace, "elm")
    management.api.purge(old)
    management.controller.cleanup["OpenStackMachine"] = lambda machine: False
    deleted(tenant)

    assert source.run(old, **LOGIN).values["stage"] == "none"
    assert project.writes() == []


def test_a_namesake_is_not_swept_after_the_controllers_have_deleted_ours(management, project, build, tenant, source):
    cluster, _ = tenant.cluster(servers=True)
    # CAPO would take a load balancer or a network of the same name for its own.
    other = built.capo(build, "elm", tenant.namespace, api_load_balancer=False)
    project.rest.put("neutron", f"/v2.0/networks/{other.network}", {"network": {"name": "renamed"}})
    tenant.management.hold(cluster)
    source.run(cluster, **LOGIN)
    management.api.delete(cluster)
    wait_until(lambda: management.api.reread(cluster)["metadata"]["finalizers"] == [OURS], "the controllers")

    assert not source.run(cluster, **LOGIN).failure

    assert other.ids <= set(project.snapshot())
    assert not management.exists(cluster)


def test_a_teardown_finishes_in_a_namespace_that_is_being_deleted(management, project, tenant, source):
    cluster, _ = deleted(tenant)
    management.api.delete(management.api.get("Namespace", None, tenant.namespace))
    wait_until(lambda: management.api.get("Namespace", None, tenant.namespace)["status"]["phase"] == "Terminating")

    result = source.run(cluster, **LOGIN)

    assert not result.failure and not management.exists(cluster) and project.snapshot() == {}


def test_a_stuck_cluster_that_is_labelled_afterwards_is_swept_in_one_run(management, project, tenant, source):
    """The run also has to pin the address of a Cluster that it may not delete."""
    cluster, made = tenant.cluster(labelled=False)
    project.forbid_floating_ip_delete()
    management.api.delete(cluster)
    wait_until(lambda: tenant.capo.refused, "the controller's 403")
    management.api.patch(cluster, {"metadata": {"labels": {OURS: "true"}}})
    source.start().wait_for(cluster, "sweep")

    assert not source.run(cluster, **LOGIN).failure

    assert not management.exists(cluster) and list(project.snapshot()) == [made.api_floating_ip]


def test_removing_the_label_removes_the_finalizer_and_the_lease(management, project, tenant, source):
    cluster, _ = tenant.cluster()
    source.start().wait_for(cluster, "save")
    source.run(cluster, **LOGIN)
    assert tenant.is_held(cluster) and tenant.lease(cluster)

    management.api.patch(cluster, {"metadata": {"labels": {OURS: None}}})

    wait_until(lambda: not tenant.is_held(cluster) and not tenant.lease(cluster), "the cleanup")
    assert source.run(cluster, **LOGIN).values["stage"] == "none"


def test_a_paused_cluster_waits_and_a_moved_one_is_let_go(management, project, tenant, source):
    cluster, _ = tenant.cluster()
    before = project.snapshot()
    management.api.patch(cluster, {"spec": {"paused": True}})
    source.start()
    wait_until(lambda: tenant.is_held(cluster), "the finalizer")
    management.api.delete(cluster)
    wait_until(lambda: "TeardownPaused" in tenant.events(cluster), "the Event")
    assert source.run(cluster, **LOGIN).values["stage"] == "none"

    tenant.annotate(cluster, {"clusterctl.cluster.x-k8s.io/delete-for-move": ""})

    wait_until(lambda: not tenant.is_held(cluster), "the finalizer to go")
    assert source.run(cluster, **LOGIN).values["stage"] == "none"
    assert source.sent == [] and project.snapshot() == before


def test_a_second_run_stays_out_while_the_first_has_the_lease(management, fast, tenant, source):
    cluster, _ = deleted(tenant)
    second = []
    fast.on("nova", "GET", "/servers/detail", nth=1).before(lambda _: second.append(source.run(cluster, **LOGIN)))

    first = source.run(cluster, **LOGIN)

    assert (first.values["stage"], second[0].values["stage"]) == ("sweep", "none")
    assert "another run" in second[0].values["summary"][0]


def test_a_killed_runs_lease_is_taken_over_once_it_has_expired(management, tenant, source):
    cluster, _ = deleted(tenant)
    source.run(cluster, openstack_cloud="missing")
    killed = {"holderIdentity": "killed", "leaseDurationSeconds": 3600}
    access.patch_lease(management.api, cluster["metadata"]["uid"], {"spec": killed})
    other, _ = tenant.cluster("oak")
    source.start(retry_interval=1).wait_for(other, "save")
    assert source.stages(cluster) == []

    access.patch_lease(management.api, cluster["metadata"]["uid"], {"spec": {"leaseDurationSeconds": 1}})

    source.wait_for(cluster, "sweep")
    assert source.run(cluster, **LOGIN).values["stage"] == "sweep"


def test_removing_the_label_stops_a_run_that_has_begun(management, fast, tenant, source, monkeypatch):
    monkeypatch.setattr(run_lock, "RENEW_SECONDS", 0.05)
    management.controller.cleanup["OpenStackMachine"] = lambda machine: False
    cluster, _ = deleted(tenant)
    stopped, lost = threading.Event(), run_lock.RunLock.lost
    monkeypatch.setattr(run_lock.RunLock, "lost", lambda lock: lost(lock) and (stopped.set() or True))

    def opt_out(exchange):
        management.api.patch(cluster, {"metadata": {"labels": {OURS: None}}})
        stopped.wait(30)

    fast.on("nova", "GET", "/servers/detail", nth=1).before(opt_out)

    assert source.run(cluster, **LOGIN).failure
    assert fast.writes() == [] and tenant.is_held(cluster)


def test_a_failing_run_is_repeated_and_keeps_one_event(management, tenant, source):
    cluster, _ = deleted(tenant)
    source.start(retry_interval=1)

    for attempt in (1, 2, 3):
        source.wait_for(cluster, *["sweep"] * attempt)
        assert source.run(cluster, openstack_cloud="missing").failure

    (event,) = tenant.events(cluster).values()
    assert (event["reason"], event["type"], event["count"]) == ("TeardownIncomplete", "Warning", 3)
    assert "missing" in event["message"] and tenant.is_held(cluster)


def test_an_event_that_starts_no_run_is_sent_again_and_reported(tenant, source):
    cluster, _ = deleted(tenant)

    source.start(start_timeout=1).wait_for(cluster, "sweep", "sweep")

    assert "no run has started" in tenant.events(cluster)["TeardownNotStarted"]["message"]


def test_a_preview_writes_nothing(management, project, tenant, source):
    management.controller.cleanup["OpenStackMachine"] = lambda machine: False
    cluster, made = deleted(tenant)

    result = source.run(cluster, check=True, **LOGIN)

    assert made.network in {entry["id"] for entry in result.report["resources"]}
    assert project.writes() == [] and not tenant.lease(cluster) and tenant.events(cluster) == {}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"max_run": 3}, "no argument max_run"),
        ({"max_runs": "many"}, "max_runs is 'many'"),
        ({"hook_certfile": __file__}, "both hook_certfile and hook_keyfile"),
        ({"hook_certfile": __file__, "hook_keyfile": __file__}, "not a PEM certificate"),
        ({"lease_namespace": "default"}, "cannot list Clusters and Leases"),
        ({"management_kubeconfig": ""}, "No management cluster"),
    ],
)
def test_a_bad_argument_stops_the_source_at_once(service_account, arguments, message):
    with pytest.raises(Refusal, match=message):
        asyncio.run(run(None, {"management_kubeconfig": str(service_account), **arguments}))


def test_the_api_server_accepts_the_deployment(management_server, service_account):
    built_in = [each for each in access.manifests("deployment.yml") if "cert-manager" not in each["apiVersion"]]
    for thing in built_in:
        url, strict = access.collection_url(management_server, thing), {"dryRun": "All", "fieldValidation": "Strict"}
        reply = management_server.session.post(url, json=thing, params=strict)
        assert reply.status_code == 201, reply.text
    assert [each["kind"] for each in built_in] == ["ConfigMap", "Deployment", "Service"]


def test_a_cluster_that_magnum_still_has_is_refused_with_what_to_do(management, project, build, tenant, source):
    made = magnum.magnum(build, "prod", "capi", **SMALL)
    name = project.rest.get("magnum", f"/v1/clusters/{made.magnum_cluster}")["stack_id"]
    cluster = tenant.capo.record(made, driver_objects.namespace(management, "capi", project.id), name)
    management.api.patch(cluster, {"metadata": {"labels": {OURS: "true"}}})

    failure = source.run(cluster, **LOGIN).failure

    assert f"is part of cluster prod@{made.magnum_cluster}" in failure and "Remove the label" in failure
    assert project.writes() == []
