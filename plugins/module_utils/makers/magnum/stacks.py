"""The Heat stacks that Magnum's Heat driver makes: their names, and the parameters that name their cluster."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

from ...domain.magnum.drivers import RANDOM_END, UUID
from ...domain.openstack.details import StackDetails


@dataclass(frozen=True)
class MagnumStackDetails(StackDetails):
    """Only a stack whose parameters were read, and name a Magnum cluster, has these."""

    cluster_uuid: str = ""
    # False for the stack of a node group that was added later.
    is_cluster_stack: bool = True
    # Empty when the stack does not show the whole name. A node group's stack never does.
    cluster_name: str = ""


def _cleaned(name: str) -> str:
    return re.sub(r"[^a-z0-9-]", "", re.sub(r"[_.]", "-", name.lower()))


def is_named_for(stack_name: str, cluster_name: str) -> bool:
    """Magnum names a stack with the first 30 characters of the cluster's name, and a random suffix."""
    match = RANDOM_END.fullmatch(stack_name)
    return bool(match and match[1] == _cleaned(cluster_name[:30]))


def may_be_a_node_groups(stack_name: str, cluster_name: str) -> bool:
    """A node group's stack has 20 characters of the cluster's name, 9 of the group's, and the suffix."""
    return bool(RANDOM_END.fullmatch(stack_name)) and stack_name.startswith(f"{_cleaned(cluster_name[:20])}-")


def details_of(stack_name: str, parameters: Mapping[str, str]) -> StackDetails:
    uuid = str(parameters.get("cluster_uuid", ""))
    if not UUID.fullmatch(uuid):
        return StackDetails()
    if str(parameters.get("is_cluster_stack", True)).lower() == "false":
        return MagnumStackDetails(cluster_uuid=uuid, is_cluster_stack=False)
    # When Magnum makes the network, it gives it the cluster's name, uncut and as it was typed.
    network = "" if parameters.get("fixed_network") else str(parameters.get("fixed_network_name", ""))
    return MagnumStackDetails(cluster_uuid=uuid, cluster_name=network if is_named_for(stack_name, network) else "")
