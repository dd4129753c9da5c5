from __future__ import annotations

import re
from datetime import datetime, timezone

import pytest
from prometheus_client.parser import text_string_to_metric_families

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Fault
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.credentials.check import ProviderCheck
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.credentials.condition import condition_of
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.credentials.metrics import render
from tests.support.environment import ROOT

NOW = datetime(2026, 3, 2, 8, tzinfo=timezone.utc)
AWKWARD = 'a "b"\\n\nc} 1'
RESULTS = [ProviderCheck("openstack", {"project": AWKWARD}, fault=Fault.WRONG_SECRET), ProviderCheck("vsphere")]


def samples():
    text = render(RESULTS, condition_of(RESULTS, NOW), "prod")
    return [sample for family in text_string_to_metric_families(text) for sample in family.samples]


def test_prometheus_reads_each_providers_result():
    raised = {
        (s.name.removeprefix("clusterops_credentials_"), s.labels["provider"], s.labels.get("fault")): s.value
        for s in samples()
        if s.value
    }

    assert raised == {
        ("ok", "vsphere", None): 1,
        ("fault", "openstack", "wrong_secret"): 1,
        ("last_check_timestamp_seconds", "openstack", None): NOW.timestamp(),
        ("last_check_timestamp_seconds", "vsphere", None): NOW.timestamp(),
    }
    assert {sample.labels["project"] for sample in samples()} == {AWKWARD, ""}


def test_the_docs_name_exactly_the_metrics_that_are_written():
    documented = re.findall(r"clusterops_credentials_\w+", (ROOT / "docs/credentials.md").read_text())

    assert set(documented) == {sample.name for sample in samples()}


@pytest.mark.parametrize(
    ("faults", "status"),
    [
        ([None, None], "False"),
        ([None, Fault.UNREACHABLE], "Unknown"),
        ([Fault.UNREACHABLE, Fault.MISSING_RIGHT], "True"),
    ],
)
def test_a_known_failure_outweighs_an_unreachable_provider(faults, status):
    assert condition_of([ProviderCheck("any", fault=fault) for fault in faults], NOW).status == status
