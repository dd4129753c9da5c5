"""What the words of a user's mark say: whether it names one cluster, or may be on a whole environment."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from ...core.model import Resource
from ...core.owner_tags import OwnerTag
from ..workloads.cinder_csi import CLUSTER_KEY as CINDER_KEY
from ..workloads.cloud_controller import DEFAULT_NAMES
from ..workloads.manila_csi import CLUSTER_KEY as MANILA_KEY
from .node_names import is_named_as_node

# The keys under which people write a cluster's name or id, such as `cluster` or `example.com/cluster-id`.
NAMING_KEY = re.compile(
    r"(?:.*[/:])?(?:(?:k8s|kube|kubernetes|k3s|rke2?|rancher|talos)[-_.]?)?cluster(?:[-_.]?(?:name|(?P<id>u?u?id)))?",
    re.IGNORECASE,
)
_NAME_IN_KEY = re.compile(r"kubernetes(?:\.io[/:]cluster[/:]|-io-cluster-)(.+)")
# Marks that people put on everything in an environment, even where a cluster is named `prod`.
_PROJECT_WIDE = re.compile(
    r"(env|environment|stage|tier)=((pre|non)?-?prod|production|live|stage|staging|dev|development|test|testing|qa|uat)"
    r"|(terraform|pulumi)=(true|yes)|(managed|created|provisioned)[-_]?by=(terraform|opentofu|pulumi|ansible)",
    re.IGNORECASE,
)
# Keys whose value is usually on more than one cluster's resources.
_SHARED_KEY = re.compile(
    r"env|environment|stage|tier|team|department|org|tenant|customer|region|zone|cost[-_]?cent(er|re)", re.IGNORECASE
)
# Five or more letters and digits in a row, with a digit among them, as in a uuid or a job's number.
_GENERATED = re.compile(r"(?=[a-z]*\d)[a-z\d]{5}", re.IGNORECASE)


def cluster_in(tag: OwnerTag) -> tuple[str, str] | None:
    """If the mark says which cluster the resource is in: the family of such marks, and the cluster's name or id."""
    if (in_key := _NAME_IN_KEY.fullmatch(tag.key)) and tag.value == "owned":
        return "kubernetes.io/cluster", in_key[1]
    if tag.key in (CINDER_KEY, MANILA_KEY) or tag.value in DEFAULT_NAMES:
        return None
    return (tag.key, tag.value) if NAMING_KEY.fullmatch(tag.key) else None


def is_project_wide(tag: OwnerTag) -> bool:
    return bool(_PROJECT_WIDE.fullmatch(str(tag)))


def names_one_cluster(tag: OwnerTag, name: str) -> bool:
    """For the cluster `shop`, true of `cluster-id=7f3a` and `stack=shop-network`, but not of `team=shop`."""
    is_shared = is_project_wide(tag) or _SHARED_KEY.fullmatch(tag.key)
    return bool(cluster_in(tag)) or (_has_name(tag, name) and not is_shared)


def _has_name(tag: OwnerTag, name: str) -> bool:
    return bool(re.search(rf"(?<![a-z\d]){re.escape(name)}(?![a-z\d])", str(tag), re.IGNORECASE))


def why_too_wide(tags: Sequence[OwnerTag], name: str, nodes: Iterable[Resource]) -> str:
    """Why the marks may be on more than the cluster, such as a database on its network. Empty if nothing shows that."""
    narrow = [
        tag
        for tag in tags
        if not is_project_wide(tag)
        and (not _SHARED_KEY.fullmatch(tag.key) or _has_name(tag, name) or _GENERATED.search(tag.value))
    ]
    if not narrow:
        return "People put such a mark on a whole environment."
    for tag in narrow:
        if names_one_cluster(tag, name) or (_GENERATED.search(tag.value) and not _SHARED_KEY.fullmatch(tag.key)):
            return ""
    names = (name, *(tag.value for tag in tags))
    odd = (node.label for node in nodes if not is_named_as_node(node.name, names))
    return next((f"It does not name the cluster, and {label} is not named as a node is." for label in odd), "")
