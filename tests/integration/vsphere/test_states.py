"""Each state of a VM has one answer. The connection and power states come from vSphere's own type definitions."""

from __future__ import annotations

import pytest
from pyVmomi import vim

from tests.integration.vsphere.product import entry, outcome
from tests.lab.vsphere import states
from tests.lab.vsphere.clusters import marked_vm
from tests.lab.vsphere.front import Reply, fault

CONNECTION_STATES = sorted(vim.VirtualMachine.ConnectionState.values)
POWER_STATES = sorted(vim.VirtualMachine.PowerState.values)
# For the states that only an admin can end, the command that the report must give. A VM in any other state is deleted.
COMMANDS = {
    "disconnected": "govc host.reconnect HostSystem:host-",
    "orphaned": "govc vm.unregister VirtualMachine:{}",
    "inaccessible": "govc vm.unregister VirtualMachine:{}",
    "invalid": "govc vm.unregister VirtualMachine:{}",
    "question": "govc vm.question -vm VirtualMachine:{}",
}
# The notes of such a VM cannot be read, and may hold cluster-protected.
HOLD_THE_CLUSTER = ("inaccessible", "invalid")


@pytest.mark.parametrize("state", [*CONNECTION_STATES, *POWER_STATES, "question", "task"])
def test_a_vm_in_each_state_is_deleted_or_the_admins_command_is_named(vcenter, product, state):
    vm, healthy = marked_vm(vcenter, "elm-0", "elm", on=state != "poweredOff"), marked_vm(vcenter, "elm-1", "elm")
    if state in CONNECTION_STATES:
        states.set_connection_state(vcenter, vm, state)
    elif state == "suspended":
        vcenter.finish(vm.SuspendVM_Task())
    elif state == "question":
        states.ask_question(vcenter, vm)
    elif state == "task":
        states.RunningTask(vcenter, vm)

    preview, report = product.delete("elm", check=True), product.delete("elm")

    assert [each[:5] for each in preview.entries] == [each[:5] for each in report.entries]
    if state not in COMMANDS:
        assert report.complete and vcenter.vms() == {}
        return
    said = report.not_checked[0].reason if state in HOLD_THE_CLUSTER else entry(report, vm).reason
    assert outcome(report, vm) == "blocked" and COMMANDS[state].format(vm._moId) in said
    assert outcome(report, healthy) == ("blocked" if state in HOLD_THE_CLUSTER else "deleted")
    assert vcenter.is_on(vm)
    assert not [call for call in vcenter.front.calls if "_Task" in call.name and f">{vm._moId}<" in call.body]


def test_a_disk_that_a_running_task_attaches_survives(vcenter, product):
    vm, volume, files = marked_vm(vcenter, "elm-0", "elm", on=False), vcenter.volume("pvc-1", "elm"), []
    task = states.RunningTask(vcenter, vm, then=lambda: files.append(vcenter.attach_disk(vm, volume)))

    assert product.delete("elm").complete

    assert not task.overtaken and vcenter.vms() == {} and files[0].exists()


def test_a_vm_that_a_backup_tool_has_locked_is_blocked_at_once(vcenter, product):
    vm = marked_vm(vcenter, "elm-0", "elm", on=False)
    vcenter.front.on("Destroy_Task", fault("MethodDisabled"))

    report = product.delete("elm")

    assert outcome(report, vm) == "blocked" and "an admin must lift the lock" in entry(report, vm).reason
    assert vcenter.front.writes() == ["Destroy_Task"]


def test_every_vm_that_goes_is_powered_off_before_the_first_is_destroyed(vcenter, product):
    going = [marked_vm(vcenter, f"elm-{number}", "elm") for number in range(3)]
    marked_vm(vcenter, "elm-stopped", "elm", on=False)
    kept = marked_vm(vcenter, "elm-kept", "elm", tags=[vcenter.tag("retain")])
    vcenter.front.on("PowerOffVM_Task", Reply(503), times=1, holding=f">{going[0]._moId}<")

    preview = product.delete("elm", check=True)

    assert {each.id for each in preview.entries if "power it off" in each.reason} == {vm._moId for vm in going}
    assert product.delete("elm").complete and vcenter.is_on(kept)
    assert vcenter.front.writes() == ["PowerOffVM_Task"] * 4 + ["Destroy_Task"] * 4
