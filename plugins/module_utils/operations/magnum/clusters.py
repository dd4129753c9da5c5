"""Creating a cluster, and bringing one that exists to the wanted size, template and health."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from ...core.errors import Refusal
from ...core.text import clean, items, printable
from ...domain.magnum.drivers import UUID
from ...providers.openstack.client.magnum import Magnum, Record, cluster_path
from .changes import Action, Changes, at_least, differing, given, refuse_fixed
from .removal import refuse_replacing_kept_nodes
from .resizing import plan_resize
from .templates import deprecations, patch_value, usable_template
from .versions import refuse_downgrade
from .waiting import finish, has_failed, idle, is_busy, standing

# What a cluster may set over its template, and can never change afterwards.
OVERRIDES = {
    "flavor": "flavor_id",
    "master_flavor": "master_flavor_id",
    **{name: name for name in ("keypair", "docker_volume_size", "labels", "fixed_network", "fixed_subnet")},
    **{name: name for name in ("floating_ip_enabled", "master_lb_enabled")},
}
AT_CREATION = {name: name for name in ("node_count", "master_count", "merge_labels", "create_timeout", "discovery_url")}
HEALTH = {name: name for name in ("health_status", "health_status_reason")}
_NAME = re.compile(r"[a-zA-Z][a-zA-Z0-9_.-]{0,241}")


def find_cluster(magnum: Magnum, options: Mapping[str, Any]) -> Record | None:
    name, uuid = clean(options.get("cluster_name")), clean(options.get("cluster_id"))
    if not name:
        raise Refusal("cluster_name is empty.", "Give the cluster's name or its uuid.")
    cluster = magnum.cluster(uuid or name)
    if cluster and uuid and name not in (cluster["name"], cluster["uuid"]):
        raise Refusal(
            printable(f"cluster_id {uuid} is cluster {cluster['name']}, not {name}."), "Correct one of the two."
        )
    return cluster


def ready(magnum: Magnum, cluster: Record, wait: bool = True) -> Record:
    """The cluster with its faults, in a state that the conductor will act on."""
    if wait and not magnum.context.guard.check_mode and not cluster["status"].startswith("DELETE_"):
        cluster = idle(magnum, cluster)
    if has_failed(cluster):
        cluster = magnum.get(cluster_path(cluster)) or cluster
    if cluster["status"].startswith("DELETE_") or cluster["status"] == "CREATE_FAILED":
        raise Refusal(f"Cluster {standing(cluster)}.", "Delete it, or let its delete finish, and create it again.")
    return cluster


def plan_cluster(magnum: Magnum, options: Mapping[str, Any]) -> Changes:
    at_least(options, node_count=0, master_count=1, docker_volume_size=1, create_timeout=0, max_batch_size=1)
    cluster = find_cluster(magnum, options)
    if not cluster:
        return _creation(magnum, options)
    changes = _update(magnum, ready(magnum, cluster, options.get("wait", True)), options)
    if changes.actions and is_busy(changes.before) and not magnum.context.guard.check_mode:
        return _update(magnum, ready(magnum, cluster), options)
    return changes


def _creation(magnum: Magnum, options: Mapping[str, Any]) -> Changes:
    name = clean(options.get("cluster_name"))
    if uuid := clean(options.get("cluster_id")) or (name if UUID.fullmatch(name.lower()) else ""):
        raise Refusal(f"This project has no Magnum cluster {printable(uuid)}.", "To create one, give only a name.")
    if not _NAME.fullmatch(name):
        fix = "Start with a letter, and use at most 242 letters, digits, dots, dashes and underscores."
        raise Refusal(f"Magnum takes no cluster named '{printable(name)}'.", fix)
    if not options.get("magnum_template"):
        raise Refusal(f"Cluster {name} does not exist.", "To create it, set magnum_template.")
    magnum.need_own_project("create a cluster")
    template = usable_template(magnum, clean(options["magnum_template"]))
    body = {"name": name, "cluster_template_id": template["uuid"], **given(options, OVERRIDES | AT_CREATION)}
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
            # A second run that found no record yet would create a twin.
            magnum.look_for(lambda: magnum.get(cluster_path(made)))

    own, health = body.get("labels"), given(options, HEALTH)
    labels = {**(template["labels"] or {} if body.get("merge_labels") or not own else {}), **(own or {})}
    after = {**{key: value for key, value in body.items() if key != "merge_labels"}, "labels": labels, **health}
    actions = [Action(f"create cluster {name}", create), *([_set_health(magnum, made, health)] if health else [])]
    warnings = list(deprecations({**template, "labels": labels}))
    return Changes({}, after, lambda: magnum.get(cluster_path(made)) or made, actions, warnings)


def default_group(magnum: Magnum, cluster: Record, role: str) -> Record:
    """A cluster's own node_count adds up all its groups. Before node groups, it stands for its only one."""
    for group in magnum.groups(cluster):
        if group["is_default"] and group["role"] == role:
            return magnum.group(cluster, group["uuid"])
    return cluster


