"""Puts a VM into a state that the simulator lacks. The front plays it, as vSphere's API reference describes it."""

from __future__ import annotations

import re
from typing import Any

from pyVmomi import vim

from tests.lab.vsphere.front import Call, fault
from tests.lab.vsphere.vcenter import VCenter

WRITES = "PowerOffVM_Task|ReconfigVM_Task|Destroy_Task"
QUESTION = "There is no more space for virtual disk"


def _set_property(reply: str, object_id: str, path: str, value: str | None) -> str:
    """`path` is a pattern if `value` is None, which removes the properties."""

    def edited(found: re.Match[str]) -> str:
        text = re.sub(rf"<propSet><name>{path}</name>.*?</propSet>", "", found[0], flags=re.DOTALL)
        added = "" if value is None else f"<propSet><name>{path}</name>{value}</propSet>"
        return text.removesuffix("</objects>") + added + "</objects>"

    return re.sub(rf"<objects><obj [^>]*>{object_id}</obj>.*?</objects>", edited, reply, flags=re.DOTALL)


def _val(kind: str, content: str) -> str:
    return f'<val xsi:type="{kind}">{content}</val>'


def show(vcenter: VCenter, object_id: str, path: str, kind: str, content: str) -> None:
    """Makes the front send this value whenever the property is asked for."""

    def edit(call: Call, reply: str) -> str:
        return _set_property(reply, object_id, path, _val(kind, content)) if f">{path}<" in call.body else reply

    vcenter.front.edits.append(edit)


def set_connection_state(vcenter: VCenter, vm: Any, state: str) -> None:
    if state == "connected":
        return
    show(vcenter, vm._moId, "runtime.connectionState", "VirtualMachineConnectionState", state)
    if state in ("inaccessible", "invalid"):
        vcenter.front.edits.append(lambda _, reply: _set_property(reply, vm._moId, r"config\.[\w.]+", None))
    refusal = fault("HostNotConnected" if state == "disconnected" else "InvalidState")
    vcenter.front.on(WRITES, refusal, holding=f">{vm._moId}<")


def ask_question(vcenter: VCenter, vm: Any) -> None:
    choice = "<choice><choiceInfo><label>Retry</label><summary>Retry</summary><key>0</key></choiceInfo></choice>"
    content = f"<id>1</id><text>{QUESTION}</text>{choice}"
    show(vcenter, vm._moId, "runtime.question", "VirtualMachineQuestionInfo", content)
    vcenter.front.on(WRITES, fault("QuestionPending", f"<text>{QUESTION}</text>"), holding=f">{vm._moId}<")


class RunningTask:
    """Someone else's task on a VM. It ends, by calling `then`, when its state has been read `reads` times."""

    def __init__(self, vcenter: VCenter, vm: Any, reads: int = 2, then: Any = lambda: None) -> None:
        self.reads_left, self.then, self.overtaken = reads, then, False
        self.task = vm.ReconfigVM_Task(vim.vm.ConfigSpec())._moId
        listed = f'<ManagedObjectReference type="Task">{self.task}</ManagedObjectReference>'
        show(vcenter, vm._moId, "recentTask", "ArrayOfManagedObjectReference", listed)
        vcenter.front.edits.append(self._edit)
        vcenter.front.on(WRITES, self._written, holding=f">{vm._moId}<")

    def _written(self) -> None:
        self.overtaken |= self.reads_left > 0

    def _edit(self, call: Call, reply: str) -> str:
        if not self.reads_left or f">{self.task}<" not in call.body:
            return reply
        self.reads_left -= 1
        if not self.reads_left:
            self.then()
        return _set_property(reply, self.task, "info.state", _val("TaskInfoState", "running"))
