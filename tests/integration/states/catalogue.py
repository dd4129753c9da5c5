"""Each kind that has states: those states, and how to make and delete one resource of the cluster `prod`.

The lists are written from the services' source, not from the product's tables. test_on_the_lab.py checks them.
"""

import secrets
from collections.abc import Callable
from typing import NamedTuple

from tests.lab.clusters import extras, magnum

TAGS, METADATA = ["cluster-owner=prod"], {"cluster-owner": "prod"}


class Subject(NamedTuple):
    states: list[str]
    make: Callable  # takes a Build, and gives the id
    # "service path", where {id} is the id and {project} the project's.
    address: str
    # The state that ends a stuck one, as the admin's remedy does.
    reset: str = "error"


VM_STATES = "active building paused suspended stopped rescued resized soft-delete error shelved shelved_offloaded"
# Each task state, under the vm_state in which it runs.
TASKS = {
    "building": "scheduling block_device_mapping networking spawning",
    "active": """image_snapshot image_snapshot_pending image_pending_upload image_uploading image_backup
        updating_password resize_prep resize_migrating resize_migrated resize_finish rebooting reboot_pending
        reboot_started rebooting_hard reboot_pending_hard reboot_started_hard pausing suspending powering-off rescuing
        rebuilding rebuild_block_device_mapping rebuild_spawning migrating deleting soft-deleting shelving
        shelving_image_pending_upload shelving_image_uploading""",
    "resized": "resize_reverting resize_confirming",
    "paused": "unpausing",
    "suspended": "resuming",
    "stopped": "powering-on",
    "rescued": "unrescuing",
    "soft-delete": "restoring",
    "error": "rebuilding deleting",
    "shelved": "shelving_offloading",
    "shelved_offloaded": "unshelving",
}
SERVER = [*VM_STATES.split(), *(f"{state}/{task}" for state, tasks in TASKS.items() for task in tasks.split())]
# Cinder shows `managing` as `creating`, and `error_managing` as `error`.
VOLUME = """creating available deleting error error_deleting attaching in-use detaching maintenance restoring-backup
    error_restoring reserved awaiting-transfer backing-up error_backing-up error_extending downloading uploading
    retyping extending reverting unmanaging error_attaching error_detaching"""
SNAPSHOT = "error available creating deleting updating error_deleting unmanaging backing-up restoring"
BACKUP = "error error_deleting creating available deleting restoring"
# Manila hides its two deferred states from members, so no run can meet them.
SHARE = """creating creating_from_snapshot deleting error error_deleting available inactive manage_starting manage_error
    unmanage_starting manage_error_unmanage_starting unmanage_error unmanaged extending extending_error shrinking
    shrinking_error migrating migrating_to shrinking_possible_data_loss_error replication_change restoring reverting
    reverting_error awaiting_transfer backup_creating backup_restoring backup_restoring_error ensuring server_migrating
    server_migrating_to reverting_to_snapshot"""
SHARE_SNAPSHOT = """available error error_deleting deleting creating manage_starting unmanage_starting unmanage_error
    manage_error migrating migrating_to restoring"""
OCTAVIA = ["ACTIVE", "ERROR", "PENDING_CREATE", "PENDING_UPDATE", "PENDING_DELETE"]
STACK_ACTIONS = "CREATE DELETE UPDATE ROLLBACK SUSPEND RESUME ADOPT SNAPSHOT CHECK RESTORE"
STACK = [f"{action}_{status}" for action in STACK_ACTIONS.split() for status in ("IN_PROGRESS", "FAILED", "COMPLETE")]
STACK.remove("DELETE_COMPLETE")
MAGNUM = """CREATE_IN_PROGRESS CREATE_FAILED CREATE_COMPLETE UPDATE_IN_PROGRESS UPDATE_FAILED UPDATE_COMPLETE
    DELETE_IN_PROGRESS DELETE_FAILED DELETE_COMPLETE RESUME_COMPLETE RESUME_FAILED RESTORE_COMPLETE
    ROLLBACK_IN_PROGRESS ROLLBACK_FAILED ROLLBACK_COMPLETE SNAPSHOT_COMPLETE CHECK_COMPLETE ADOPT_COMPLETE"""
