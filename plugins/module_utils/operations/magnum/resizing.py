"""Changing the size of one node group."""

from __future__ import annotations

from collections.abc import Sequence

from ...core.errors import CloudError, Refusal
from ...core.text import printable, some
from ...domain.create.backend import Update
from ...domain.magnum.drivers import Driver, driver_of
from ...providers.openstack.client.magnum import Magnum, Record, cluster_path
from .changes import MagnumAction
from .removal import refuse_kept_nodes
from .waiting import finish


def refuse_outside(group: Record, count: int) -> None:
    least, most = group.get("min_node_count") or 0, group.get("max_node_count")
    if count < least or (most and count > most):
        raise Refusal(
            f"Node group {printable(group['name'])} takes {least} to {most or 'any number of'} nodes, not {count}.",
            "Change node_count, or the group's min_node_count and max_node_count.",
        )


def plan_resize(
    magnum: Magnum, cluster: Record, group: Record, count: int | None, names: Sequence[str] = (), rollback: bool = False
) -> list[MagnumAction]:
    """Plans a resize. `names` are the servers to remove. If Magnum has no node groups, `group` is the cluster."""
    count = group["node_count"] if count is None else count
    servers = _servers(magnum, names, shrinking=count < group["node_count"])
    if count == group["node_count"] and not servers:
        return []
    magnum.need_visible_template(cluster)
    is_worker = group is cluster or (group["is_default"] and group["role"] != "master")
    by_update = is_worker and not servers and (rollback or magnum.client.visiting)
    _refuse_impossible(magnum, cluster, count, bool(servers), by_update, rollback)
    if group.get("role") != "master":
        refuse_outside(group, count)
    elif count < group["node_count"] or servers:
        raise Refusal(
            f"The control plane has {group['node_count']} nodes. One is removed only when nodes_to_remove names it, "
            "and Magnum's drivers ignore that list for the control plane: they pick the node themselves.",
            "Leave the count out. A node's etcd member must be removed first, and only the driver knows which node "
            f"goes. To leave both to it, run `openstack coe cluster resize --nodegroup {printable(group['name'])}`.",
        )
    if count < group["node_count"] or servers:
        refuse_kept_nodes(magnum, cluster, group, servers, only_named=len(servers) >= group["node_count"] - count)

    def resize(wait: bool) -> None:
        before = magnum.get(cluster_path(cluster))
        if by_update:
            patch = [{"op": "replace", "path": "/node_count", "value": count}]
            magnum.write("PATCH", cluster_path(cluster) + ("?rollback=true" if rollback else ""), patch)
        else:
            body = {"node_count": count, **({"nodes_to_remove": servers} if servers else {})}
            body |= {} if group is cluster else {"nodegroup": group["uuid"]}
            magnum.write("POST", cluster_path(cluster, "actions", "resize"), body)
        if wait:
            subject = "" if group is cluster else group["uuid"]
            finish(magnum, before, text, lambda found: found.get("node_count") == count, subject)
            _await_gone(magnum, servers)

    text = f"resize {group['name']} to {count}" + (f", removing {some(servers)}" if servers else "")
    updates = [Update(f"nodes in {group['name']}", str(group["node_count"]), str(count))]
    return [MagnumAction(text, resize, updates=[*updates, *(Update("server", name, "") for name in names if servers)])]


def _refuse_impossible(
    magnum: Magnum, cluster: Record, count: int, named: bool, by_update: bool, rollback: bool
) -> None:
    driver = driver_of(cluster)
    if rollback and not by_update:
        raise Refusal("Magnum cannot roll back a resize that names nodes.", "Leave out rollback or nodes_to_remove.")
    if not by_update:
        magnum.need("resize")
        magnum.need_own_project("resize this way")
    elif driver in (Driver.CLUSTER_API, Driver.HELM):
        raise Refusal(
            f"The driver {driver.value} cannot change the node count by an update, and would leave the cluster failed.",
            "Leave out rollback." if rollback else "Log in to the cluster's own project.",
        )
    if rollback:
        magnum.need("rollback")
    if count == 0:
        magnum.need("zero nodes")
    if named and driver is Driver.HELM:
        raise Refusal(
            f"The driver {driver.value} ignores nodes_to_remove, and may remove other nodes.",
            "Leave nodes_to_remove out.",
        )


def _servers(magnum: Magnum, names: Sequence[str], shrinking: bool) -> list[str]:
    """The ids of the named servers that exist. One that Nova is deleting counts only if the group still shrinks."""
    query = {"all_tenants": 1, "tenant_id": magnum.client.project_id} if magnum.client.visiting else {}
    listed = magnum.listing("/servers/detail", "servers", "nova", **query) if names else []
    servers = [server for server in listed if shrinking or not _is_leaving(server)]
    found = {name: [server["id"] for server in servers if name in (server["id"], server["name"])] for name in names}
    for name, ids in found.items():
        if len(ids) > 1:
            raise Refusal(f"{len(ids)} servers are named {printable(name)}.", f"Give one of: {some(ids)}.")
        if shrinking and not ids:
            raise Refusal(
                f"nodes_to_remove names {printable(name)}, which is no server, so Magnum would pick another to remove.",
                "Give the name or the id of a server that exists.",
            )
    return list(dict.fromkeys(server for ids in found.values() for server in ids))


def _is_leaving(server: Record) -> bool:
    return server["status"] == "DELETED" or server.get("OS-EXT-STS:task_state") in ("deleting", "soft-deleting")


def _await_gone(magnum: Magnum, servers: Sequence[str]) -> None:
    """Waits until the servers are gone. Magnum may report a resize as complete while Nova still deletes them."""

    def are_gone(_waited: float) -> bool:
        nonlocal servers
        found = (magnum.get(f"/servers/{server}", "nova").get("server") for server in servers)
        # A soft-deleted server is off, and Nova removes it later by itself.
        left = [server for server in found if server and server["status"] != "SOFT_DELETED"]
        if staying := [server["id"] for server in left if not _is_leaving(server)]:
            raise CloudError(
                f"Magnum finished the resize, but server {some(staying)} is still there. "
                "Check that it is a node of this group; Cluster API removes a named node only when the count falls."
            )
        servers = [server["id"] for server in left]
        return not servers

    if not magnum.wait_until(are_gone):
        raise CloudError(
            f"Magnum finished the resize, but Nova was still deleting server {some(servers)} when wait_timeout "
            "was reached. Run again, or raise wait_timeout."
        )
