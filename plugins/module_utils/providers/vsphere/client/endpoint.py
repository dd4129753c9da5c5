"""Where vCenter is and how to reach it, from the options or from the variables that AWX sets."""

from __future__ import annotations

import os
import re
import ssl
from collections.abc import Mapping
from dataclasses import dataclass, field
from http.client import HTTPException, HTTPSConnection
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from ....core.errors import AccessFault, Fault, Refusal, Retryable, misconfigured
from ....core.files import read_bytes
from ....core.http_status import is_transient, transient_error
from ....core.request_timer import RequestTimer
from ....core.text import boolean, clean
from ....core.timing import Deadline

ENVIRONMENT = {
    "vcenter_hostname": "VMWARE_HOST",
    "vcenter_port": "VMWARE_PORT",
    "vcenter_username": "VMWARE_USER",
    "vcenter_password": "VMWARE_PASSWORD",
    "vcenter_validate_certs": "VMWARE_VALIDATE_CERTS",
    "vcenter_proxy_host": "VMWARE_PROXY_HOST",
    "vcenter_proxy_port": "VMWARE_PROXY_PORT",
}
PEM = re.compile(r"-----BEGIN CERTIFICATE-----([A-Za-z0-9+/=\s]+)-----END CERTIFICATE-----")
# Ansible also accepts these one-letter spellings of a boolean.
_SHORT_BOOLEANS = {"y": True, "t": True, "n": False, "f": False}
# A logout has its own time limit, because it may be sent after teardown_timeout has passed.
LOGOUT_SECONDS = 3.0


class Answer(NamedTuple):
    status: int
    body: bytes
    date: str | None


@dataclass(frozen=True)
class VCenterEndpoint:
    host: str
    port: int
    username: str
    password: str = field(repr=False)
    # Always passed to pyvmomi, which otherwise trusts any certificate on a loopback address.
    tls: ssl.SSLContext
    proxy_host: str = ""
    proxy_port: int = 80

    @classmethod
    def parse(cls, options: Mapping[str, Any]) -> VCenterEndpoint:
        given = {
            name: options[name] if clean(options.get(name)) else os.environ.get(variable, "")
            for name, variable in ENVIRONMENT.items()
        }
        needed = ("vcenter_hostname", "vcenter_username", "vcenter_password")
        if missing := [f"{name} (or {ENVIRONMENT[name]})" for name in needed if not clean(given[name])]:
            raise misconfigured("The vCenter connection is incomplete.", f"Set {', '.join(missing)}.")
        host, port = _address(given, "vcenter_hostname", "vcenter_port", 443)
        proxied = clean(given["vcenter_proxy_host"])
        proxy = _address(given, "vcenter_proxy_host", "vcenter_proxy_port", 80) if proxied else ("", 80)
        tls = _tls(clean(given["vcenter_validate_certs"]), clean(options.get("vcenter_ca_cert")))
        # Strip only a trailing line break, as left by a password file. Spaces can be part of a password.
        password = str(given["vcenter_password"]).rstrip("\r\n")
        return cls(host, port, clean(given["vcenter_username"]), password, tls, *proxy)

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def verified(self) -> bool:
        return self.tls.verify_mode != ssl.CERT_NONE

    def request(
        self,
        verb: str,
        path: str,
        deadline: Deadline,
        body: bytes | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Answer:
        """Sends one HTTPS request. It follows no redirect, so that credentials go to this host alone."""
        hop = (self.proxy_host, self.proxy_port) if self.proxy_host else (self.host, self.port)
        timer = RequestTimer(deadline)
        connection = HTTPSConnection(*hop, timeout=timer.connect, context=self.tls)
        if self.proxy_host:
            connection.set_tunnel(self.host, self.port)
        try:
            connection.connect()
            connection.sock.settimeout(timer.read)
            connection.request(verb, path, body, dict(headers or {}))
            response = connection.getresponse()
            answer = Answer(response.status, response.read(), response.getheader("Date"))
        except ssl.SSLCertVerificationError as error:
            raise AccessFault(
                Fault.UNTRUSTED_CERTIFICATE,
                f"The certificate of vCenter {self} is not trusted: {error.verify_message.rstrip('.')}.",
                "Set vcenter_ca_cert to its authority's certificate, and use the host name that it was issued for.",
            ) from None
        except (OSError, HTTPException) as error:
            lost = Retryable(f"no answer from vCenter {self}: {connection_trouble(error)}")
            raise timer.explain(error, f"vCenter {self}") or lost from None
        finally:
            connection.close()
        if is_transient(answer.status):
            message = f"vCenter answered {answer.status} to {verb} {path}"
            raise transient_error(answer.status, message, response.getheader("Retry-After"))
        return answer


def connection_trouble(error: Exception) -> str:
    return "timed out" if isinstance(error, TimeoutError) else getattr(error, "strerror", "") or type(error).__name__


def _address(given: Mapping[str, Any], host_option: str, port_option: str, default_port: int) -> tuple[str, int]:
    """Returns the host and port from a host name, an IP address or a pasted URL such as https://vcenter/ui."""
    text, port = clean(given[host_option]), clean(given[port_option])
    if port and not (port.isascii() and port.isdigit() and 0 < int(port) < 65536):
        raise misconfigured(f"{port_option} is '{port}'.", "Give a port from 1 to 65535.")
    if re.fullmatch(r"[0-9a-fA-F]*(:[0-9a-fA-F]*){2,}", text):
        text = f"[{text}]"
    try:
        url = urlsplit(text if "://" in text else f"//{text}")
        if url.hostname and "@" not in url.netloc and re.fullmatch(r"[\w.:-]+", url.hostname):
            return url.hostname.encode("idna").decode(), int(port or url.port or default_port)
    except ValueError:
        pass
    # The value is not quoted: it may be a URL that holds a password.
    raise misconfigured(f"{host_option} is not a host name.", "Give a name or an address, without a user or password.")


def _tls(validate: str, ca_cert: str) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    verifies = _SHORT_BOOLEANS.get(validate.lower(), boolean(validate or "true"))
    if verifies is None:
        raise misconfigured(f"VMWARE_VALIDATE_CERTS is '{validate}'.", "Set it to true or false.")
    if not verifies:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    elif ca_cert:
        _trust(context, ca_cert)
    else:
        context.load_default_certs()
    return context


def _trust(context: ssl.SSLContext, ca_cert: str) -> None:
    fix = "Give the path of a PEM certificate saved as UTF-8, of a DER one, or the PEM text itself."
    try:
        content = ca_cert.encode() if "-----BEGIN" in ca_cert else read_bytes(ca_cert, "vcenter_ca_cert")
    except Refusal as refusal:
        raise misconfigured(refusal.cause, fix) from None
    bodies = PEM.findall(content.decode("latin-1"))
    wrapped = (f"-----BEGIN CERTIFICATE-----\n{''.join(body.split())}\n-----END CERTIFICATE-----" for body in bodies)
    try:
        context.load_verify_locations(cadata=b"".join(map(ssl.PEM_cert_to_DER_cert, wrapped)) or content)
    except (ValueError, ssl.SSLError):
        raise misconfigured("vcenter_ca_cert holds no certificate that can be read.", fix) from None
