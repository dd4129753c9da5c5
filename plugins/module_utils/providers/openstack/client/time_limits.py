"""Puts time limits on every request of a keystoneauth session, including those that keystoneauth sends itself."""

from __future__ import annotations

import math
from typing import Any

from ....core.errors import Slow, misconfigured
from ....core.http_status import is_transient, transient_error
from ....core.request_timer import FixedTimeout, RequestTimer
from ....core.timing import Deadline


def fixed_timeout(option: int, region: Any) -> FixedTimeout | None:
    """`option` is openstack_api_timeout, which wins over the cloud's own setting. 0 means that none is set."""
    variable = "openstack_api_timeout" if option else "api_timeout in clouds.yaml"
    try:
        seconds = float(option or region.config.get("api_timeout") or 0)
    except (TypeError, ValueError):
        seconds = math.nan
    if not seconds >= 0:
        raise misconfigured(f"{variable} is not a number of seconds", "Give a number such as 120, or leave it out.")
    return FixedTimeout(seconds, variable) if seconds else None


def limit_requests(session: Any, deadline: Deadline, fixed: FixedTimeout | None) -> None:
    """Raises our errors from underneath keystoneauth.

    Its own errors do not tell a slow service from an absent one, and its version discovery takes a timeout or a
    rate limit to mean that the service has no version document.
    """
    send = session.session.request

    def request(method: str, url: str, **options: Any) -> Any:
        timer = RequestTimer(deadline, fixed)
        try:
            reply = send(method, url, **{**options, "timeout": (timer.connect, timer.read)})
        except OSError as error:
            raise timer.explain(error) or error from None
        status = reply.status_code
        if is_transient(status) and "X-Auth-Token" not in options.get("headers", {}):
            failure = transient_error(status, f"it answered {status}", reply.headers.get("Retry-After"))
            if isinstance(failure, Slow):
                raise failure
        return reply

    session.session.request = request
