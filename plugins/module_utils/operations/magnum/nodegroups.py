"""Plans to create, change or delete a node group of a Magnum cluster."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any

from ...core.errors import Gone, Refusal
from ...core.text import printable
from ...domain.magnum.drivers import Driver, driver_of
from ...providers.openstack.client.magnum import Magnum, Record, cluster_path, the_one
from .changes import Changes, MagnumAction, differing, given, refuse_fixed
from .clusters import default_group, find_cluster, ready
from .removal import refuse_kept_nodes
from .resizing import plan_resize, refuse_outside
from .settings import NodeGroupSettings
from .templates import patch_value
from .waiting import finish, has_failed, status_text

_DNS_LABEL = re.compile(r"[a-z0-9]([-a-z0-9.]*[a-z0-9])?")


def plan_group(magnum: Magnum, settings: NodeGroupSettings) -> Changes:
    magnum.need("node groups")
    name, cluster = settings.name, find_cluster(magnum, settings.cluster)
    absent = settings.state == "absent"
    if not cluster and absent:
        return Changes({}, None, dict)
    if not cluster and magnum.context.guard.check_mode:
        warning = (
            f"Cluster {printable(settings.cluster.name)} does not exist. "
            "A real run fails unless an earlier task creates it."
        )
        planned = {"name": name, **settings.fixed_fields, **given(node_count=settings.node_count)}
        planned |= _adjustable(magnum, settings)
        return Changes({}, planned, dict, [MagnumAction(f"create node group {name}", bool)], [warning])
    if not cluster:
        wanted = printable(settings.cluster.uuid or settings.cluster.name)
        raise Refusal(f"This project has no Magnum cluster {wanted}.", "Create it with magnum_cluster.")
    cluster = ready(magnum, cluster)
    listed = the_one(magnum.groups(cluster), name, "node group")
    group = magnum.group(cluster, listed["uuid"]) if listed else {}
    if absent:
        changes = _plan_delete(magnum, cluster, group) if group else Changes({}, None, dict)
    else:
        changes = (
            _plan_update(magnum, cluster, group, settings) if group else _plan_create(magnum, cluster, name, settings)
        )
    if changes.actions:
        magnum.need_visible_template(cluster)
        magnum.need_own_project("change a node group")
    return changes


def _adjustable(magnum: Magnum, settings: NodeGroupSettings) -> Record:
    wanted = settings.adjustable_fields
    if wanted.keys() & {"node_labels", "node_taints"}:
        magnum.need("node labels and taints")
    return wanted


def _plan_create(magnum: Magnum, cluster: Record, name: str, settings: NodeGroupSettings) -> Changes:
    if driver_of(cluster) is Driver.CLUSTER_API and not _DNS_LABEL.fullmatch(name):
        fix = "Use lower-case letters, digits and dashes."
        raise Refusal(f"This cluster's driver would fail on a node group named '{printable(name)}'.", fix)
    body = {"name": name, **settings.fixed_fields, **_adjustable(magnum, settings)}
    if body.get("role") == "master":
        raise Refusal("Magnum allows no second group of masters.", "Set master_count on the cluster instead.")
    count = settings.node_count
    body["node_count"] = max(1, body.get("min_node_count", 0)) if count is None else count
    refuse_outside(body, body["node_count"])
    if body["node_count"] == 0:
        magnum.need("zero nodes")
    text, sent = f"create node group {name}", {**body, **given(merge_labels=settings.merge_labels)}

    def read() -> Record:
        return magnum.group(cluster, name)

    def create(wait: bool) -> None:
        magnum.write("POST", cluster_path(cluster, "nodegroups"), sent, read)
        if wait:
            finish(magnum, cluster, text, bool, name)
        else:
            magnum.look_for(read)

    return Changes({}, body, read, [MagnumAction(text, create)])


def _plan_update(magnum: Magnum, cluster: Record, group: Record, settings: NodeGroupSettings) -> Changes:
    what = f"node group {group['name']}"
    if group["status"] in ("CREATE_FAILED", "DELETE_FAILED"):
        raise Refusal(f"Node group {status_text(group)}.", "Delete it, and create it again.")
    # An upgrade gives every group the new template's image. If the template is hidden, the default group shows it.
    template = (magnum.template_of(cluster) or default_group(magnum, cluster, "worker")) if settings.image else {}
    rewritten = ["kube_tag", *(["image_id"] if template.get("image_id") == group["image_id"] else [])]
    refuse_fixed(magnum, what, group, settings.fixed_fields, rewritten)
    after = differing(magnum, group, _adjustable(magnum, settings))
    count = group["node_count"] if settings.node_count is None else settings.node_count
    final = {**group, **after}
    if after and group["role"] != "master":
        refuse_outside(final, count)
    # Magnum checks new bounds against the present count, and a new count against the present bounds.
    early = {name: value for name, value in after.items() if _admits(name, value, group["node_count"])}
    late = {name: value for name, value in after.items() if name not in early}
    resize = plan_resize(magnum, cluster, {**group, **early}, count, settings.nodes_to_remove)
    if has_failed(group) and not (after or resize):
        raise Refusal(
            f"Node group {status_text(group)}.", "Fix the cause, then resize the node group so that Magnum recovers."
        )
    changes = Changes(
        group, after | ({"node_count": count} if resize else {}), lambda: magnum.group(cluster, group["uuid"])
    )
    changes.actions += [*_patch(magnum, cluster, group, early), *resize, *_patch(magnum, cluster, group, late)]
    if "image_id" in rewritten and differing(magnum, group, given(image_id=settings.image)):
        changes.warnings.append(
            f"The {what} runs its template's image, {group['image_id']}; Magnum cannot change that. "
            "For another image, create a new node group."
        )
    return changes


def _admits(name: str, value: Any, count: int) -> bool:
    """Whether Magnum accepts this new value while the group has `count` nodes."""
    if name == "min_node_count":
        return int(value) <= count
    return name != "max_node_count" or value is None or value >= count


def _patch(magnum: Magnum, cluster: Record, group: Record, fields: Record) -> list[MagnumAction]:
    text = f"set {', '.join(fields)} of {group['name']}"
    body = [
        {"path": f"/{name}", **({"op": "remove"} if value is None else {"op": "replace", "value": patch_value(value)})}
        for name, value in fields.items()
    ]

    def patch(wait: bool) -> None:
        before = magnum.get(cluster_path(cluster))
        magnum.write("PATCH", cluster_path(cluster, "nodegroups", group["uuid"]), body)
        if wait:
            finish(magnum, before, text, lambda found: not differing(magnum, found, fields), group["uuid"])

    return [MagnumAction(text, patch)] if fields else []


def _plan_delete(magnum: Magnum, cluster: Record, group: Record) -> Changes:
    if group["is_default"]:
        fix = "Resize it to zero, or delete the cluster."
        raise Refusal(f"Magnum never deletes a default node group, and {printable(group['name'])} is one.", fix)
    magnum.need_visible_template(cluster)
    refuse_kept_nodes(magnum, cluster, group, whole=True)
    text = f"delete node group {group['name']}"

    def delete(wait: bool) -> None:
        with suppress(Gone):
            magnum.write("DELETE", cluster_path(cluster, "nodegroups", group["uuid"]))
            if wait:
                finish(magnum, cluster, text, lambda found: not found, group["uuid"])

    return Changes(group, None, dict, [MagnumAction(text, delete)])
