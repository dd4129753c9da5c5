"""The BeforeClusterDelete hook, over HTTPS."""

from __future__ import annotations

import re

import pytest

from tests.lab.rulebook.hook_client import VERSION

pytestmark = pytest.mark.fast_tier
LOGIN = {"openstack_cloud": "lab", "controller_timeout": 10}


def test_discovery_names_one_handler_that_cluster_api_accepts(source):
    reply = source.start().hook.discover()

    assert (reply["apiVersion"], reply["kind"], reply["status"]) == (VERSION, "DiscoveryResponse", "Success")
    (handler,) = reply["handlers"]
    assert handler["requestHook"] == {"apiVersion": VERSION, "hook": "BeforeClusterDelete"}
    assert re.fullmatch(r"[a-z]([-a-z0-9]{0,61}[a-z0-9])", handler["name"])
    assert 0 < handler["timeoutSeconds"] <= 30 and handler["failurePolicy"] == "Fail"


def test_the_hook_holds_until_the_add_on_is_gone_and_the_retained_address_is_safe(
    management, project, build, tenant, source
):
    cluster, made = tenant.cluster(topology=True)
    addon = management.helm_autoscaler("cluster-autoscaler-elm", tenant.namespace)
    build.tag("floatingips", made.api_floating_ip, "retain")
    tenant.management.hold(cluster)
    management.api.delete(cluster)
    source.start().wait_for(cluster, "prepare")
    assert source.hook.holds(cluster)

    assert source.run(cluster, **LOGIN).values["stage"] == "prepare"

    assert not management.exists(addon)
    assert made.ids <= set(project.snapshot())
    source.stop()
    assert not source.start().hook.holds(cluster), "a restart must not forget the prepare"
    tenant.let_controllers_go(cluster)
    source.wait_for(cluster, "prepare", "sweep")
    assert not source.run(cluster, **LOGIN).failure
    assert not management.exists(cluster)
    assert list(project.snapshot()) == [made.api_floating_ip]
    assert tenant.events(cluster).keys() == {"TeardownPrepared", "TeardownComplete"}


@pytest.mark.parametrize("mark", ["cluster-protected", "retain"])
def test_a_marked_cluster_is_held_with_the_reason_until_the_mark_is_cleared(management, project, tenant, source, mark):
    cluster, _ = tenant.cluster(topology=True)
    addon = management.helm_autoscaler("cluster-autoscaler-elm", tenant.namespace)
    tenant.annotate(cluster, {mark: "true"})
    before = set(project.snapshot())
    management.api.delete(cluster)
    source.start(retry_interval=300).wait_for(cluster, "prepare")

    assert source.run(cluster, **LOGIN).failure

    answer = source.hook.before_delete(cluster)
    assert answer["retryAfterSeconds"] > 0 and mark in answer["message"]
    assert mark in tenant.events(cluster)["TeardownHeld"]["message"]
    assert management.untouched(addon) and set(project.snapshot()) == before
    tenant.annotate(cluster, {mark: None})
    source.wait_for(cluster, "prepare", "prepare")
    assert not source.run(cluster, **LOGIN).failure
    assert not source.hook.holds(cluster)
    tenant.annotate(cluster, {mark: "true"})
    assert source.hook.holds(cluster), "a mark that is set after the prepare counts too"


def test_a_request_is_not_believed(management, tenant, source):
    alive, _ = tenant.cluster(topology=True)
    unlabelled, _ = tenant.cluster("oak", topology=True, labelled=False)
    hook = source.start().hook

    def claiming(cluster, **metadata):
        return {**cluster, "metadata": {**cluster["metadata"], **metadata}}

    assert hook.holds(claiming(alive, labels={}, deletionTimestamp="2026-01-01T00:00:00Z"))
    assert hook.holds(claiming(unlabelled, uid=alive["metadata"]["uid"]))
    assert not hook.holds(claiming(unlabelled, labels=alive["metadata"]["labels"]))
    source.wait_for(alive, "save")
    assert source.stages(unlabelled) == [] and management.untouched(unlabelled)
    for body in (b"", b"[]", b"\xff", b"[" * 100_000, b'{"cluster": {"metadata": {"name": 1}}}'):
        assert hook.post(hook.path, data=body).status_code == 400
    assert hook.post(hook.path, json={"cluster": claiming(alive, name="../secrets/x")}).status_code == 400
    assert hook.post(hook.path, json={"cluster": alive, "padding": "x" * 2_200_000}).status_code == 413


def test_a_renewed_certificate_is_served_without_a_restart(source):
    hook = source.start().hook

    hook.issue_certificate()

    assert hook.discover()["status"] == "Success"
