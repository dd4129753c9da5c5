"""Translates vCenter's SOAP faults into the errors of core/errors.py."""

from __future__ import annotations

from typing import Any

from ....core.errors import Blocked, CloudError, Conflict, Forbidden, Gone, Retryable
from ....core.remedy import Busy, Remedy, Stuck, Who
from .sdk import vim, vmodl

# The first matching row wins. The order matters, because some faults are subclasses of faults in a later row.
_CLASSES: tuple[tuple[tuple[type, ...], type[CloudError]], ...] = (
    ((vmodl.fault.ManagedObjectNotFound, vim.fault.NotFound), Gone),
    ((vim.fault.NotAuthenticated, vmodl.fault.HostCommunication, vmodl.fault.RequestCanceled), Retryable),
    ((vmodl.fault.SecurityError,), Forbidden),
    ((vmodl.fault.NotSupported, vim.fault.ResourceInUse), Blocked),
    ((vim.fault.TaskInProgress,), Busy),
    ((vim.fault.ConcurrentAccess, vim.fault.InvalidState, vim.fault.FileLocked), Conflict),
    ((vmodl.fault.SystemError, vim.fault.Timedout), Retryable),
)
_REMEDIES = {
    "MethodDisabled": Remedy(Who.ADMIN, "lift the lock that a tool such as a backup has put on it"),
    "QuestionPending": Remedy(Who.ADMIN, "answer the VM's question in vCenter"),
    "HostNotConnected": Remedy(Who.ADMIN, "reconnect its host"),
}


def translated(fault: Any, action: str) -> CloudError:
    error = next((error for faults, error in _CLASSES if isinstance(fault, faults)), CloudError)
    if error is Forbidden and getattr(fault, "privilegeId", None):
        return Forbidden(f"{action} needs the vCenter privilege {fault.privilegeId}")
    name = fault._wsdlName
    # A CnsFault has its cause in `reason`, and only a general sentence in `msg`.
    text = " ".join(str(getattr(fault, "reason", None) or fault.msg or "").split())
    message = f"{action} failed with {name}" + (f": {text[:300]}" if text and text != name else "")
    return Stuck(message, _REMEDIES[name]) if name in _REMEDIES else error(message)