def _update(magnum: Magnum, cluster: Record, options: Mapping[str, Any]) -> Changes:
    wanted = clean(options.get("magnum_template"))
    template = usable_template(magnum, wanted) if wanted not in ("", cluster["cluster_template_id"]) else {}
    upgrading = bool(template) and template["uuid"] != cluster["cluster_template_id"]
    refuse_fixed(magnum, f"cluster {cluster['name']}", cluster, given(options, OVERRIDES), rewritten=["kube_tag"])
    changes = Changes(dict(cluster), {}, lambda: magnum.get(cluster_path(cluster)))
    after = _plan_sizes(magnum, cluster, options, changes)
    if has_failed(cluster) and not changes.actions:
        raise Refusal(f"Cluster {standing(cluster)}.", "Mend the cause. Magnum then recovers with a resize.")
    if upgrading:
        after["cluster_template_id"] = template["uuid"]
        changes.actions.append(_upgrade(magnum, cluster, template, options.get("max_batch_size")))
        changes.warnings += deprecations(template)
    elif (version := given(options, OVERRIDES).get("labels", {}).get("kube_tag")) not in (
        None,
        (cluster.get("labels") or {}).get("kube_tag"),
    ):
        changes.warnings.append(f"The label kube_tag is not {version}. Only an upgrade to another template changes it.")
    if health := differing(magnum, cluster, given(options, HEALTH)):
        after |= health
        changes.actions.append(_set_health(magnum, cluster, health))
    changes.after = after
    return changes


def _plan_sizes(magnum: Magnum, cluster: Record, options: Mapping[str, Any], changes: Changes) -> Record:
    after, leaving = {}, items(options.get("nodes_to_remove"))
    if options.get("node_count") is not None or leaving:
        workers, count = default_group(magnum, cluster, "worker"), options.get("node_count")
        if resize := plan_resize(magnum, cluster, workers, count, leaving, bool(options.get("rollback"))):
            changes.actions += resize
            after["node_count"] = cluster["node_count"] + (0 if count is None else count - workers["node_count"])
    if options.get("master_count") not in (None, cluster["master_count"]):
        magnum.need("node groups")
        after["master_count"] = options["master_count"]
        changes.actions += plan_resize(magnum, cluster, default_group(magnum, cluster, "master"), after["master_count"])
    return after


def _upgrade(magnum: Magnum, cluster: Record, template: Record, batch: int | None) -> Action:
    magnum.need("upgrade")
    refuse_downgrade(magnum, cluster, template)
    refuse_replacing_kept_nodes(magnum, cluster)
    text, body = f"upgrade to template {template['name']}", {"cluster_template": template["uuid"]}

    def reached(found: Record) -> bool:
        return found.get("cluster_template_id") == template["uuid"]

    def upgrade(wait: bool) -> None:
        before, path = magnum.get(cluster_path(cluster)), cluster_path(cluster, "actions", "upgrade")

        def landed() -> bool:
            found = magnum.get(cluster_path(cluster))
            return reached(found) or has_failed(found)

        magnum.write("POST", path, {**body, "max_batch_size": batch or 1}, landed)
        if wait:
            finish(magnum, before, text, reached)

    return Action(text, upgrade)


def _set_health(magnum: Magnum, cluster: Record, health: Record) -> Action:
    """No node count is sent: Magnum would apply the sum of all groups to the default one."""
    patch = [{"op": "replace", "path": f"/{name}", "value": patch_value(value)} for name, value in health.items()]

    def set_health(wait: bool) -> None:
        before = magnum.get(cluster_path(cluster))
        magnum.write("PATCH", cluster_path(cluster), patch)
        if wait:
            finish(magnum, before, "set the health", lambda found: not differing(magnum, found, health), moves=False)

    return Action(f"set {' and '.join(health)}", set_health)
