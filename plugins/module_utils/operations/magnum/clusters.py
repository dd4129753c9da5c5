"""Plans to create a Magnum cluster, or to change its size, template or health status."""

from __future__ import annotations

import re

from ...core.errors import Refusal
from ...core.text import clean, printable
from ...core.wording import counted
from ...domain.create.backend import Update
from ...domain.magnum.drivers import UUID
from ...providers.openstack.client.magnum import Magnum, Record, cluster_path
from ...providers.openstack.client.magnum_hidden import HIDDEN
from ...providers.openstack.client.replies import HiddenTemplate
from .changes import Changes, MagnumAction, differing, refuse_fixed
from .removal import refuse_replacing_kept_nodes
from .resizing import plan_resize
from .settings import MagnumClusterName, MagnumClusterSettings
from .templates import deprecations, patch_value, template_to_upgrade_to, usable_template
from .versions import refuse_downgrade
from .waiting import finish, has_failed, idle, is_busy, status_text

_NAME = re.compile(r"[a-zA-Z][a-zA-Z0-9_.-]{0,241}")


def find_cluster(magnum: Magnum, wanted: MagnumClusterName) -> Record | None:
    name, uuid = wanted.name, wanted.uuid
    if not name:
        raise Refusal("cluster_name is empty.", "Give the cluster's name or its uuid.")
    cluster = magnum.cluster(uuid or name)
    if cluster and cluster.get(HIDDEN):
        return {**cluster, "name": name}  # Magnum does not show its name, and lets nothing of it be changed
    if cluster and uuid and name not in (cluster["name"], cluster["uuid"]):
        raise Refusal(
            printable(f"cluster_id {uuid} is cluster {cluster['name']}, not {name}."), "Correct one of the two."
        )
    return cluster


def hidden_warning(cluster: Record) -> str:
    unseen = "Only the cluster's node groups could be read, so its API address, keypair and network are unknown."
    return f"{HiddenTemplate(cluster['cluster_template_id'])}. {unseen}"


def ready(magnum: Magnum, cluster: Record, wait: bool = True) -> Record:
    """Waits until the cluster is idle, and returns it. Refuses a cluster that failed to create or is being deleted."""
    if wait and not magnum.context.guard.check_mode and not cluster["status"].startswith("DELETE_"):
        cluster = idle(magnum, cluster)
    if has_failed(cluster):
        cluster = magnum.get(cluster_path(cluster)) or cluster
    if cluster["status"].startswith("DELETE_") or cluster["status"] == "CREATE_FAILED":
        raise Refusal(f"Cluster {status_text(cluster)}.", "Delete it, or let its delete finish, and create it again.")
    return cluster


def plan_cluster(magnum: Magnum, settings: MagnumClusterSettings, wait: bool = True) -> Changes:
    cluster = find_cluster(magnum, settings.cluster)
    if not cluster:
        return _plan_create(magnum, settings)
    changes = _plan_update(magnum, ready(magnum, cluster, wait), settings)
    if changes.actions and is_busy(changes.before) and not magnum.context.guard.check_mode:
        return _plan_update(magnum, ready(magnum, cluster), settings)
    return changes


def _plan_create(magnum: Magnum, settings: MagnumClusterSettings) -> Changes:
    name = settings.cluster.name
    if uuid := settings.cluster.uuid or (name if UUID.fullmatch(name.lower()) else ""):
        raise Refusal(f"This project has no Magnum cluster {printable(uuid)}.", "To create one, give only a name.")
    if not _NAME.fullmatch(name):
        fix = "Start with a letter, and use at most 242 letters, digits, dots, dashes and underscores."
        raise Refusal(f"Magnum does not accept the cluster name '{printable(name)}'.", fix)
    if not settings.magnum_template:
        raise Refusal(f"Cluster {name} does not exist.", "To create it, set magnum_template.")
    magnum.need_own_project("create a cluster")
    template = usable_template(magnum, clean(settings.magnum_template))
    body = {"name": name, "cluster_template_id": template["uuid"], **settings.create_fields}
    if body.get("node_count") == 0:
        magnum.need("zero nodes")
    if body.get("master_count", 1) > 1 and not body.get("master_lb_enabled", template.get("master_lb_enabled")):
        raise Refusal("More than one master needs a load balancer.", "Set master_lb_enabled to true.")
    made: Record = {}

    def create(wait: bool) -> None:
        made["uuid"] = magnum.write("POST", "/clusters", body, lambda: magnum.cluster(name))["uuid"]
        if wait:
            finish(magnum, made, f"create cluster {name}")
        else:
            # Wait until the record is visible, or an immediate second run would create a duplicate.
            magnum.look_for(lambda: magnum.get(cluster_path(made)))

    own, health = body.get("labels"), settings.health_fields
    labels = {**(template["labels"] or {} if body.get("merge_labels") or not own else {}), **(own or {})}
    after = {**{key: value for key, value in body.items() if key != "merge_labels"}, "labels": labels, **health}
    actions = [MagnumAction(f"create cluster {name}", create, _describe(after, template))]
    actions += [_set_health(magnum, made, health)] if health else []
    warnings = list(deprecations({**template, "labels": labels}))
    as_options = {"cluster_template_id": ("magnum_template", None, template["name"])}
    return Changes({}, after, lambda: magnum.get(cluster_path(made)) or made, actions, warnings, as_options)


