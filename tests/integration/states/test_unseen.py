"""Two cases of rule 14 in docs/safety.md: unknown is not absent."""

import pytest

from tests.integration.states.catalogue import METADATA
from tests.integration.teardown.runs import delete, small
from tests.lab.clusters import extras

pytestmark = pytest.mark.fast_tier


def without_consumers(document):
    for secret in document.get("secrets", [document]):
        secret.pop("consumers", None)


def test_a_secret_stays_when_a_barbican_that_has_consumers_does_not_send_them(project, build, proxy):
    secret = extras.secret(build, "kube_ingress_prod_default_web_tls", METADATA)
    proxy.on("barbican", "GET", "/secrets").edit_json(without_consumers)

    run = delete()

    assert "did not send its consumers" in run.report.not_checked[0].reason
    assert secret in project.snapshot("secret")


def test_a_secret_is_deleted_when_barbican_is_too_old_to_have_consumers(project, build, proxy):
    extras.secret(build, "kube_ingress_prod_default_web_tls", METADATA)
    proxy.on("barbican").before(lambda exchange: exchange.headers.pop("openstack-api-version", None))

    assert delete().complete
    assert project.snapshot("secret") == {}


def test_a_retained_resource_that_has_gone_is_read_once(fast):
    small(fast.build)
    volume = fast.build.volume("kept", metadata=METADATA)
    fast.on("neutron", "DELETE", "/networks/").before(lambda _: fast.remove(volume))

    assert delete().entries[volume].lost
    assert len([exchange for exchange in fast.requests("cinder", "GET") if volume in exchange.path]) == 1
