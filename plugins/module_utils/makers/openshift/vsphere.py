"""The OpenShift installer on vSphere: one tag named for the infra id, in a category of its own."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping

from ...core import marks
from ...core.model import Ref, Resource, Tie
from ...core.ownership.findings import Claim, Doubt, Finding, Sight
from ...domain.vsphere.names import CATEGORY, FOLDER, POLICY, TAG, VM, VOLUME
from .install import install

CATEGORY_PREFIX = "openshift-"
POLICY_PREFIX = "openshift-storage-policy-"
DESCRIPTION = "Added by openshift-install do not remove"


def read(sight: Sight) -> Iterator[Finding]:
    claims = list(_claims(sight))
    yield from claims
    # What marks an install: by its infra id.
    marking: dict[str, list[Ref]] = defaultdict(list)
    for claim in claims:
        if claim.ref.kind in (CATEGORY, TAG, POLICY):
            marking[claim.cluster.id].append(claim.ref)
    claimed = {claim.ref for claim in claims}
    tagged_folders = {claim.ref: claim.cluster.id for claim in claims if claim.ref.kind == FOLDER}
    for vm in sight.inventory.of_kind(VM) if marking else ():
        for infra_id, evidence in () if vm.ref in claimed else _signs(vm, sight, tagged_folders):
            reason = f"it lacks the tag {infra_id}, but may be one of the nodes"
            yield from (Doubt(vm.ref, evidence, reason, parent) for parent in marking.get(infra_id, ()))


def _signs(vm: Resource, sight: Sight, tagged_folders: Mapping[Ref, str]) -> Iterator[tuple[str, str]]:
    """The infra ids that a VM may belong to. Nothing tags the nodes of a user-provisioned install."""
    for end in (at for at, char in enumerate(vm.name) if char == "-"):
        yield vm.name[:end], f"its name starts with {vm.name[:end]}"
    for folder in sight.inventory.targets(vm.ref, Tie.USES, FOLDER):
        yield tagged_folders.get(folder.ref, folder.name), f"it is in {folder.label}"
    for volume in sight.inventory.targets(vm.ref, Tie.HOLDS, VOLUME):
        yield from ((cluster_id, f"it has {volume.label}") for cluster_id in volume.facts["cluster_ids"])


def _claims(sight: Sight) -> Iterator[Claim]:
    inventory = sight.inventory
    for category in inventory.of_kind(CATEGORY):
        infra_id = category.name.removeprefix(CATEGORY_PREFIX)
        if infra_id in ("", category.name):
            continue
        tags = [tag for tag in inventory.targets(category.ref, Tie.TAKES, TAG) if tag.name == infra_id]
        if tags or marks.installer_text(category) == DESCRIPTION:
            yield Claim(category.ref, install(infra_id, sight), f"it is the tag category of install {infra_id}")
    for tag in inventory.of_kind(TAG):
        if tag.facts["category"] == CATEGORY_PREFIX + tag.name:
            yield from _tagged(sight, tag.ref, tag.name)
    for policy in inventory.of_kind(POLICY):
        infra_id = policy.name.removeprefix(POLICY_PREFIX)
        if infra_id not in ("", policy.name):
            yield Claim(policy.ref, install(infra_id, sight), f"it is named for install {infra_id}")


def _tagged(sight: Sight, tag: Ref, infra_id: str) -> Iterator[Claim]:
    """The CSI operator puts the same tag on shared datastores, so it counts on VMs and folders alone."""
    cluster, category = install(infra_id, sight), CATEGORY_PREFIX + infra_id
    yield Claim(tag, cluster, f"it is the tag of install {infra_id}")
    for kind in (VM, FOLDER):
        for bearer in sight.inventory.sources(tag, Tie.USES, kind):
            yield Claim(bearer.ref, cluster, f"tagged {infra_id} in category {category}")
