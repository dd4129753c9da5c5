"""Every state of every OpenStack kind, and what a teardown does in it. docs/states.md explains the answers.

The states come from the services' source. tests/integration/states compares them with the lab's.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from ....core.remedy import Remedy, Who

# The seconds after which a passing state counts as stuck. LONG is for work that copies or wipes data.
SHORT, LONG = 15 * 60, 60 * 60


@dataclass(frozen=True)
class StateTable:
    """A state that is not in the table, such as a vendor's own, is treated like those in `delete`."""

    service: str
    # The service accepts a delete.
    delete: tuple[str, ...]
    # The service refuses a delete, but the state passes by itself within this many seconds.
    wait: Mapping[str, int] = field(default_factory=dict)
    # A delete is under way, and ends within this many seconds.
    deleting: Mapping[str, int] = field(default_factory=dict)
    # The kind repairs the resource, and then deletes it.
    repair: tuple[str, ...] = ()
    # The service refuses a delete until a person acts.
    stop: tuple[str, ...] = ()
    # What ends a state in `stop`, or a stuck one. "{id}" in its command stands for the resource's id.
    remedy: Remedy = field(default=Remedy(Who.ADMIN, "look for the cause in the service's log"))
    # The states that have another remedy.
    remedies: Mapping[str, Remedy] = field(default_factory=dict)
    # True when a second delete can restart one that is stuck.
    deletes_again: bool = False


def _each(seconds: int, *states: str) -> dict[str, int]:
    return dict.fromkeys(states, seconds)


def _reset(command: str) -> Remedy:
    return Remedy(Who.ADMIN, "reset its state", command)


def _cancel_transfer(transfers: str) -> Remedy:
    """It is not a repair, because the transfer shows that another project is expecting the data."""
    command = f"{transfers} list -f value | awk '/{{id}}/ {{print $1}}' | xargs {transfers} delete"
    return Remedy(Who.USER, "cancel its transfer to another project", command)


# Nova shows a vm_state and a task_state as one status. Only the two task states of a delete need their own answer.
SERVER = StateTable(
    "Nova",
    delete=(
        *("ACTIVE", "BUILD", "ERROR", "HARD_REBOOT", "MIGRATING", "PASSWORD", "PAUSED", "REBOOT", "REBUILD", "RESCUE"),
        *("RESIZE", "REVERT_RESIZE", "SHELVED", "SHELVED_OFFLOADED", "SHUTOFF", "SUSPENDED", "VERIFY_RESIZE"),
    ),
    deleting=_each(SHORT, "deleting", "soft-deleting"),
    repair=("SOFT_DELETED",),
    remedy=_reset("openstack server set --state error {id}"),
    deletes_again=True,
)
# In these, Nova refuses to change a server's tags and metadata.
SERVER_FROZEN = frozenset(
    {"BUILD", "ERROR", "RESCUE", "REVERT_RESIZE", "SHELVED", "SHELVED_OFFLOADED", "SOFT_DELETED", "VERIFY_RESIZE"}
)

# Cinder shows `managing` as `creating`, and `error_managing` as `error`.
VOLUME = StateTable(
    "Cinder",
    delete=("available", "error", "error_extending", "error_restoring"),
    wait={
        **_each(SHORT, "extending", "unmanaging"),
        **_each(LONG, "backing-up", "creating", "downloading", "maintenance", "restoring-backup", "retyping"),
        **_each(LONG, "reverting", "uploading"),
        # A volume that has attachments is repaired instead, in these four states and in the two of attach errors.
        **_each(SHORT, "attaching", "detaching", "in-use", "reserved"),
    },
    deleting={"deleting": LONG},
    stop=("awaiting-transfer", "error_attaching", "error_backing-up", "error_deleting", "error_detaching"),
    remedy=_reset("openstack volume set --state error --detached {id}"),
    remedies={"awaiting-transfer": _cancel_transfer("openstack volume transfer request")},
)
# In these, Cinder refuses to change a volume's metadata.
VOLUME_FROZEN = frozenset({"maintenance", "uploading"})

SNAPSHOT = StateTable(
    "Cinder",
    delete=("available", "error"),
    wait={**_each(SHORT, "unmanaging", "updating"), **_each(LONG, "backing-up", "creating", "restoring")},
    deleting={"deleting": LONG},
    stop=("error_deleting",),
    remedy=_reset("openstack volume snapshot set --state error {id}"),
)

BACKUP = StateTable(
    "Cinder",
    delete=("available", "error"),
    wait=_each(LONG, "creating", "restoring"),
    deleting={"deleting": LONG},
    stop=("error_deleting",),
    remedy=_reset("openstack volume backup set --state error {id}"),
)

