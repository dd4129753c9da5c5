"""The session with vCenter's SOAP services. Every call of every managed object passes through `_Stub`."""

from __future__ import annotations

import re
import threading
from contextlib import suppress
from http.client import HTTPException
from http.cookies import SimpleCookie
from typing import Any
from xml.parsers.expat import ExpatError

from ....core.discovery.provider import Context
from ....core.errors import AccessFault, CloudError, Fault, Forbidden, Retryable
from ....core.http_status import is_transient, transient_error
from ....core.request_timer import RequestTimer
from ....core.timing import Deadline
from .endpoint import LOGOUT_SECONDS, VCenterEndpoint, connection_trouble
from .faults import translated
from .sdk import StubAdapterAccessorMixin, VmomiSupport, vim
from .soap_adapter import Adapter, NotSoap

INVENTORY = "/sdk"
CNS = "/vsanHealth"
POLICIES = "/pbm/sdk"
# The oldest API versions that have the calls we use. Every later vCenter supports them.
VERSIONS = {CNS: "vsan.version.version12", POLICIES: "pbm.version.version2"}

# Any other method counts as a write, and check mode refuses it. A container view belongs to the session, so it counts
# as a read.
READS = frozenset(
    {
        "CnsQueryVolume",
        "ContinueRetrievePropertiesEx",
        "CreateContainerView",
        "DestroyView",
        "Fetch",
        "HasPrivilegeOnEntities",
        "ListTagsAttachedToVStorageObject",
        "ListVStorageObject",
        "ListVStorageObjectsAttachedToTag",
        "Logout",
        "PbmQueryMatchingHub",
        "PbmQueryProfile",
        "PbmRetrieveContent",
        "PbmRetrieveServiceContent",
        "RetrievePropertiesEx",
        "RetrieveSnapshotInfo",
        "RetrieveVStorageObject",
        "SearchDatastore_Task",
    }
)


class NoSuchService(CloudError):
    """This vCenter does not have the endpoint."""


class UnreadableReply(CloudError):
    """The reply is XML, but not what pyVmomi's types allow. Asking again gives the same reply."""


