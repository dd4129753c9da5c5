"""A kubeconfig's certificates, against a server on loopback that asks for the client's."""

import base64
import json
import ssl
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import trustme

from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.provider import Context
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.kubernetes.client.api_server import (
    workload_settings,
)
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.kubernetes.client.transport import (
    Transport,
    UntrustedApiServer,
)

AUTHORITY = trustme.CA()


class Answer(BaseHTTPRequestHandler):
    def do_GET(self):
        self.wfile.write(b'HTTP/1.0 200 OK\r\nContent-Length: 12\r\n\r\n{"ok": true}')


def encoded(blob):
    return base64.b64encode(blob.bytes()).decode()


@pytest.fixture
def log_in(tmp_path, monkeypatch):
    tls, client = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), AUTHORITY.issue_cert("admin")
    tls.verify_mode = ssl.CERT_REQUIRED
    AUTHORITY.configure_trust(tls)
    AUTHORITY.issue_cert("127.0.0.1").configure_cert(tls)
    user = {
        "client-certificate-data": encoded(client.cert_chain_pems[0]),
        "client-key-data": encoded(client.private_key_pem),
    }
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))

    def log_in(cluster):
        config = {
            "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}],
            "clusters": [{"name": "c", "cluster": {"server": f"https://127.0.0.1:{server.server_port}", **cluster}}],
            "users": [{"name": "u", "user": user}],
        }
        (tmp_path / "config").write_text(json.dumps(config))
        transport = Transport(workload_settings({"workload_kubeconfig": tmp_path / "config"}), Context.start(Request()))
        transport.log_in()
        return transport

    with HTTPServer(("127.0.0.1", 0), Answer) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield log_in
        server.shutdown()


def test_a_private_key_in_use_is_in_no_temporary_file_that_a_signal_could_leave(log_in, tmp_path):
    transports = [log_in({"certificate-authority-data": encoded(AUTHORITY.cert_pem)}) for _ in range(2)]

    assert [transport.send("GET", "/version") for transport in transports] == [{"ok": True}] * 2
    assert not list((tmp_path / "temporary").iterdir())


def test_only_a_true_insecure_skip_tls_verify_accepts_a_stranger(log_in):
    assert log_in({"insecure-skip-tls-verify": "true"}).send("GET", "/version")
    for cluster in (
        {"insecure-skip-tls-verify": "false"},
        {"certificate-authority-data": encoded(trustme.CA().cert_pem)},
    ):
        with pytest.raises(UntrustedApiServer):
            log_in(cluster).send("GET", "/version")