SHARE = StateTable(
    "Manila",
    delete=("available", "error", "inactive"),
    wait={
        **_each(SHORT, "ensuring", "extending", "manage_starting", "replication_change", "shrinking"),
        **_each(SHORT, "manage_error_unmanage_starting", "unmanage_starting"),
        **_each(LONG, "backup_creating", "backup_restoring", "creating", "creating_from_snapshot", "migrating"),
        **_each(LONG, "migrating_to", "restoring", "reverting", "reverting_to_snapshot", "server_migrating"),
        "server_migrating_to": LONG,
    },
    deleting=_each(LONG, "deferred_deleting", "deleting"),
    stop=(
        *("awaiting_transfer", "backup_restoring_error", "error_deferred_deleting", "error_deleting"),
        *("extending_error", "manage_error", "reverting_error", "shrinking_error"),
        *("shrinking_possible_data_loss_error", "unmanage_error", "unmanaged"),
    ),
    remedy=_reset("openstack share set --status error {id}"),
    remedies={"awaiting_transfer": _cancel_transfer("openstack share transfer")},
)

SHARE_SNAPSHOT = StateTable(
    "Manila",
    delete=("available", "error"),
    wait={
        **_each(SHORT, "manage_starting", "unmanage_starting"),
        **_each(LONG, "creating", "migrating", "migrating_to", "restoring"),
    },
    deleting=_each(LONG, "deferred_deleting", "deleting"),
    stop=("error_deferred_deleting", "error_deleting", "manage_error", "unmanage_error"),
    remedy=_reset("openstack share snapshot set --status error {id}"),
)

# Octavia has no call that ends a PENDING state, not even for an admin.
LOAD_BALANCER = StateTable(
    "Octavia",
    delete=("ACTIVE", "ERROR"),
    wait=_each(SHORT, "PENDING_CREATE", "PENDING_UPDATE"),
    deleting={"PENDING_DELETE": SHORT},
    remedy=_reset("""mysql octavia -e "UPDATE load_balancer SET provisioning_status='ERROR' WHERE id='{id}'\""""),
)

# Whether a listener, pool or other part can be deleted depends on the state of its load balancer.
LOAD_BALANCER_PART = StateTable(
    "Octavia",
    delete=("ACTIVE", "ERROR", "PENDING_CREATE", "PENDING_UPDATE"),
    deleting={"PENDING_DELETE": SHORT},
    deletes_again=True,
)

_STACK_ACTIONS = ("ADOPT", "CHECK", "CREATE", "INIT", "RESTORE", "RESUME", "ROLLBACK", "SNAPSHOT", "SUSPEND", "UPDATE")
STACK = StateTable(
    "Heat",
    delete=(
        *(f"{action}_{status}" for action in _STACK_ACTIONS for status in ("COMPLETE", "FAILED", "IN_PROGRESS")),
        "DELETE_FAILED",
    ),
    deleting={"DELETE_IN_PROGRESS": LONG},
    remedy=_reset("heat-manage reset_stack_status {id}"),
    deletes_again=True,
)

MAGNUM_CLUSTER = StateTable(
    "Magnum",
    delete=(
        *(
            f"{action}_{status}"
            for action in ("CREATE", "ROLLBACK", "UPDATE")
            for status in ("COMPLETE", "FAILED", "IN_PROGRESS")
        ),
        *("ADOPT_COMPLETE", "CHECK_COMPLETE", "DELETE_FAILED", "RESTORE_COMPLETE", "RESUME_COMPLETE", "RESUME_FAILED"),
        "SNAPSHOT_COMPLETE",
    ),
    deleting={"DELETE_COMPLETE": SHORT, "DELETE_IN_PROGRESS": LONG},
    remedy=Remedy(Who.ADMIN, "find out what holds up Magnum's driver", "journalctl --unit '*magnum*' --grep {id}"),
    deletes_again=True,
)

# A zone has a status and an action. `deleting` stands for the status PENDING with the action DELETE.
ZONE = StateTable(
    "Designate",
    delete=("ACTIVE", "ERROR", "PENDING"),
    deleting={"deleting": SHORT},
    remedy=Remedy(Who.ADMIN, "repair the name servers, or drop the zone", "openstack zone abandon --all-projects {id}"),
    deletes_again=True,
)

# The kinds below can be deleted in every state, so their code does not look at it.
RECORD_SET = StateTable("Designate", delete=("ACTIVE", "ERROR", "PENDING"))
IMAGE = StateTable("Glance", delete=("active", "deactivated", "importing", "killed", "queued", "saving", "uploading"))
SECRET = StateTable("Barbican", delete=("ACTIVE", "ERROR", "PENDING"))
# A trunk is repaired in any of its states if it is disabled.
TRUNK = StateTable("Neutron", delete=("ACTIVE", "BUILD", "DEGRADED", "DOWN", "ERROR"))