class Session:
    def __init__(self, endpoint: VCenterEndpoint, context: Context) -> None:
        self.endpoint, self.context = endpoint, context
        self.content: Any = None
        self.key = ""
        self.version = ""
        self._adapters: dict[str, Any] = {}
        self._lock = threading.Lock()

    def stub(self, path: str = INVENTORY) -> Any:
        return _Stub(self, path)

    def log_in(self) -> None:
        self.version = self.version or self._negotiate()
        login_adapter = self._adapter(INVENTORY)
        try:
            content = self._send_before_login(login_adapter, vim.ServiceInstance("ServiceInstance"), "RetrieveContent")
            if content.about.apiType != "VirtualCenter":
                raise AccessFault(
                    Fault.MISCONFIGURED, f"{self.endpoint} is an ESXi host.", "Set vcenter_hostname to its vCenter."
                )
            credentials = (self.endpoint.username, self.endpoint.password, None)
            self.key = self._send_before_login(login_adapter, content.sessionManager, "Login", *credentials).key
        finally:
            login_adapter.DropConnections()
        self.content = content
        session_id = SimpleCookie(login_adapter.cookie)["vmware_soap_session"].value
        adapters = {path: self._adapter(path) for path in (INVENTORY, *VERSIONS)}
        for adapter in adapters.values():
            adapter.cookie = login_adapter.cookie
        # The policy service looks for the session in the SOAP header.
        adapters[POLICIES].requestContext = {"vcSessionCookie": session_id}
        self._adapters = adapters

    def log_out(self) -> None:
        if self._adapters:
            manager = self.content.sessionManager
            logout, limit = manager._GetMethodInfo("Logout"), Deadline(LOGOUT_SECONDS)
            with suppress(CloudError):
                self._send(self._adapters[INVENTORY], manager, logout, (), INVENTORY, limit)
        for adapter in self._adapters.values():
            adapter.DropConnections()
        self._adapters = {}

    def renew(self, expired_key: str) -> None:
        """Logs in again. When several threads find the session expired, only the first one logs in."""
        with self._lock:
            if self.key == expired_key:
                try:
                    self.log_in()
                except AccessFault as fault:
                    raise Forbidden(f"the session ended, and so did the login: {fault.cause}") from None

    def invoke(self, path: str, target: Any, method: Any, arguments: Any) -> Any:
        if method.wsdlName in READS:
            return self.context.deadline.read(lambda: self._invoke(path, target, method, arguments))
        self.context.guard.allow(method.wsdlName)
        return self._invoke(path, target, method, arguments)

    def _invoke(self, path: str, target: Any, method: Any, arguments: Any) -> Any:
        key = self.key
        failed, result = self._send(self._adapters[path], target, method, arguments, path)
        if failed and isinstance(result, vim.fault.NotAuthenticated):
            self.renew(key)
            failed, result = self._send(self._adapters[path], target, method, arguments, path)
            if failed and isinstance(result, vim.fault.NotAuthenticated):
                raise Forbidden(f"vCenter does not accept a new session for {method.wsdlName}")
        if failed:
            raise translated(result, method.wsdlName)
        return result

    def _send(
        self, adapter: Any, target: Any, method: Any, arguments: Any, path: str, limit: Deadline | None = None
    ) -> tuple[bool, Any]:
        timer = RequestTimer(limit or self.context.deadline)
        adapter.time_with(timer)
        try:
            status, result = adapter.InvokeMethod(target, method, arguments, self.stub(path))
        except NotSoap as reply:
            raise self._error_for(reply, method.wsdlName, path) from None
        except (OSError, HTTPException) as error:
            lost = Retryable(f"{method.wsdlName} got no answer: {connection_trouble(error)}")
            raise timer.explain(error, f"vCenter's {method.wsdlName}") or lost from None
        except ExpatError:
            raise Retryable(f"the answer to {method.wsdlName} cannot be read") from None
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            # The error's text may quote the reply, which can hold secrets.
            raise UnreadableReply(
                f"vCenter's reply to {method.wsdlName} could not be read by pyvmomi ({type(error).__name__}); "
                "upgrade pyvmomi, or have an admin correct what vCenter sends"
            ) from None
        if status != 200 and not isinstance(result, Exception):
            raise Retryable(f"vCenter answered {status} to {method.wsdlName}")
        return status != 200, result

    def _error_for(self, reply: NotSoap, call: str, path: str) -> CloudError:
        message = f"vCenter answered {reply.status} to {call} at {path}"
        if reply.status in (401, 403):
            return Forbidden(message)
        # An early vCenter 6 has no CNS. Any other 404 comes from a proxy or a restarting service, and is retried.
        if reply.status == 404 and path == CNS and self.content.about.apiVersion.startswith("6."):
            return NoSuchService(message)
        return (
            transient_error(reply.status, message, reply.retry_after)
            if is_transient(reply.status)
            else Retryable(message)
        )

    def _send_before_login(self, login_adapter: Any, target: Any, name: str, *arguments: Any) -> Any:
        failed, result = self._send(login_adapter, target, target._GetMethodInfo(name), arguments, INVENTORY)
        if not failed:
            return result
        who = f"{self.endpoint.username} at vCenter {self.endpoint}"
        if isinstance(result, vim.fault.PasswordExpired):
            raise AccessFault(Fault.EXPIRED_OR_REVOKED, f"The password of {who} has expired.", "Set a new one.")
        if isinstance(result, vim.fault.InvalidLogin):
            raise AccessFault(
                Fault.WRONG_SECRET,
                f"The user name or password is wrong for {who}.",
                "Check vcenter_username and vcenter_password (VMWARE_USER and VMWARE_PASSWORD).",
            )
        if isinstance(result, vim.fault.NoPermission):
            raise AccessFault(Fault.MISSING_RIGHT, f"The user {who} has no permission there.", "Give it a role.")
        raise translated(result, name)

    def _negotiate(self) -> str:
        """Picks the API version. We do this ourselves because pyvmomi's negotiation has no timeout."""
        answer = self.endpoint.request("GET", "/sdk/vimServiceVersions.xml", self.context.deadline)
        offered = re.findall(r"<version>([\w.]+)</version>", answer.body.decode(errors="replace"))
        known: list[str | None] = [
            VmomiSupport.versionMap.get(f"vim25/{version}") for version in offered if answer.status == 200
        ]
        if not any(known):
            raise AccessFault(
                Fault.MISCONFIGURED,
                f"{self.endpoint} does not answer as a vCenter that pyvmomi knows.",
                "Check vcenter_hostname and vcenter_port.",
            )
        return next(filter(None, known))

    def _adapter(self, path: str) -> Any:
        return Adapter(
            host=self.endpoint.host,
            port=self.endpoint.port,
            path=path,
            version=VERSIONS.get(path, self.version),
            sslContext=self.endpoint.tls,
            httpProxyHost=self.endpoint.proxy_host or None,
            httpProxyPort=self.endpoint.proxy_port,
            poolSize=self.context.request.concurrency,
        )


class _Stub(StubAdapterAccessorMixin):
    def __init__(self, session: Session, path: str) -> None:
        self.session, self.path = session, path
        # pyvmomi reduces a reply's types to those of this version. A CNS task is read from /sdk but holds vSAN's
        # types, so no one version fits. With None, each type is read as it was sent.
        self.version = None

    def InvokeMethod(self, target: Any, method: Any, arguments: Any) -> Any:
        return self.session.invoke(self.path, target, method, arguments)
