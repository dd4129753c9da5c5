"""A client for one vCenter. It holds the SOAP session and the tagging service's REST session."""

from __future__ import annotations

from typing import Any

from ....core.discovery.provider import Context
from ....core.errors import AccessFault, CloudError, Fault, Forbidden, Retryable, Slow
from ....core.text import printable, some
from ....core.timing import retrying
from .collector import Collector, name_of
from .sdk import vim
from .settings import VSphereSettings
from .soap import Session, UnreadableReply
from .tagging import Tagging


class VCenterClient:
    def __init__(self, context: Context) -> None:
        self.context = context
        settings = context.request.settings.of(VSphereSettings)
        self.endpoint = settings.endpoint
        self.session = Session(self.endpoint, context)
        self.collector = Collector(self.session)
        self.tagging = Tagging(self.endpoint, context)
        self.datacenter_name = settings.datacenter
        self.folder_path = settings.folder
        # The datacenters in scope, by id: the one in vcenter_datacenter, or else all.
        self.datacenters: dict[str, dict[str, Any]] = {}

    def connect(self) -> None:
        deadline = self.context.deadline
        try:
            retrying(self.session.log_in, deadline)
            retrying(self.tagging.log_in, deadline)
            self.datacenters = retrying(self._datacenters, deadline)
        except Forbidden as error:
            fix = "Give the user at least the read-only role on vCenter; without tags, retain marks cannot be seen."
            raise AccessFault(Fault.MISSING_RIGHT, f"At vCenter {self.endpoint}, {error}.", fix) from None
        except UnreadableReply as error:
            raise AccessFault(Fault.MISCONFIGURED, f"At vCenter {self.endpoint}, {error}.") from None
        except Slow as error:
            raise AccessFault(
                Fault.UNREACHABLE,
                f"The login to vCenter {self.endpoint} did not finish: {error}.",
                "Run again when vCenter answers.",
            ) from None
        except CloudError as error:
            fault = Fault.UNREACHABLE if isinstance(error, Retryable) else Fault.MISCONFIGURED
            cause = f"vCenter {self.endpoint} is unreachable ({error})."
            raise AccessFault(fault, cause, "Check vcenter_hostname, vcenter_port and the network.") from None

    def close(self) -> None:
        self.tagging.log_out()
        self.session.log_out()

    def object(self, kind: type, object_id: str) -> Any:
        return kind(object_id, self.session.stub())

    def in_scope(self, kind: type, path: str = "name") -> dict[str, dict[str, Any]] | None:
        """Returns the objects of one type in vcenter_datacenter, or None when the whole vCenter is in scope."""
        if not self.datacenter_name:
            return None
        return self.collector.everything(kind, [path], under=vim.Datacenter(next(iter(self.datacenters))))

    def _datacenters(self) -> dict[str, dict[str, Any]]:
        found = self.collector.everything(vim.Datacenter, ["name", "vmFolder"])
        if not self.datacenter_name:
            return found
        named = {key: record for key, record in found.items() if self.datacenter_name in (key, name_of(record))}
        if len(named) != 1:
            choices = some(sorted(f"{name_of(record)} ({key})" for key, record in found.items()), 10) or "none"
            amount = "more than one" if named else "no"
            raise AccessFault(
                Fault.UNKNOWN_PROJECT,
                printable(f"vCenter {self.endpoint} has {amount} datacenter named '{self.datacenter_name}'."),
                printable(f"Set vcenter_datacenter to a name or an id. This user sees: {choices}."),
            )
        return named
