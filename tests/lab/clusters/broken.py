"""Breaks resources as real clouds do, on the lab or on the fast tier.

No member can set a state, so on the lab `set_state` writes to the service's database, for that one resource.
"""

from __future__ import annotations

import re
import subprocess
from datetime import datetime, timedelta, timezone

from tests.lab.clusters.build import Build
from tests.lab.fast.cloud import FastProject

YESTERDAY = timedelta(days=1)

# The status that Nova shows for each vm_state, unless the task_state changes it.
_STATUS = {"building": "BUILD", "stopped": "SHUTOFF", "rescued": "RESCUE", "resized": "VERIFY_RESIZE"}
_STATUS |= {"soft-delete": "SOFT_DELETED"}
_TASK_STATUS = {
    **dict.fromkeys(("rebooting", "reboot_pending", "reboot_started"), "REBOOT"),
    **dict.fromkeys(("rebooting_hard", "reboot_pending_hard", "reboot_started_hard"), "HARD_REBOOT"),
    **dict.fromkeys(("rebuilding", "rebuild_block_device_mapping", "rebuild_spawning"), "REBUILD"),
    **dict.fromkeys(("resize_prep", "resize_migrating", "resize_migrated", "resize_finish"), "RESIZE"),
    "resize_reverting": "REVERT_RESIZE",
    "updating_password": "PASSWORD",
    "migrating": "MIGRATING",
}
OCTAVIA_TABLES = {kind: kind for kind in ("load_balancer", "listener", "pool", "member", "health_monitor")}
OCTAVIA_TABLES |= {"l7_policy": "l7policy", "l7_rule": "l7rule"}
# By kind: the table that holds its state, and the column with its id.
_ROWS = {
    "server": ("nova.instances", "uuid"),
    **{kind: (f"cinder.{kind}s", "id") for kind in ("volume", "snapshot", "backup")},
    "share": ("manila.share_instances", "share_id"),
    "share_snapshot": ("manila.share_snapshot_instances", "snapshot_id"),
    **{kind: (f"octavia.{table}", "id") for kind, table in OCTAVIA_TABLES.items()},
    "stack": ("heat.stack", "id"),
    "magnum_cluster": ("magnum.cluster", "uuid"),
    "zone": ("designate.zones", "id"),
    "recordset": ("designate.records", "recordset_id"),
    "image": ("glance.images", "id"),
    "secret": ("barbican.secrets", "id"),
    "trunk": ("neutron.trunks", "id"),
}


def set_state(build: Build, kind: str, key: str, state: str, age: timedelta = timedelta()) -> None:
    """Puts the resource in a state that began `age` ago, and that does not pass.

    A server's state is "vm_state" or "vm_state/task_state". A zone's is "status" or "status/action".
    """
    since = f"{datetime.now(timezone.utc) - age:%Y-%m-%dT%H:%M:%S}"
    if isinstance(build.project, FastProject):
        build.project.fast.edit(key, **_fields(kind, state, since))
    else:
        _update(build, kind, key, _columns(kind, state, since))


def server_status(state: str) -> str:
    vm_state, _, task_state = state.partition("/")
    return _TASK_STATUS.get(task_state) or _STATUS.get(vm_state, vm_state.upper())


def _fields(kind: str, state: str, since: str) -> dict:
    first, _, second = state.partition("/")
    if kind == "server":
        states = {"OS-EXT-STS:vm_state": first, "OS-EXT-STS:task_state": second or None}
        return {**states, "status": server_status(state), "updated": since}
    if kind == "stack":
        return {"stack_status": state, "updated_time": since}
    if kind in OCTAVIA_TABLES:
        return {"provisioning_status": state, "updated_at": since}
    if kind == "zone":
        return {"status": first, "action": second or "NONE", "updated_at": since, "_stuck": first == "PENDING"}
    if kind.startswith("share"):  # Manila shows no time of a change
        return {"status": state, **({"created_at": since} if state.startswith("creating") else {})}
    return {"status": state, "updated_at": since}


def _columns(kind: str, state: str, since: str) -> dict:
    first, _, second = state.partition("/")
    if kind == "server":
        columns = {"vm_state": first, "task_state": second or None}
    elif kind == "stack":
        columns = dict(zip(("action", "status"), state.split("_", 1), strict=True))
    elif kind in OCTAVIA_TABLES:
        columns = {"provisioning_status": state}
        if kind == "load_balancer":  # the provider `lab` finishes all its pending work, so take that away from it
            columns["provider"] = "amphora" if state.startswith("PENDING") else "lab"
    else:
        columns = {"status": first, **({"action": second or "NONE"} if kind == "zone" else {})}
    return columns if kind == "trunk" else {**columns, "updated_at": since}


def _update(build: Build, kind: str, key: str, columns: dict) -> None:
    table, id_column = _ROWS[kind]
    key = key.replace("-", "") if table.startswith("designate") else key
    assert all(re.fullmatch(r"[\w:-]+", text) for text in (key, *filter(None, columns.values())))
    changes = ", ".join(f"{name}={'NULL' if value is None else repr(value)}" for name, value in columns.items())
    statement = f"UPDATE {table} SET {changes} WHERE {id_column}='{key}'"
    client = ["mariadb", "--no-defaults", f"--socket={build.project.lab.db_socket}", "--user=root"]
    subprocess.run([*client, "-e", statement], check=True)


# One run can still delete a cluster after any of these.


def server_in_error(build: Build, server: str) -> None:
    set_state(build, "server", server, "error")


def soft_deleted_server(build: Build, server: str) -> None:
    set_state(build, "server", server, "soft-delete")


def load_balancer_in_error(build: Build, load_balancer: str) -> None:
    set_state(build, "load_balancer", load_balancer, "ERROR")


def half_attached_volume(build: Build, volume: str, server: str | None) -> str:
    """Reserves an available volume for a server, as an attach that failed half way does. Gives the attachment's id."""
    body = {"attachment": {"volume_uuid": volume, **({"instance_uuid": server} if server else {})}}
    return build.rest.post("cinder", "/v3/attachments", body)["attachment"]["id"]


def disabled_trunk(build: Build, trunk: str) -> None:
    build.rest.put("neutron", f"/v2.0/trunks/{trunk}", {"trunk": {"admin_state_up": False}})


# After these, a run must report the resource as blocked. `set_state` with "ERROR" or "error" is the admin's remedy.


def stuck_load_balancer(build: Build, load_balancer: str) -> None:
    set_state(build, "load_balancer", load_balancer, "PENDING_UPDATE", YESTERDAY)


def undeletable_volume(build: Build, volume: str) -> None:
    set_state(build, "volume", volume, "error_deleting")
