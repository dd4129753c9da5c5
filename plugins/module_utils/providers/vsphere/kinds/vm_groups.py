"""The VM groups of a compute cluster, and the DRS rules that name one. OpenShift makes a pair for each host zone."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from urllib.parse import quote

from ....core.discovery.capabilities import ListsForCluster
from ....core.discovery.discover import Discovery
from ....core.model import Link, LinkType, Ref, Resource
from ....domain.vsphere.names import CATEGORY, PROVIDER, TAG, VM, VM_GROUP, VM_RULE
from ....makers.openshift.install import MAKER as OPENSHIFT
from ....makers.openshift.install import stem_of_id
from ..client.collector import Records
from ..client.sdk import vim
from .task_kind import TaskKind

CONFIGURATION = "configurationEx"


class _ComputeClusterPart(TaskKind, ListsForCluster):
    holds_marks = False
    # Only the tag ties a group's name to the cluster's name.
    protects = frozenset({TAG, CATEGORY})

    @abstractmethod
    def parts(self, compute: str, configuration: Any) -> Iterator[Resource]: ...

    @abstractmethod
    def removal(self, resource: Resource) -> Any: ...

    def follow(self, discovery: Discovery) -> Iterable[Resource]:
        cluster = discovery.cluster
        if cluster is None or not (cluster.maker == OPENSHIFT or stem_of_id(cluster.id)):
            return ()
        everything = self.client.in_scope(vim.ClusterComputeResource, CONFIGURATION)
        if everything is None:
            everything = self.client.collector.everything(vim.ClusterComputeResource, [CONFIGURATION])
        return self._resources(everything)

    def reread(self, resources: Sequence[Resource]) -> Iterable[Resource]:
        return self._with_ids([each.id for each in resources])

    def existing(self, ids: Sequence[str]) -> Iterable[str]:
        return [each.id for each in self._with_ids(ids)]

    def start(self, resource: Resource) -> Any:
        compute = self.client.object(vim.ClusterComputeResource, _compute_of(resource.id))
        # With modify=True, vCenter changes only what the spec names.
        return compute.ReconfigureComputeResource_Task(self.removal(resource), modify=True)

    def _with_ids(self, ids: Sequence[str]) -> Sequence[Resource]:
        records = self.client.collector.these(vim.ClusterComputeResource, [CONFIGURATION], set(map(_compute_of, ids)))
        return [each for each in self._resources(records) if each.id in ids]

    def _resources(self, records: Records) -> Sequence[Resource]:
        return [part for key, record in records.items() for part in self.parts(key, record[CONFIGURATION])]


class VmGroups(_ComputeClusterPart):
    name = VM_GROUP

    def parts(self, compute: str, configuration: Any) -> Iterator[Resource]:
        for group in configuration.group:
            if isinstance(group, vim.cluster.VmGroup):
                ref = _group_ref(compute, group.name)
                members = [Ref(VM, vm._moId) for vm in group.vm]
                links = [Link(vm, how, ref) for vm in members for how in (LinkType.HOLDS, LinkType.PRECEDES)]
                # The rules are listed here too, so that a group stays even when their own kind is skipped.
                rules = (rule for rule in configuration.rule if group.name in _groups_named(rule))
                links += [Link(_rule_ref(compute, rule), LinkType.USES, ref) for rule in rules]
                yield Resource(PROVIDER, ref, group.name, links=tuple(links))

    def removal(self, resource: Resource) -> Any:
        return vim.cluster.ConfigSpecEx(groupSpec=[vim.cluster.GroupSpec(operation="remove", removeKey=resource.name)])


class VmRules(_ComputeClusterPart):
    name = VM_RULE

    def parts(self, compute: str, configuration: Any) -> Iterator[Resource]:
        members = {group.name: getattr(group, "vm", ()) for group in configuration.group}
        for rule in configuration.rule:
            if groups := _groups_named(rule):
                ref = _rule_ref(compute, rule)
                vms = [Ref(VM, vm._moId) for group in groups for vm in members.get(group, ())]
                links = [Link(vm, LinkType.USES, ref) for vm in vms]
                links += [Link(ref, LinkType.USES, _group_ref(compute, group)) for group in groups]
                yield Resource(PROVIDER, ref, rule.name, links=tuple(links), facts={"key": rule.key})

    def removal(self, resource: Resource) -> Any:
        change = vim.cluster.RuleSpec(operation="remove", removeKey=resource.facts["key"])
        return vim.cluster.ConfigSpecEx(rulesSpec=[change])


def _groups_named(rule: Any) -> list[str]:
    """The VM groups in a VM-host rule or a dependency rule."""
    return [name for field in ("vmGroupName", "vmGroup", "dependsOnVmGroup") if (name := getattr(rule, field, None))]


def _group_ref(compute: str, name: str) -> Ref:
    # A group has no id but its name, and claim_ids splits its entries at spaces.
    return Ref(VM_GROUP, f"{compute}/{quote(name, safe='')}")


def _rule_ref(compute: str, rule: Any) -> Ref:
    return Ref(VM_RULE, f"{compute}/{rule.ruleUuid or rule.key}")


def _compute_of(part_id: str) -> str:
    return part_id.partition("/")[0]