ZONE = "ACTIVE PENDING/CREATE PENDING/UPDATE PENDING/DELETE ERROR/CREATE ERROR/UPDATE ERROR/DELETE"


def _name():
    return f"prod-{secrets.token_hex(4)}"


def _network(build):
    return build.network(_name(), router=False, dhcp=False)


def _balancer(label):
    def make(build):
        made = build.load_balancer("api", _network(build).subnet, members=["10.6.0.9"], tags=TAGS)
        return {**made, **(extras.l7_policy(build, made.load_balancer) if label.startswith("l7") else {})}[label]

    return make


def _recordset(build):
    zone = extras.zone(build, _name())
    extras.recordset(build, zone, "a-www", "TXT", '"heritage=external-dns,external-dns/owner=prod"')
    return extras.recordset(build, zone, "www", "A", "192.0.2.10")


SUBJECTS = {
    "server": Subject(SERVER, lambda b: b.server("node", metadata=METADATA), "nova /v2.1/servers/{id}"),
    "volume": Subject(VOLUME.split(), lambda b: b.volume("data", metadata=METADATA), "cinder /v3/volumes/{id}"),
    "snapshot": Subject(
        SNAPSHOT.split(), lambda b: b.snapshot(b.volume("data"), "s", metadata=METADATA), "cinder /v3/snapshots/{id}"
    ),
    "backup": Subject(
        BACKUP.split(), lambda b: extras.backup(b, b.volume("data"), "b", metadata=METADATA), "cinder /v3/backups/{id}"
    ),
    "share": Subject(SHARE.split(), lambda b: extras.share(b, "files", metadata=METADATA), "manila /v2/shares/{id}"),
    "share_snapshot": Subject(
        SHARE_SNAPSHOT.split(),
        lambda b: extras.share_snapshot(b, extras.share(b, "files"), "s", metadata=METADATA),
        "manila /v2/snapshots/{id}",
    ),
    "load_balancer": Subject(
        OCTAVIA, _balancer("load_balancer"), "octavia /v2/lbaas/loadbalancers/{id}?cascade=true", "ERROR"
    ),
    "listener": Subject(OCTAVIA, _balancer("listener"), "octavia /v2/lbaas/listeners/{id}"),
    "pool": Subject(OCTAVIA, _balancer("pool"), "octavia /v2/lbaas/pools/{id}"),
    # These four are only ever deleted with a parent.
    "member": Subject(OCTAVIA, _balancer("member_0"), ""),
    "health_monitor": Subject(OCTAVIA, _balancer("monitor"), ""),
    "l7_policy": Subject(OCTAVIA, _balancer("l7_policy"), ""),
    "l7_rule": Subject(OCTAVIA, _balancer("l7_rule"), ""),
    "stack": Subject(STACK, lambda b: extras.stack(b, _name(), tags=TAGS), "heat /v1/{project}/stacks/{name}/{id}"),
    "magnum_cluster": Subject(MAGNUM.split(), lambda b: magnum.record(b, "prod"), "magnum /v1/clusters/{id}"),
    "zone": Subject(
        ZONE.split(), lambda b: extras.zone(b, _name(), description=TAGS[0]), "designate /v2/zones/{id}", "ACTIVE"
    ),
    "recordset": Subject(["ACTIVE", "PENDING", "ERROR"], _recordset, ""),
    "image": Subject(
        ["queued", "saving", "uploading", "importing", "active", "killed", "deactivated"],
        lambda b: b.image("node", tags=TAGS),
        "glance /v2/images/{id}",
    ),
    "secret": Subject(
        ["ACTIVE", "PENDING", "ERROR"],
        lambda b: extras.secret(b, "kube_ingress_prod_default_web_tls", METADATA),
        "barbican /v1/secrets/{id}",
    ),
    "trunk": Subject(
        ["ACTIVE", "DOWN", "BUILD", "DEGRADED", "ERROR"],
        lambda b: b.trunk(b.port(_network(b).network), tags=TAGS),
        "neutron /v2.0/trunks/{id}",
    ),
}


def address(build, kind, key):
    """The service and the path of one resource."""
    name = build.project.snapshot("stack")[key]["stack_name"] if kind == "stack" else ""
    return SUBJECTS[kind].address.format(id=key, project=build.project.id, name=name).split()
