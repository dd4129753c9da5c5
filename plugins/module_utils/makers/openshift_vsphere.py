"""The OpenShift installer on vSphere: one tag named for the infra id, in a category of its own."""

from __future__ import annotations

from collections.abc import Iterator

from ..core.findings import Claim, Finding, Sight
from ..core.model import Ref, Tie
from ..vsphere.names import CATEGORY, FOLDER, POLICY, TAG, VM
from .openshift_install import install

CATEGORY_PREFIX = "openshift-"
POLICY_PREFIX = "openshift-storage-policy-"
DESCRIPTION = "Added by openshift-install do not remove"


def read(sight: Sight) -> Iterator[Finding]:
    inventory = sight.inventory
    for category in inventory.of_kind(CATEGORY):
        infra_id = category.name.removeprefix(CATEGORY_PREFIX)
        if infra_id in ("", category.name):
            continue
        tags = [tag for tag in inventory.targets(category.ref, Tie.TAKES, TAG) if tag.name == infra_id]
        if tags or category.seen_description == DESCRIPTION:
            yield Claim(category.ref, install(infra_id, sight), f"it is the tag category of install {infra_id}")
    for tag in inventory.of_kind(TAG):
        if tag.facts["category"] == CATEGORY_PREFIX + tag.name:
            yield from _tagged(sight, tag.ref, tag.name)
    for policy in inventory.of_kind(POLICY):
        infra_id = policy.name.removeprefix(POLICY_PREFIX)
        if infra_id not in ("", policy.name):
            yield Claim(policy.ref, install(infra_id, sight), f"it is named for install {infra_id}")


def _tagged(sight: Sight, tag: Ref, infra_id: str) -> Iterator[Finding]:
    """The CSI operator puts the same tag on shared datastores, so it counts on VMs and folders alone."""
    cluster, category = install(infra_id, sight), CATEGORY_PREFIX + infra_id
    yield Claim(tag, cluster, f"it is the tag of install {infra_id}")
    for kind in (VM, FOLDER):
        for bearer in sight.inventory.sources(tag, Tie.USES, kind):
            yield Claim(bearer.ref, cluster, f"tagged {infra_id} in category {category}")
