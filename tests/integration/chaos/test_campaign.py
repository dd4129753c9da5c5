"""The fault campaign: see docs/faults.md."""

import itertools
from functools import partial

import pytest

from tests.integration.chaos.faults import sigkill
from tests.integration.chaos.stages.dns import CloudDns, Designate
from tests.integration.chaos.stages.kubernetes import Kubernetes
from tests.integration.chaos.stages.openstack import FastOpenStack, OpenStack, WholeOpenStack
from tests.integration.chaos.stages.vsphere import VSphere

# Each teardown has a deadline of its own.
pytestmark = pytest.mark.timeout(0)

STAGES = {
    "clouddns": lambda fixture: CloudDns(fixture("google")),
    "vsphere": lambda fixture: VSphere(fixture("vcenter"), fixture("vcsim")[0]),
    "kubernetes": lambda fixture: Kubernetes(fixture("management"), *fixture("vcsim"), fixture("tmp_path")),
    "designate": lambda fixture: Designate(fixture("project")),
    "openstack": lambda fixture: OpenStack(fixture("project")),
    "fast_tier": lambda fixture: FastOpenStack(fixture("fast").project),
}
# These labs are the slowest, so `make test` leaves them to `make chaos`.
SLOW = ("kubernetes", "designate", "openstack")


@pytest.mark.parametrize("lab", [pytest.param(lab, marks=[pytest.mark.long] if lab in SLOW else []) for lab in STAGES])
def test_under_faults_nothing_is_lost_success_is_true_and_the_next_run_finishes(lab, request, campaign_on):
    campaign = campaign_on(STAGES[lab](request.getfixturevalue))

    campaign.run_all()

    assert campaign.runs, "CHAOS_RUNS and CHAOS_ONLY leave this lab no run"
    assert not campaign.failures, "\n".join(campaign.failures)


@pytest.mark.long
def test_killed_after_each_write_of_a_whole_teardown(project, campaign_on):
    """Kills a teardown after write 1, 2, 3 and so on, each time on a new cluster, until one finishes first."""
    campaign = campaign_on(WholeOpenStack(project))

    for n in itertools.count(1):
        if not campaign.run(n, "sigkill_each_write", partial(sigkill, after=n)):
            break

    assert campaign.runs >= 10
    assert not campaign.failures, "\n".join(campaign.failures)
