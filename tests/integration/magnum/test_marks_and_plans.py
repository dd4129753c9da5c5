"""Protecting a Magnum cluster that has no resources, and the hiding writes in a saved plan."""

import json
import re
import shlex

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.provider import Context
from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.delete.run import delete_cluster
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.retain.run import set_marks
from tests.integration.magnum.product import teardown
from tests.integration.magnum.test_teardown import SMALL, service_address
from tests.lab.clusters import magnum as lab
from tests.lab.clusters import workloads

pytestmark = pytest.mark.fast_tier


def context(check=False, **options):
    return Context.start(Request.parse({"openstack_cloud": "lab", "cluster_name": "prod", **options}, check))


def test_a_cluster_with_nothing_to_hold_a_mark_is_told_why_and_the_advice_protects_it(build):
    lab.credential(build, lab.record(build, "prod"))

    with pytest.raises(Refusal, match="Magnum does not let its labels change") as refusal:
        set_marks(context(mark="cluster-protected"))
    name, *flags = shlex.split(re.search("openstack security group create (.*)", str(refusal.value))[1])
    build.security_group(name, tags=flags[1::2])

    with pytest.raises(Refusal, match="is protected"):
        teardown()


def test_a_saved_plan_lists_the_writes_that_hide_resources_from_magnum(project, build, tmp_path):
    name = lab.controller_name(build, lab.magnum(build, "prod", "helm", **SMALL))
    volume, address = workloads.csi_volume(build, name), service_address(build, name, tags=["retain"])
    path = tmp_path / "plan.json"

    delete_cluster(context(check=True, plan_path=str(path)), print, lambda _: False)

    changes = {item["id"]: item["change"] for item in json.loads(path.read_text())["modify"]}
    assert changes.keys() == {volume, address} and "'Kept: ' goes before its description" in changes[address]
    assert not delete_cluster(context(approved_plan=str(path)), print, lambda _: False).failure
    assert project.snapshot().keys() == {volume, address}
