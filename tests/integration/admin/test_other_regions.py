"""Keystone serves all regions, so a credential or a trustee may belong to a cluster that runs in another."""

import uuid

import pytest

from tests.integration.fleet.product import account, rows
from tests.integration.purge.product import purge
from tests.integration.teardown.runs import delete
from tests.lab.clusters import magnum
from tests.lab.openstack.lab import REGION

pytestmark = pytest.mark.fast_tier


@pytest.fixture
def here(proxy):
    proxy.add_region("WAW1")
    return {"openstack_cloud": proxy.cloud_entry, "openstack_region_name": REGION}


def test_a_credential_with_no_other_trace_of_its_cluster_in_this_region_stays_until_claimed(build, here):
    credential = magnum.credential(build, str(uuid.uuid4()), "helm")

    kept = delete(**here)

    assert kept.outcomes == purge(**here).outcomes == {credential: "retained"}
    assert "may run in region WAW1" in kept.reason(credential)
    assert credential not in rows(account(**here))
    assert delete(**here, claim_ids=[credential]).outcomes == {credential: "deleted"}


def test_the_credential_of_a_cluster_in_this_region_goes(build, here):
    credential = magnum.credential(build, magnum.record(build, "prod"), "helm")

    assert delete(**here).outcomes[credential] == "deleted"
