"""Tells a node's name from other names. It is the second sign for a machine whose mark is not proof enough."""

from __future__ import annotations

import re
from collections.abc import Iterable

_ROLE = (
    "k8s|k3s|kube|kubernetes|rke2?|talos|cluster|vm|node|worker|agent|server|master|control|ctrl|plane|cp|md|etcd"
    "|pool|bastion|bootstrap|infra|ingress|gpu"
)
# Roles, each with a number or none; a number; a zone's letter; or an ending that Kubernetes generated.
_WORD = re.compile(rf"(?:(?:{_ROLE})s?\d{{0,3}})+|[a-z]?\d{{0,3}}|(?=.*[a-z])[bcdfghjklmnpqrstvwxz\d]{{5,10}}")


def is_named_as_node(name: str, cluster_names: Iterable[str]) -> bool:
    """For the cluster `shop`, true of `shop-worker-1` and `cp2`, but not of `shop-db` or `shop-worker-1-copy`."""
    rest = name.lower()
    for each in sorted(cluster_names, key=len, reverse=True):
        rest = re.sub(rf"(?<![a-z\d]){re.escape(each.lower())}(?![a-z])", "", rest)
    return all(map(_WORD.fullmatch, re.split(r"[-_.]", rest)))
