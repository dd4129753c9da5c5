"""The states in which a VM cannot be deleted, and what a person must do about each.

The other states need nobody: a VM that runs or is suspended is powered off, and a task on it is waited for.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ....core.remedy import Remedy, Who
from .disks import Disk, caught_in_snapshots

_OR_REMOVE = "or else delete its own files and unregister it"
_UNREGISTER = "govc vm.unregister {vm}"
# The cause, the admin's task and its command. vCenter cannot tell which disks a VM has in these states, so a destroy
# could take a persistent one.
_CONNECTION_STATES = {
    "disconnected": ("its host is disconnected", "reconnect the host", "govc host.reconnect {host}"),
    "orphaned": ("it is orphaned: its host no longer has it", f"register it again, {_OR_REMOVE}", _UNREGISTER),
    "inaccessible": ("it is inaccessible", f"bring its datastore back, {_OR_REMOVE}", _UNREGISTER),
    "invalid": ("it is invalid", f"repair its .vmx file or restore its encryption key, {_OR_REMOVE}", _UNREGISTER),
}
LONGEST_QUESTION = 200


class Stop(NamedTuple):
    cause: str
    remedy: Remedy

    def __str__(self) -> str:
        return f"{self.cause}; {self.remedy}"


def stop_of(record: Mapping[str, Any], disks: tuple[Disk, ...]) -> Stop | None:
    state, vm = str(record.get("runtime.connectionState", "not reported")), _for_govc(record["object"])
    if state in _CONNECTION_STATES:
        cause, action, command = _CONNECTION_STATES[state]
        host = _for_govc(record["runtime.host"]) if record.get("runtime.host") else "<host>"
        return Stop(cause, Remedy(Who.ADMIN, action, command.format(vm=vm, host=host)))
    if state != "connected":
        return Stop(f"its connection state is {state}", Remedy(Who.ADMIN, "check it in vCenter"))
    if "config.hardware.device" not in record:
        cause = "vCenter sends no configuration for it, as happens while it is being cloned"
        return Stop(cause, Remedy(Who.USER, "run again when the clone has ended"))
    if question := record.get("runtime.question"):
        # We never answer, because a choice such as "Cancel" can damage a disk that must stay.
        cause = f"it waits for an answer to '{' '.join(question.text.split())[:LONGEST_QUESTION]}'"
        return Stop(cause, Remedy(Who.ADMIN, "answer it", f"govc vm.question -vm {vm}"))
    if caught_in_snapshots(record, disks):
        cause = "a snapshot of it holds a persistent disk, which its delete would destroy"
        return Stop(cause, Remedy(Who.USER, "remove its snapshots", f"govc snapshot.remove -vm {vm} '*'"))
    if record.get("config.template") and any(disk.persistent for disk in disks):
        cause = "it is a template with a persistent disk, which cannot be detached"
        return Stop(cause, Remedy(Who.USER, "convert it to a VM"))
    return None


def _for_govc(thing: Any) -> str:
    """govc takes `Type:id` in place of a name, and that needs no quoting."""
    return f"{thing._wsdlName}:{thing._moId}"
