"""A cluster whose public template has been hidden, as Magnum 23 shows it to a member.

Magnum then answers 404 for the cluster and for the project's whole listing, and its conductor drops every change.
Only the node groups can still be read.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

# This key marks a record that was put together from node groups.
HIDDEN = "template_hidden"


def from_node_groups(name: str, template_id: str, groups: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """The part of the cluster's record that its node groups show. The default groups have the cluster's labels."""
    defaults = {group["role"] == "master": group for group in groups if group["is_default"]}
    masters, workers = defaults[True], defaults[False]
    unsettled = (group["status"] for group in (masters, workers) if not group["status"].endswith("_COMPLETE"))
    return {
        HIDDEN: True,
        "uuid": workers["cluster_id"],
        "name": name,
        "cluster_template_id": template_id,
        "status": next(unsettled, workers["status"]),
        "master_count": masters["node_count"],
        "master_flavor_id": masters["flavor_id"],
        "node_count": sum(group["node_count"] for group in groups if group["role"] != "master"),
        **{key: workers.get(key) for key in ("project_id", "stack_id", "flavor_id", "docker_volume_size", "labels")},
    }
