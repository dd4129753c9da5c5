"""Barbican's secrets and containers, and application credentials."""

import json

import pytest

from tests.integration.teardown.runs import delete, small
from tests.lab.clusters import extras
from tests.lab.clusters.workloads import service


@pytest.mark.fast_tier
def test_ingress_secrets_go_unless_retained_and_no_payload_is_read(project, build, proxy):
    ours = extras.secret(build, "kube_ingress_prod_default_shop_tls")
    kept = extras.secret(build, "kube_ingress_prod_default_blog_tls", {"Retain": "true"})
    for name in ("kube_ingress_prod_2_default_shop_tls", "kube_ingress_prod-2_default_shop_tls", "prod"):
        extras.secret(build, name)
    before = project.snapshot()
    proxy.page_size(2)

    assert delete().outcomes == {ours: "deleted", kept: "retained"}
    assert project.snapshot() == before.without([ours])
    assert proxy.requests("barbican", path="payload") == []


def test_a_marked_secret_container_goes_and_a_strangers_keeps_the_secret_in_it(project, build):
    certificate, shared = extras.secret(build, "Certificate"), extras.secret(build, "kube_ingress_prod_a_b_c")
    ours = extras.secret_container(build, "cluster-owner=prod", [certificate])
    theirs = extras.secret_container(build, "bundle", [shared])

    result = delete()

    assert result.outcomes == {ours: "deleted", certificate: "deleted", shared: "blocked"}
    assert set(project.snapshot()) == {theirs, shared}


def log_in_with_own_credential(build, proxy, **fields):
    made = extras.application_credential(build, "prod", description="cluster-owner=prod", **fields)
    secret = {"application_credential_id": made["id"], "application_credential_secret": made["secret"]}
    auth = {"auth_url": proxy.cloud_entry["auth"]["auth_url"], **secret}
    proxy.cloud_entry.update(auth_type="v3applicationcredential", auth=auth)
    proxy.save()
    return made


def test_the_credential_in_use_stays_while_a_load_balancer_is_blocked_and_then_goes_last(project, build, proxy):
    cluster = small(build)
    service(build, "prod", cluster.subnet, floating_ip=False)
    credential = log_in_with_own_credential(build, proxy, unrestricted=True)
    other = extras.application_credential(build, "other", description="cluster-owner=prod-2")
    refusal = proxy.on("octavia", "DELETE").answer(403)

    first = delete()

    assert first.outcomes[credential["id"]] == "blocked"
    assert credential["id"] in project.snapshot("application_credential")

    refusal.remove()
    second = delete()

    assert second.complete
    assert set(project.snapshot()) == {other["id"]}
    # The lab's services cache tokens, where a real cloud would now answer 401.
    assert (proxy.exchanges[-1].method, proxy.exchanges[-1].service) == ("DELETE", "keystone")
    assert credential["secret"] not in json.dumps(second.report.as_dict())


@pytest.mark.parametrize(("unrestricted", "outcome"), [(False, "retained"), (True, "blocked")])
def test_a_credential_that_keystone_will_not_delete_says_who_can(project, build, proxy, unrestricted, outcome):
    build.security_group("nodes", tags=["cluster-owner=prod"])
    credential = log_in_with_own_credential(build, proxy, unrestricted=unrestricted)["id"]
    proxy.on("keystone", "DELETE").answer(403)

    result = delete()

    assert set(project.snapshot()) == {credential}
    assert result.outcomes[credential] == outcome
    assert f"user {project.user_name} can remove it" in result.reason(credential)
    assert len(proxy.requests("keystone", "DELETE")) == unrestricted


def test_the_credential_in_use_stays_while_a_kind_cannot_be_listed(project, build, proxy):
    credential = log_in_with_own_credential(build, proxy, unrestricted=True)["id"]
    proxy.on("octavia").answer(403)

    assert delete().outcomes == {credential: "blocked"}
    assert project.writes() == []


def test_a_certificate_stays_while_the_load_balancer_that_may_use_it_cannot_be_listed(build, proxy):
    secret = extras.secret(build, "kube_ingress_prod_default_shop_tls")
    proxy.on("octavia").answer(403)

    assert delete().outcomes == {secret: "blocked"}
