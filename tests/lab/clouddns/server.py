"""The stand-in's HTTP side, on a free loopback port."""

from __future__ import annotations

import json
import secrets
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from . import discovery
from .accounts import Account, Accounts, InvalidGrant
from .errors import ApiError
from .project import Call, DropConnection, Project


class CloudDns(ThreadingHTTPServer):
    """`violations` collects each request and reply that the discovery document does not allow."""

    request_queue_size = 64

    def __init__(self, validate: bool = True) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.validate = validate
        self.accounts = Accounts()
        self.projects: dict[str, Project] = {}
        self.violations: list[str] = []
        self.requests = 0

    def __enter__(self) -> CloudDns:
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def add_project(self) -> tuple[Project, Account]:
        project = Project(f"project-{secrets.token_hex(4)}")
        account = Account(project.name, f"{self.url}/token")
        self.projects[project.name] = project
        self.accounts.by_email[account.email] = account
        return project, account

    def answer(self, verb: str, target: str, authorization: str, content: bytes) -> Any:
        url = urlsplit(target)
        routed = discovery.route(verb, url.path)
        if routed is None:
            self.violations.append(f"no method is {verb} {url.path}")
            raise ApiError(404, "notFound", "Not Found")
        method, path = routed
        body = json.loads(content, object_hook=_numeric_ttl) if content else None
        call = Call(method, path, dict(parse_qsl(url.query)), body)
        if self.validate:
            faults = discovery.query_faults(method, call.query) + discovery.body_faults(method, "request", call.body)
            self.violations += faults
            if faults:
                raise ApiError(400, "invalid", faults[0])
        account = self.accounts.authenticate(authorization, discovery.METHODS[method]["scopes"])
        if (path.get("project") or path["resource"].split("/")[1]) != account.project:
            raise ApiError(403, "forbidden", "Forbidden")
        try:
            reply = self.projects[account.project].handle(call)
        except ApiError as error:
            call.status = error.status
            raise
        call.status = 200
        if self.validate:
            self.violations += discovery.body_faults(method, "response", reply)
        return reply


def _numeric_ttl(fields: dict[str, Any]) -> dict[str, Any]:
    """Google's API accepts a number as a string, which is how its client library sends the TTL."""
    return {**fields, "ttl": int(fields["ttl"])} if str(fields.get("ttl")).isdigit() else fields


class _Handler(BaseHTTPRequestHandler):
    server: CloudDns
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _serve(self) -> None:
        self.server.requests += 1
        content = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        try:
            if self.path == "/token":
                reply = self.server.accounts.exchange(dict(parse_qsl(content.decode())))
            else:
                reply = self.server.answer(self.command, self.path, self.headers.get("Authorization", ""), content)
        except InvalidGrant as error:
            self._send(400, {"error": "invalid_grant", "error_description": str(error)}, {})
        except ApiError as error:
            self._send(error.status, error.body(), error.headers)
        except DropConnection:
            self.close_connection = True
        else:
            self._send(204 if reply is None else 200, reply, {})

    do_GET = do_POST = do_DELETE = do_PATCH = do_PUT = _serve

    def _send(self, status: int, body: Any, headers: dict[str, str]) -> None:
        content = b"" if body is None else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(content), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_: object) -> None:
        """Tests read `Project.calls` instead."""
