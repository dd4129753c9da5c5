"""The vSphere provider: its kinds, their delete order and its checks on a plan."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from ...core.discovery.discover import Discovery
from ...core.discovery.provider import Context, Provider, Rights
from ...core.errors import CloudError, Refusal
from ...core.model import Link, LinkType
from ...core.planning.plan import Action, Plan
from ...core.text import printable, some
from ...core.timing import retrying
from ...domain.vsphere.names import CATEGORY, FOLDER, POLICY, PROVIDER, TAG, VM, VM_GROUP, VOLUME
from ...makers.openshift.install import MAKER as OPENSHIFT
from .client.paths import folders_in_scope
from .client.privileges import teardown_rights
from .client.sdk import require_pyvmomi
from .client.vcenter import VCenterClient
from .kinds.attached_disks import AttachedDisks
from .kinds.data_volumes import DataVolumes
from .kinds.folders import Folders
from .kinds.other_vcenters import OtherVCenters
from .kinds.policies import Policies
from .kinds.snapshots import CnsSnapshots
from .kinds.tags import Categories, Tags
from .kinds.vm_groups import VmGroups, VmRules
from .kinds.vms import VirtualMachines
from .kinds.volumes import CnsVolumes

# The delete order within one cluster. The tag goes last: the storage policy refers to it, and only the tag ties a
# volume's infra id to the cluster's name.
ORDER = (
    (VM, LinkType.PRECEDES, POLICY),
    (VM, LinkType.PRECEDES, TAG),
    (FOLDER, LinkType.PRECEDES, TAG),
    (VOLUME, LinkType.USES, TAG),
    (POLICY, LinkType.USES, TAG),
    (VM_GROUP, LinkType.USES, TAG),
)


class VSphere(Provider):
    name = PROVIDER

    def __init__(self, context: Context) -> None:
        require_pyvmomi()
        self.client = VCenterClient(context)

    def connect(self) -> None:
        self.client.connect()
        self.vms = VirtualMachines(self.client)
        listed = (
            Folders,
            CnsVolumes,
            DataVolumes,
            CnsSnapshots,
            VmGroups,
            VmRules,
            Policies,
            Tags,
            Categories,
            AttachedDisks,
            OtherVCenters,
        )
        self.kinds = (self.vms, *(kind(self.client) for kind in listed))

    def place(self) -> Mapping[str, str]:
        datacenter = {"datacenter": self.client.datacenter_name} if self.client.datacenter_name else {}
        return {"endpoint": str(self.client.endpoint), **datacenter}

    def resolved_place(self) -> Mapping[str, str]:
        return {**self.place(), "vcenter_id": self.client.session.content.about.instanceUuid or ""}

    def login_names(self) -> Mapping[str, str | None]:
        return {"user": self.client.endpoint.username}

    def rights(self) -> Rights:
        return retrying(lambda: teardown_rights(self.client), self.client.context.deadline)

    def relate(self, discovery: Discovery) -> Iterator[Link]:
        owned = discovery.cluster_resources.owned
        for first_kind, link_type, then_kind in ORDER:
            for then in discovery.owned(then_kind):
                for first in discovery.owned(first_kind):
                    if owned[first.ref].cluster == owned[then.ref].cluster:
                        yield Link(first.ref, link_type, then.ref)
        yield from _needs_of_possible_nodes(discovery)

    def vet(self, discovery: Discovery, plan: Plan) -> None:
        self.vms.governed = {key.ref for key in plan.steps if key.action is Action.SPARE}
        if self.client.folder_path:
            self._refuse_outside_folder(discovery, plan)

    def _refuse_outside_folder(self, discovery: Discovery, plan: Plan) -> None:
        going = [discovery.graph[key.ref] for key in plan.steps if key.action is Action.DELETE]
        homes = {each.ref: each.id for each in going if each.kind == FOLDER}
        homes |= {each.ref: getattr(each.facts["parent"], "_moId", "") for each in going if each.kind == VM}
        if not homes:
            return
        try:
            inside = retrying(lambda: folders_in_scope(self.client), self.client.context.deadline)
        except CloudError as error:
            raise Refusal(f"The folders in vcenter_folder could not be read: {error}.", "Run again.") from None
        if outside := [discovery.graph.label(ref) for ref, home in homes.items() if home not in inside]:
            raise Refusal(
                printable(f"The cluster has {some(outside)} outside vcenter_folder '{self.client.folder_path}'."),
                "To delete the cluster wherever it is, leave vcenter_folder out.",
            )

    def close(self) -> None:
        self.client.close()


def _needs_of_possible_nodes(discovery: Discovery) -> Iterator[Link]:
    """Keeps an OpenShift install's volumes, policy and tag while a VM that may be one of its nodes stays."""
    cluster_resources, graph = discovery.cluster_resources, discovery.graph
    if discovery.cluster is None or discovery.cluster.maker != OPENSHIFT:
        return
    tagged = [vm.ref for tag in discovery.owned(TAG) for vm in graph.sources(tag.ref, LinkType.USES, VM)]
    staying = [
        ref
        for ref in (*cluster_resources.unproven, *cluster_resources.shared, *tagged)
        if ref not in cluster_resources.owned
    ]
    needed = [resource.ref for kind in (TAG, CATEGORY, POLICY, VOLUME) for resource in discovery.owned(kind)]
    yield from (Link(vm, LinkType.KEEPS, ref) for vm in dict.fromkeys(staying) if vm.kind == VM for ref in needed)
