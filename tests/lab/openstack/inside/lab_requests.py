"""Logs each request to logs/requests/<project id>: time, service, method, path, status, milliseconds, caller."""

import json
import time

from lab_common import LAB
from requests import sessions


def sign_own_requests(service):
    """Marks this service's calls to others, so that the log can tell them from a client's."""
    plain = sessions.default_headers

    def marked():
        headers = plain()
        headers["X-Lab-Caller"] = service
        return headers

    sessions.default_headers = marked


def logged(app, service):
    def wrapper(environ, start_response):
        began = time.time()
        method, uri = environ["REQUEST_METHOD"], environ["REQUEST_URI"]
        caller = environ.get("HTTP_X_LAB_CALLER", "client")

        def write(status, token):
            project = (token or {}).get("token", {}).get("project", {}).get("id", "none")
            with (LAB / "logs/requests" / project).open("a") as log:
                log.write(
                    f"{began:.3f} {service} {method} {uri} {status[:3]} {(time.time() - began) * 1000:.0f} {caller}\n"
                )

        logins = []

        def start(status, *rest):
            if (method, uri.partition("?")[0], status[:3]) == ("POST", "/v3/auth/tokens", "201"):
                logins.append(status)  # only the reply says which project this was
            else:
                write(status, environ.get("keystone.token_info"))
            return start_response(status, *rest)

        body = app(environ, start)
        if logins:
            body = [b"".join(body)]
            write(logins[0], json.loads(body[0]))
        return body

    return wrapper