def _describe(cluster: Record, template: Record) -> str:
    def nodes(noun: str, count: str, flavor: str) -> str:
        name = cluster.get(flavor) or template.get(flavor)
        return counted(cluster.get(count, 1), noun) + (f" of flavor {name}" if name else "")

    size = cluster["labels"].get("boot_volume_size")
    facts = [f"template {template['name']}", f"image {template['image_id']}"]
    facts += [
        nodes("control-plane node", "master_count", "master_flavor_id"),
        nodes("worker", "node_count", "flavor_id"),
    ]
    return ", ".join(facts + [f"{size} GiB root volumes"] * bool(size))


def default_group(magnum: Magnum, cluster: Record, role: str) -> Record:
    """The default node group of this role, or the cluster itself if Magnum has no node groups.

    The cluster's own node_count cannot be used otherwise, because it is the sum of all worker groups.
    """
    for group in magnum.groups(cluster):
        if group["is_default"] and group["role"] == role:
            return magnum.group(cluster, group["uuid"])
    return cluster


def _plan_update(magnum: Magnum, cluster: Record, settings: MagnumClusterSettings) -> Changes:
    template, warnings = template_to_upgrade_to(magnum, cluster, clean(settings.magnum_template))
    fixed, health = settings.fixed_fields, settings.health_fields
    if cluster.get(HIDDEN):
        fixed = {name: value for name, value in fixed.items() if name in cluster}
        warnings.append(hidden_warning(cluster))
    if template or health:
        magnum.need_visible_template(cluster)
    refuse_fixed(magnum, f"cluster {cluster['name']}", cluster, fixed, rewritten=["kube_tag"])
    changes = Changes(dict(cluster), {}, lambda: magnum.get(cluster_path(cluster)), warnings=warnings)
    after = _plan_sizes(magnum, cluster, settings, changes)
    if has_failed(cluster) and not changes.actions:
        raise Refusal(
            f"Cluster {status_text(cluster)}.", "Fix the cause, then resize the cluster so that Magnum recovers."
        )
    if template:
        after["cluster_template_id"] = template["uuid"]
        upgrade = _upgrade(magnum, cluster, template, settings.max_batch_size)
        changes.actions.append(upgrade)
        changes.as_options["cluster_template_id"] = ("magnum_template", *upgrade.updates[0][1:])
        changes.warnings += deprecations(template)
    elif (version := settings.fixed_fields.get("labels", {}).get("kube_tag")) not in (
        None,
        (cluster.get("labels") or {}).get("kube_tag"),
    ):
        changes.warnings.append(f"The label kube_tag is not {version}. Only an upgrade to another template changes it.")
    if health := differing(magnum, cluster, health):
        after |= health
        changes.actions.append(_set_health(magnum, cluster, health))
    changes.after = after
    return changes


def _plan_sizes(magnum: Magnum, cluster: Record, settings: MagnumClusterSettings, changes: Changes) -> Record:
    after: Record = {}
    leaving = settings.nodes_to_remove
    if settings.node_count is not None or leaving:
        workers, count = default_group(magnum, cluster, "worker"), settings.node_count
        if resize := plan_resize(magnum, cluster, workers, count, leaving, settings.rollback):
            changes.actions += resize
            after["node_count"] = cluster["node_count"] + (0 if count is None else count - workers["node_count"])
            # Magnum's own node_count adds up all worker groups.
            old = workers["node_count"]
            changes.as_options["node_count"] = ("node_count", old, old if count is None else count)
    if settings.master_count not in (None, cluster["master_count"]):
        magnum.need("node groups")
        after["master_count"] = settings.master_count
        changes.actions += plan_resize(magnum, cluster, default_group(magnum, cluster, "master"), after["master_count"])
    return after


def _upgrade(magnum: Magnum, cluster: Record, template: Record, batch: int | None) -> MagnumAction:
    magnum.need("upgrade")
    refuse_downgrade(magnum, cluster, template)
    refuse_replacing_kept_nodes(magnum, cluster)
    text, body = f"upgrade to template {template['name']}", {"cluster_template": template["uuid"]}

    def reached(found: Record) -> bool:
        return bool(found.get("cluster_template_id") == template["uuid"])

    def upgrade(wait: bool) -> None:
        before, path = magnum.get(cluster_path(cluster)), cluster_path(cluster, "actions", "upgrade")

        def landed() -> bool:
            found = magnum.get(cluster_path(cluster))
            return reached(found) or has_failed(found)

        magnum.write("POST", path, {**body, "max_batch_size": batch or 1}, landed)
        if wait:
            finish(magnum, before, text, reached)

    old, new = magnum.template_of(cluster).get("name") or cluster["cluster_template_id"], template["name"]
    if old == new:
        old, new = f"{old} ({cluster['cluster_template_id']})", f"{new} ({template['uuid']})"
    update = Update("template", old, new)
    return MagnumAction(text, upgrade, updates=[update])


def _set_health(magnum: Magnum, cluster: Record, health: Record) -> MagnumAction:
    """Patches only the health fields. Magnum would apply a node_count in the request to the default group."""
    patch = [{"op": "replace", "path": f"/{name}", "value": patch_value(value)} for name, value in health.items()]

    def set_health(wait: bool) -> None:
        before = magnum.get(cluster_path(cluster))
        magnum.write("PATCH", cluster_path(cluster), patch)
        if wait:
            finish(magnum, before, "set the health", lambda found: not differing(magnum, found, health), moves=False)

    return MagnumAction(f"set {' and '.join(health)}", set_health)
