"""Powering a VM off is an early repair. It also ends what only a running VM shows, such as its address."""

from graphlib import TopologicalSorter

from ansible_collections.clusterops.teardown.plugins.module_utils.core.model import (
    Link,
    LinkType,
    Outcome,
    Ref,
    Resource,
)
from ansible_collections.clusterops.teardown.plugins.module_utils.core.ownership.cluster_resources import (
    ClusterResources,
)
from ansible_collections.clusterops.teardown.plugins.module_utils.core.ownership.owners import Proof
from ansible_collections.clusterops.teardown.plugins.module_utils.core.planning.decide import Decision
from ansible_collections.clusterops.teardown.plugins.module_utils.core.planning.plan import Action, StepKey, make_plan
from ansible_collections.clusterops.teardown.plugins.module_utils.core.remedy import Repair
from ansible_collections.clusterops.teardown.plugins.module_utils.core.resource_graph import ResourceGraph

FIRST, SECOND, RECORD = Ref("vm", "1"), Ref("vm", "2"), Ref("dns_record", "api")


def steps(*links):
    """The plan for two running VMs, and a record that is the cluster's only because it has the second one's address."""
    vms = [Resource("vsphere", ref, repair=Repair("power it off", early=True)) for ref in (FIRST, SECOND)]
    graph = ResourceGraph([*vms, Resource("dns", RECORD, links=links)])
    owned = {FIRST: Proof("elm", ""), SECOND: Proof("elm", ""), RECORD: Proof("elm", "", via=(SECOND,))}
    decisions = dict.fromkeys(owned, Decision(Outcome.DELETED, ""))
    return make_plan(graph, ClusterResources(owned), decisions, {}).steps


def test_a_record_is_deleted_before_the_vm_whose_address_proves_it_is_powered_off():
    assert steps()[StepKey(Action.REPAIR, SECOND)].after == {StepKey(Action.DELETE, RECORD)}


def test_a_power_off_does_not_wait_for_a_step_that_follows_another_vms_delete():
    planned = steps(Link(FIRST, LinkType.PRECEDES, RECORD))

    order = [*TopologicalSorter({key: step.after for key, step in planned.items()}).static_order()]

    assert [key.ref for key in order if key.action is Action.DELETE] == [FIRST, RECORD, SECOND]
