"""Turns OpenStack's error replies into the engine's error classes (docs/safety.md, rule 11)."""

from __future__ import annotations

import html
import re
from typing import Any

from ....core.errors import Blocked, CloudError, Conflict, Forbidden, RateLimited, Retryable
from ....core.http_status import error_for_status
from ....core.timing import retry_after

_LONGEST_MESSAGE = 300
# These conflicts do not end by themselves, so a retry would not help.
_FINAL = re.compile(r"\bis locked\b|Insufficient rights for removing default|Quota exceeded|No more IP addresses")
# For a busy resource, Cinder and Manila answer 400 where other services answer 409.
_BUSY = re.compile(r"Invalid (volume|snapshot|backup|share)\b.*(status|state|attached|dependent)", re.I | re.S)
# Magnum cannot show a cluster while its node groups are being written or removed.
_HALF_WRITTEN = "attribute master_count. Value: '0'"
_NO_TEMPLATE = re.compile(r"ClusterTemplate ([0-9a-f-]{36}) could not be found")


class HiddenTemplate(CloudError):
    """Magnum's 404 for a cluster that exists, but whose template this login may no longer read."""

    def __init__(self, template_id: str) -> None:
        self.template_id = template_id
        super().__init__(
            f"Template {template_id} has been hidden, so Magnum does not let a member read or change its clusters, or "
            f"list this project's. An admin can run `openstack coe cluster template update {template_id} replace "
            "hidden=false`, or delete such a cluster with openstack_project"
        )


class UntrustedServiceCertificate(CloudError):
    """The TLS certificate of a service's endpoint failed verification."""


def error_for(reply: Any, service: str, method: str, path: str) -> CloudError:
    """The error also carries the reply's `status` and `detail` as attributes."""
    status, detail = reply.status_code, _detail(reply)
    text = f"{service} {method} {path} answered {status}" + (f": {detail}" if detail else "")
    pause = retry_after(reply.headers.get("Retry-After"))
    error: CloudError
    if status == 404 and _is_from_a_proxy(reply):
        error = Retryable(text)
    elif (status, service, method) == (404, "magnum", "GET") and (hidden := _hidden_template(path, detail)):
        error = HiddenTemplate(hidden)
    elif status == 401 and service == "swift":
        # Ceph answers 401 to a valid token whose roles it does not accept. The client has already tried a new token.
        error = Forbidden(text)
    elif status == 409 and _FINAL.search(detail):
        error = Blocked(text)
    elif status == 400 and _BUSY.search(detail):
        error = Conflict(text, pause)
    elif status == 413 and pause:
        error = RateLimited(text, pause)
    elif status == 400 and method == "GET" and _HALF_WRITTEN in detail:
        error = Retryable(text)
    else:
        error = error_for_status(status, text, reply.headers.get("Retry-After"))
    vars(error).update(status=status, detail=detail)
    return error


def _hidden_template(path: str, detail: str) -> str:
    match = _NO_TEMPLATE.match(detail)
    return match[1] if match and path.startswith("/clusters/") else ""


def _is_from_a_proxy(reply: Any) -> bool:
    """A proxy's 404 does not mean that the resource is gone.

    A proxy answers in HTML. So does Swift, but Swift adds a request id header.
    """
    named = any(header in reply.headers for header in ("X-Openstack-Request-Id", "X-Trans-Id"))
    return "text/html" in reply.headers.get("Content-Type", "") and not named


def status_of(error: Exception) -> int:
    return getattr(error, "status", 0)


def _detail(reply: Any) -> str:
    try:
        text = _message_in(reply.json())
    except ValueError:
        text = html.unescape(re.sub(r"<[^<>]*>", " ", reply.text[:4000]))
    return " ".join(text.split())[:_LONGEST_MESSAGE]


def _message_in(body: Any) -> str:
    """Finds the message in an error body. Each service nests it under different keys."""
    if isinstance(body, list):
        return _message_in(body[0]) if body else ""
    if not isinstance(body, dict):
        return body if isinstance(body, str) else ""
    for key in ("message", "faultstring", "detail", "description"):
        if (message := body.get(key)) and isinstance(message, str):
            return message
    return next((found for inner in body.values() if (found := _message_in(inner))), "")
