"""What the product talks to: TLS, a log of calls, injected faults, and the parts of vCenter that the simulator lacks.

Those parts are fakes: paging, denied privileges, the password check of the tagging login, the `/api` dialect, later
API versions, and the removal of a destroyed VM from its groups. states.py adds the states of a broken VM, and
storage.py the calls on first-class disks.
"""

from __future__ import annotations

import base64
import http.client
import json
import re
import ssl
import threading
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.lab.vsphere.simulator import PASSWORD, USER

ENVELOPE = (
    '<?xml version="1.0" encoding="UTF-8"?><soapenv:Envelope xmlns:soapenv="http://schemas.xmlsoap.org/soap/envelope/" '
    'xmlns:xsd="http://www.w3.org/2001/XMLSchema" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">'
    "<soapenv:Body>{}</soapenv:Body></soapenv:Envelope>"
)
READS = re.compile(
    r"^(GET |Retrieve|ContinueRetrieve|Fetch|Log(in|out)|Has|List|Find|CnsQuery|PbmQuery|PbmRetrieve|Search)"
    r"|/session$|action=list-|View$"
)


@dataclass
class Call:
    name: str  # a SOAP method, or "VERB /path"
    body: str


@dataclass
class Reply:
    status: int
    body: str = ""
    headers: dict[str, str] = field(default_factory=dict)


LOST = Reply(0)  # Carries out the request, then closes the connection without a reply.


def fault(kind: str, fields: str = "") -> Reply:
    detail = f'<detail><{kind}Fault xmlns="urn:vim25" xsi:type="{kind}">{fields}</{kind}Fault></detail>'
    text = f"<soapenv:Fault><faultcode>ServerFaultCode</faultcode><faultstring>{kind}</faultstring>{detail}"
    return Reply(500, ENVELOPE.format(text + "</soapenv:Fault>"))


def no_permission(privilege: str, kind: str = "NoPermission") -> Reply:
    return fault(kind, f'<object type="Folder">group-d1</object><privilegeId>{privilege}</privilegeId>')


