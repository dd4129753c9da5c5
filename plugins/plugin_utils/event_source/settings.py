"""The event source's arguments."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from ...module_utils.core.discovery.provider import Context
from ...module_utils.core.errors import Refusal, misconfigured
from ...module_utils.core.guard import WriteGuard
from ...module_utils.core.request import Request
from ...module_utils.core.text import clean, some
from ...module_utils.core.timing import Deadline
from ...module_utils.operations.events.leases import DEFAULT_NAMESPACE
from ...module_utils.providers.kubernetes.client.api_server import ApiServer, checked_namespace, management_settings
from ...module_utils.providers.kubernetes.client.watch import WatchingClient

_CONNECTION = tuple(
    f"management_{name}" for name in ("kubeconfig", "context", "host", "api_key", "ca_cert", "validate_certs")
)
_REQUEST_SECONDS = 30


@dataclass(frozen=True)
class SourceSettings:
    server: ApiServer = field(repr=False)
    lease_namespace: str = DEFAULT_NAMESPACE
    hook_certfile: str = ""
    hook_keyfile: str = ""
    hook_host: str = "127.0.0.1"
    hook_port: int = 9443
    max_runs: int = 5
    save_interval: int = 600
    retry_interval: int = 15
    start_timeout: int = 120

    @classmethod
    def parse(cls, arguments: Mapping[str, Any]) -> SourceSettings:
        """A blank argument is left at its default, so that a rulebook can pass on variables that are not set."""
        given = {name: text for name, value in arguments.items() if (text := clean(value))}
        defaults = {each.name: each.default for each in fields(cls) if each.name != "server"}
        if unknown := sorted(arguments.keys() - {*defaults, *_CONNECTION}):
            known = some([*defaults, *_CONNECTION], 20)
            raise Refusal(f"The event source has no argument {some(unknown)}.", f"It takes {known}.")
        server = management_settings(given)
        if not server:
            raise misconfigured("No management cluster is named", "Set K8S_AUTH_KUBECONFIG. KUBECONFIG is not read.")
        values: dict[str, Any] = {
            name: _number(name, text) if isinstance(defaults[name], int) else text
            for name, text in given.items()
            if name in defaults
        }
        settings = cls(server, **values)
        checked_namespace(settings.lease_namespace, "lease_namespace")
        if bool(settings.hook_certfile) != bool(settings.hook_keyfile):
            raise Refusal("The hook needs both hook_certfile and hook_keyfile.", "Set both, or neither.")
        for name in ("hook_certfile", "hook_keyfile"):
            if name in given and not os.path.isfile(given[name]):
                raise Refusal(f"{name} is not the path of a file.", "Give the path of a PEM file.")
        return settings

    def connect(self) -> WatchingClient:
        """Each call reads the API groups again, so a CRD that was upgraded meanwhile is found."""
        client = WatchingClient(self.server, Context(Request(), _Endless(_REQUEST_SECONDS), WriteGuard(False)))
        client.connect(retry=False)
        return client


class _Endless(Deadline):
    """Limits each request, but not the life of the client."""

    @property
    def remaining(self) -> float:
        return self.seconds


def _number(name: str, text: str) -> int:
    most = 65535 if name == "hook_port" else 10**7
    if not (text.isascii() and text.isdecimal() and 1 <= int(text[:9]) <= most):
        raise Refusal(f"{name} is '{text[:40]}'.", f"Give a whole number from 1 to {most}.")
    return int(text)
