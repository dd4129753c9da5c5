"""A shoot's technical id, `shoot--<project>--<name>`, from which Gardener makes every name and mark."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ...core.cluster import Cluster
from ...core.request import Request
from ...core.text import stems

MAKER = "gardener"
_CLUSTER_PREFIX = "kubernetes.io-cluster-"
_ROLE_PREFIX = "kubernetes.io-role-"
# Neither a project's name nor a shoot's may have two hyphens in a row.
_WORDS = r"[a-z0-9]+(?:-[a-z0-9]+)*"
_TECHNICAL_ID = re.compile(rf"shoot--({_WORDS})--({_WORDS})")
# What follows `<technical id>-` in the name of a machine's server, port and boot volume. The group is the worker pool.
_MACHINE = re.compile(r"(.+)-z\d+-[a-z0-9]+-[a-z0-9]+")


def is_technical_id(text: str) -> bool:
    return bool(_TECHNICAL_ID.fullmatch(text))


def shoot(technical_id: str) -> Cluster:
    _, project, name = technical_id.split("--")
    # The Shoot objects of the project `dev` are in the namespace `garden-dev`.
    namespaces = frozenset({f"garden-{project}"})
    return Cluster(name, project, technical_id, MAKER, namespace_aliases=namespaces, derived_id=True)


def is_asked_for(technical_id: str, request: Request) -> bool:
    cluster = shoot(technical_id)
    return (
        request.name in (cluster.name, cluster.id)
        and request.namespace in ("", cluster.namespace, *cluster.namespace_aliases)
        and request.cluster_id in ("", cluster.id)
        and request.maker in ("", MAKER)
        and Cluster.from_key(request.key).marked_key in ("", cluster.key)
    )


def shoots_marked(keys: Iterable[str]) -> list[str]:
    """The technical ids in a machine's tags or metadata keys."""
    found = (key.removeprefix(_CLUSTER_PREFIX) for key in keys if key.startswith(_CLUSTER_PREFIX))
    return list(filter(is_technical_id, found))


def has_role(keys: Iterable[str]) -> bool:
    return any(key.startswith(_ROLE_PREFIX) for key in keys)


def readings(name: str) -> list[str]:
    """The technical ids that a name may start with, longest first. A shoot `prod` can have a worker pool `2-a`."""
    return list(filter(is_technical_id, stems(name))) if name.startswith("shoot--") else []


def pool_of(machine_name: str, technical_id: str) -> str:
    """The worker pool in the name of one of the shoot's machines. Empty for any other name."""
    match = _MACHINE.fullmatch(machine_name, len(technical_id) + 1)
    return match[1] if match and machine_name.startswith(f"{technical_id}-") else ""