class Front(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, simulator_port: int, tls: ssl.SSLContext) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.simulator_port = simulator_port
        self.calls: list[Call] = []
        self.denied: set[str] = set()  # privileges that the user is said to lack
        self.page_size = 1000
        self.dialect = "/rest"  # the only tagging API that answers
        self.api_version = "6.5"  # The version that the simulator reports.
        self.omitted: list[str] = []  # patterns that are cut out of SOAP replies
        self.edits: list[Callable[[Call, str], str]] = []  # each takes a call and its SOAP reply, and gives a new reply
        # By SOAP method: a function that answers in the simulator's place, or returns None to pass the call on.
        self.stand_ins: dict[str, Callable[[Call], Reply | None]] = {}
        self._destroyed: set[str] = set()
        self.date = ""  # the Date header, if not this machine's
        self.open_sessions = 0
        self._rules: list[list] = []
        self._pages: dict[str, list[str]] = {}
        self._lock = threading.Lock()

    def on(self, pattern: str, action: Reply | Callable[[], object], *, times: int = -1, holding: str = "") -> None:
        """Answer calls whose name matches with a reply, or run a function just before they are served."""
        self._rules.append([re.compile(pattern), action, times, holding])

    def heal(self) -> None:
        self._rules.clear()

    def names(self) -> list[str]:
        return [call.name for call in self.calls]

    def writes(self) -> list[str]:
        return [name for name in self.names() if not READS.search(name)]

    def handle_error(self, request: object, client_address: object) -> None:
        """Ignores errors, since a client that rejects the certificate just closes the connection."""

    def answer(self, verb: str, path: str, headers: dict[str, str], body: str) -> Reply:
        method = re.search(r"<soapenv:Body>\s*<(\w+)", body)
        call = Call(method[1] if method else f"{verb} {path}", body)
        self.calls.append(call)
        action = self._action_for(call)
        if callable(action):
            action()
        elif action and action is not LOST:
            return action
        reply = self._soap(call, path, headers) if method else self._http(verb, path, headers, body)
        if reply.status < 300 and re.search(r"^Log(in|out)$|/session$", call.name):
            with self._lock:
                self.open_sessions += 1 if call.name.startswith(("Login", "POST")) else -1
        return LOST if action is LOST else reply

    def _action_for(self, call: Call) -> Reply | Callable[[], object] | None:
        with self._lock:
            for rule in self._rules:
                pattern, action, times, holding = rule
                if times and pattern.search(call.name) and holding in call.body:
                    rule[2] -= 1
                    return action
        return None

    def _forward(self, verb: str, path: str, headers: dict[str, str], body: str) -> Reply:
        connection = http.client.HTTPConnection("127.0.0.1", self.simulator_port)
        try:
            connection.request(verb, path, body.encode(), headers)
            response = connection.getresponse()
            kept = {name: value for name, value in response.getheaders() if name in ("Set-Cookie", "Content-Type")}
            return Reply(response.status, response.read().decode(), kept)
        finally:
            connection.close()

    def _soap(self, call: Call, path: str, headers: dict[str, str]) -> Reply:
        if call.name == "ContinueRetrievePropertiesEx":
            return self._page(call.name, self._pages.pop(re.search(r"<token[^>]*>(.*?)<", call.body)[1]))
        if call.name in self.stand_ins and (answer := self.stand_ins[call.name](call)):
            return answer
        reply = self._forward("POST", path.replace("/pbm/sdk", "/pbm"), headers, call.body)
        if reply.status != 200:
            return reply
        for pattern in self.omitted:
            reply.body = re.sub(pattern, "", reply.body, flags=re.DOTALL)
        for edit in self.edits:
            reply.body = edit(call, reply.body)
        if call.name == "Destroy_Task":
            self._destroyed.update(re.findall(r"<_this[^>]*>(vm-\d+)<", call.body))
        if call.name == "RetrievePropertiesEx":
            for vm in self._destroyed.copy() if "configurationEx" in call.body else ():
                reply.body = reply.body.replace(f'<vm type="VirtualMachine">{vm}</vm>', "")
            return self._page(call.name, re.findall(r"<objects>.*?</objects>", reply.body, re.DOTALL))
        if call.name == "CnsQueryVolume":
            return self._volume_page(call, reply)
        reply.body = reply.body.replace("<apiVersion>6.5<", f"<apiVersion>{self.api_version}<")
        for privilege in self.denied:
            granted = f"<privId>{privilege}</privId><isGranted>"
            reply.body = reply.body.replace(granted + "true", granted + "false")
        return reply

    def _page(self, method: str, objects: list[str]) -> Reply:
        token = ""
        if len(objects) > self.page_size:
            key = uuid.uuid4().hex
            self._pages[key] = objects[self.page_size :]
            token = f"<token>{key}</token>"
        result = f"<returnval>{token}{''.join(objects[: self.page_size])}</returnval>" if objects else ""
        return Reply(200, ENVELOPE.format(f'<{method}Response xmlns="urn:vim25">{result}</{method}Response>'))

    def _volume_page(self, call: Call, reply: Reply) -> Reply:
        volumes = sorted(re.findall(r"<volumes>.*?</volumes>", reply.body, re.DOTALL))
        asked = re.search(r"<offset>(\d+)<", call.body)
        start = int(asked[1]) if asked else 0
        page = volumes[start : start + self.page_size]
        cursor = f"<offset>{start + len(page)}</offset><limit>{self.page_size}</limit>"
        result = f"{''.join(page)}<cursor>{cursor}<totalRecords>{len(volumes)}</totalRecords></cursor>"
        text = f'<CnsQueryVolumeResponse xmlns="urn:vsan"><returnval>{result}</returnval></CnsQueryVolumeResponse>'
        return Reply(200, ENVELOPE.format(text))

    def _http(self, verb: str, path: str, headers: dict[str, str], body: str) -> Reply:
        if path.endswith("vimServiceVersions.xml") and self.api_version != "6.5":
            return Reply(200, f"<version>{self.api_version}</version>")
        if not path.startswith(("/api/", "/rest/")):
            return self._forward(verb, path, headers, body)
        if not path.startswith(self.dialect):
            return Reply(404)
        expected = "Basic " + base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        if verb == "POST" and path.endswith("/session") and headers.get("Authorization") != expected:
            return Reply(401)
        if self.dialect == "/rest":
            return self._forward(verb, path, headers, body)
        if "~action" in path or "/id:" in path or "create_spec" in body:
            return Reply(400, json.dumps({"error_type": "INVALID_ARGUMENT"}))
        path = re.sub(r"^/api(/cis)?", "/rest/com/vmware/cis", path).replace("?action", "?~action")
        if verb == "POST" and path.endswith(("/tag", "/category")):
            body = json.dumps({"create_spec": json.loads(body)})
        reply = self._forward(verb, path.replace("/urn", "/id:urn"), headers, body)
        if reply.status != 200:
            return reply
        return Reply(200, json.dumps(json.loads(reply.body).get("value") or [])) if reply.body else Reply(204)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Front

    def _serve(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        dropped = ("content-length", "accept-encoding")
        headers = {name: value for name, value in self.headers.items() if name.lower() not in dropped}
        reply = self.server.answer(self.command, self.path, headers, body)
        if reply is LOST:
            self.close_connection = True
            return
        payload = reply.body.encode()
        self.send_response(reply.status)
        for name, value in {**reply.headers, "Content-Length": str(len(payload))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(payload)

    do_GET = do_POST = do_DELETE = do_PATCH = _serve

    def date_time_string(self, timestamp: float | None = None) -> str:
        return self.server.date or super().date_time_string(timestamp)

    def log_message(self, format: str, *args: object) -> None:
        """Logs nothing. Tests read `Front.calls` instead."""
