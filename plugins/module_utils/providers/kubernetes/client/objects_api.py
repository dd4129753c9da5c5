"""Reads and writes objects of any type on one API server, in the API version that the server prefers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import quote

from ....core.discovery.provider import Context
from ....core.errors import AccessFault, CloudError, Fault, Forbidden, Gone, Retryable
from ....core.limits import within_limit
from ....core.timing import retrying
from ....domain.capi.fields import Object, dig, each
from .api_server import ApiServer
from .transport import Transport, Unauthorized, UntrustedApiServer

PAGE_SIZE = 500
_METADATA_ONLY = "application/json;as=PartialObjectMetadata{};g=meta.k8s.io;v=v1,application/json"


class Type(NamedTuple):
    group: str
    plural: str
    kind: str

    def __str__(self) -> str:
        return f"{self.plural}.{self.group}".rstrip(".")


class KubernetesClient:
    def __init__(self, settings: ApiServer, context: Context, namespaces: Sequence[str] = ()) -> None:
        """When the login is not allowed to list a type in all namespaces, the client lists it in `namespaces`."""
        self.settings, self.context, self.namespaces = settings, context, tuple(dict.fromkeys(namespaces))
        self.transport = Transport(settings, context)
        # The types that the login could list only in `namespaces`.
        self.narrowed: set[Type] = set()
        self._versions: dict[str, list[str]] = {}
        self._served: dict[str, dict[Type, str]] = {}

    def connect(self, retry: bool = True) -> None:
        role, url = self.settings.role, self.settings.url

        def greet() -> Object:
            return self.transport.send("GET", "/apis")

        self.transport.log_in()
        try:
            reply = retrying(greet, self.context.deadline) if retry else greet()
            if reply.get("kind") != "APIGroupList":
                raise CloudError("it does not list its API groups")
        except (Unauthorized, Forbidden) as error:
            if isinstance(error, Forbidden) and self.settings.impersonation:
                cause = f"The {role} cluster at {url} does not let this login act as the user in `as`: {error}."
                fix = "Grant the login the verb impersonate, or remove `as` from the kubeconfig."
                raise AccessFault(Fault.MISSING_RIGHT, cause, fix) from None
            cause = f"The {role} cluster at {url} rejects the credentials: they are wrong, missing or have expired."
            raise AccessFault(Fault.WRONG_SECRET, cause, "Give a valid token or kubeconfig.") from None
        except UntrustedApiServer:
            fix = "Set management_ca_cert." if role == "management" else "Put the CA that signed it in the kubeconfig."
            cause = f"The certificate of the {role} cluster at {url} is not trusted."
            raise AccessFault(Fault.UNTRUSTED_CERTIFICATE, cause, fix) from None
        except Retryable as error:
            cause = f"The {role} cluster cannot be reached: {error}."
            raise AccessFault(Fault.UNREACHABLE, cause, "Check the address and the network.") from error
        except CloudError as error:
            cause = f"{url} is not a Kubernetes API server: {error}."
            raise AccessFault(Fault.MISCONFIGURED, cause, f"Check the {role} cluster's address.") from None
        # A group lists its versions in order of preference.
        self._versions = {group["name"]: each(group, "versions", "groupVersion") for group in reply["groups"]}

    def served(self, group: str) -> dict[Type, str]:
        """Returns each type of an API group with the version to use, since the preferred version may not serve all."""
        if group not in self._served:
            found: dict[Type, str] = {}
            for version in self._versions.get(group, ()):
                for resource in self.transport.send("GET", f"/apis/{version}").get("resources") or ():
                    if "/" not in resource["name"]:
                        found.setdefault(Type(group, resource["name"], resource["kind"]), version)
            self._served[group] = found
        return self._served[group]

    def api_version(self, type: Type) -> str | None:
        """Returns the type's API version, or None when its CRD is not installed."""
        return self.served(type.group).get(type) if type.group else "v1"

    def _path(self, type: Type, namespace: str, name: str = "") -> str:
        parts = [*(("namespaces", namespace) if namespace else ()), type.plural, *([name] if name else ())]
        root = f"/apis/{self.api_version(type)}" if type.group else "/api/v1"
        return "/".join([root, *(quote(part, safe="") for part in parts)])

    def everywhere(self, type: Type, metadata_only: bool = False) -> list[Object]:
        if type not in self.narrowed:
            try:
                return list(self.listing(type, metadata_only=metadata_only))
            except Forbidden:
                if not self.namespaces:
                    raise
                self.narrowed.add(type)
        return [item for name in self.namespaces for item in self.listing(type, name, metadata_only=metadata_only)]

    def listing(
        self, type: Type, namespace: str = "", labels: str = "", metadata_only: bool = False
    ) -> Iterator[Object]:
        return within_limit(self._pages(type, namespace, labels, metadata_only), f"The listing of {type}")

    def _pages(self, type: Type, namespace: str, labels: str, metadata_only: bool) -> Iterator[Object]:
        version = self.api_version(type)
        query = {"limit": PAGE_SIZE, **({"labelSelector": labels} if labels else {})}
        accept = _METADATA_ONLY.format("List") if metadata_only else "application/json"
        while version:
            page = self.transport.send("GET", self._path(type, namespace), query=query, accept=accept)
            if "items" not in page:
                raise Retryable(f"the listing of {type} holds no items")
            yield from ({**item, "apiVersion": version, "kind": type.kind} for item in page["items"] or ())
            if not dig(page, "metadata.continue"):
                return
            self.context.deadline.require_time_for(str(type))
            query["continue"] = page["metadata"]["continue"]

    def get(self, type: Type, namespace: str, name: str, metadata_only: bool = False) -> Object | None:
        accept = _METADATA_ONLY.format("") if metadata_only else "application/json"
        if not (version := self.api_version(type)):
            return None
        try:
            found = self.transport.send("GET", self._path(type, namespace, name), accept=accept)
        except Gone:
            return None
        return {**found, "apiVersion": version, "kind": type.kind}

    def create(self, type: Type, body: Object) -> Object:
        path = self._path(type, dig(body, "metadata.namespace") or "")
        return self.transport.send("POST", path, {**body, "apiVersion": self.api_version(type), "kind": type.kind})

    def patch(self, type: Type, namespace: str, name: str, change: Object) -> Object:
        """A `uid` or `resourceVersion` in the change's metadata is a precondition."""
        return self.transport.send("PATCH", self._path(type, namespace, name), change)

    def delete(self, type: Type, namespace: str, name: str, expected: Object, propagation: str = "Background") -> None:
        options = {"preconditions": expected, "propagationPolicy": propagation}
        self.transport.send("DELETE", self._path(type, namespace, name), options)
