"""The OpenShift installer on vSphere: one tag named for the infra id, in a category of its own."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping

from ...core.model import LinkType, Ref, Resource
from ...core.ownership.findings import Claim, Finding, MakerInput, OwnedViaParent, Unproven
from ...domain.installer_text import installer_text
from ...domain.vsphere.details import CnsVolumeDetails, TagDetails
from ...domain.vsphere.names import CATEGORY, FOLDER, POLICY, TAG, VM, VM_GROUP, VM_RULE, VOLUME
from .install import install, stem_of_id

CATEGORY_PREFIX = "openshift-"
POLICY_PREFIX = "openshift-storage-policy-"
DESCRIPTION = "Added by openshift-install do not remove"


def read(maker_input: MakerInput) -> Iterator[Finding]:
    claims = list(_claims(maker_input))
    yield from claims
    # The tag, category and storage policy of each install, by infra id.
    marking: dict[str, list[Ref]] = defaultdict(list)
    for claim in claims:
        if claim.ref.kind in (CATEGORY, TAG, POLICY):
            marking[claim.cluster.id].append(claim.ref)
    yield from _groups_and_rules(maker_input, marking)
    claimed = {claim.ref for claim in claims}
    tagged_folders = {claim.ref: claim.cluster.id for claim in claims if claim.ref.kind == FOLDER}
    for vm in maker_input.graph.of_kind(VM) if marking else ():
        for infra_id, evidence in () if vm.ref in claimed else _signs(vm, maker_input, tagged_folders):
            reason = f"it lacks the tag {infra_id}, but may be one of the nodes"
            yield from (Unproven(vm.ref, evidence, reason, parent) for parent in marking.get(infra_id, ()))


def _groups_and_rules(maker_input: MakerInput, marking: Mapping[str, list[Ref]]) -> Iterator[Finding]:
    """The installer names a VM group and its VM-host rule `<infra id>-<failure domain>`."""
    graph, asked_for = maker_input.graph, maker_input.request.cluster_id
    infra_ids = {*marking, *([asked_for] if stem_of_id(asked_for) else [])}
    for group in graph.of_kind(VM_GROUP):
        infra_id = max((each for each in infra_ids if group.name.startswith(f"{each}-")), key=len, default="")
        if not infra_id:
            continue
        evidence, via = f"it is named for install {infra_id}", tuple(marking.get(infra_id, ()))
        # An id that the installer did not generate, such as `prod`, may also start the name of someone else's group.
        if stem_of_id(infra_id):
            yield Claim(group.ref, install(infra_id, maker_input), evidence, via)
        else:
            yield from (Unproven(group.ref, evidence, "other names may start in the same way", each) for each in via)
        for rule in graph.sources(group.ref, LinkType.USES, VM_RULE):
            if rule.name == group.name:
                yield OwnedViaParent(rule.ref, (group.ref,), f"it is the rule of {group.label}")


def _signs(vm: Resource, maker_input: MakerInput, tagged_folders: Mapping[Ref, str]) -> Iterator[tuple[str, str]]:
    """Yields the infra ids that an untagged VM may belong to, since a user-provisioned install tags no nodes."""
    for end in (at for at, char in enumerate(vm.name) if char == "-"):
        yield vm.name[:end], f"its name starts with {vm.name[:end]}"
    for folder in maker_input.graph.targets(vm.ref, LinkType.USES, FOLDER):
        yield tagged_folders.get(folder.ref, folder.name), f"it is in {folder.label}"
    for volume in maker_input.graph.targets(vm.ref, LinkType.HOLDS, VOLUME):
        yield from ((cluster_id, f"it has {volume.label}") for cluster_id in CnsVolumeDetails.of(volume).cluster_ids)


def _claims(maker_input: MakerInput) -> Iterator[Claim]:
    graph = maker_input.graph
    for category in graph.of_kind(CATEGORY):
        infra_id = category.name.removeprefix(CATEGORY_PREFIX)
        if infra_id in ("", category.name):
            continue
        tags = [tag for tag in graph.targets(category.ref, LinkType.TAKES, TAG) if tag.name == infra_id]
        if tags or installer_text(category) == DESCRIPTION:
            yield Claim(category.ref, install(infra_id, maker_input), f"it is the tag category of install {infra_id}")
    for tag in graph.of_kind(TAG):
        if TagDetails.of(tag).category == CATEGORY_PREFIX + tag.name:
            yield from _tagged(maker_input, tag.ref, tag.name)
    for policy in graph.of_kind(POLICY):
        infra_id = policy.name.removeprefix(POLICY_PREFIX)
        if infra_id not in ("", policy.name):
            yield Claim(policy.ref, install(infra_id, maker_input), f"it is named for install {infra_id}")


def _tagged(maker_input: MakerInput, tag: Ref, infra_id: str) -> Iterator[Claim]:
    """Claims the tag, and the VMs and folders that carry it.

    The CSI operator also tags shared datastores, so the tag proves nothing on other objects.
    """
    cluster, category = install(infra_id, maker_input), CATEGORY_PREFIX + infra_id
    yield Claim(tag, cluster, f"it is the tag of install {infra_id}")
    for kind in (VM, FOLDER):
        for bearer in maker_input.graph.sources(tag, LinkType.USES, kind):
            yield Claim(bearer.ref, cluster, f"tagged {infra_id} in category {category}")
