"""The parts of a kubeconfig that kubectl honours and the Python client does not, on a real API server."""

import base64
import json
import select
import socket
import socketserver
import sys
import threading
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import AccessFault, Fault, MissingLibrary
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.connections import connected
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.kubernetes.client.objects_api import Type
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.kubernetes.provider import Kubernetes
from tests.integration.kubernetes.runs import context
from tests.lab.proxy import Proxy
from tests.lab.tls_proxy import TlsProxy

SELF_REVIEW = Type("authentication.k8s.io", "selfsubjectreviews", "SelfSubjectReview")


@pytest.fixture
def server(management_server):
    return management_server


@pytest.fixture
def who_am_i(server, tmp_path):
    """Logs in with a kubeconfig that has this user, and returns whom the API server sees."""

    def ask(user=None, cluster=None, **options):
        config = json.loads(Path(server.kubeconfig()).read_text())
        config["users"][0]["user"] = user or config["users"][0]["user"]
        config["clusters"][0]["cluster"] |= cluster or {}
        (tmp_path / "kubeconfig").write_text(json.dumps(config))
        options = {"management_kubeconfig": str(tmp_path / "kubeconfig"), "teardown_timeout": 20, **options}
        with connected([Kubernetes(context(options))]) as (provider,):
            return provider.management.create(SELF_REVIEW, {})["status"]["userInfo"]

    return ask


def test_as_is_honoured_with_its_groups_uid_and_extras(server, who_am_i):
    fields = {"as": "zoë", "as-uid": "7", "as-groups": ["a,b", "c"], "as-user-extra": {"example.org/why": ["x", "y"]}}

    seen = who_am_i({"token": server.tokens["operator"], **fields})

    assert (seen["username"], seen["uid"], seen["extra"]["example.org/why"]) == ("zoë", "7", ["x", "y"])
    assert seen["groups"] == ["a,b", "c", "system:authenticated"]
    assert who_am_i({"as": "ci"}, management_api_key=server.tokens["operator"])["username"] == "ci"


def test_a_login_that_cannot_impersonate_is_told_so(server, who_am_i):
    with pytest.raises(AccessFault, match="Grant the login the verb impersonate") as raised:
        who_am_i({"token": server.tokens["limited"], "as": "ci"})

    assert raised.value.fault is Fault.MISSING_RIGHT


@pytest.mark.parametrize("fields", [{"as-groups": ["a"]}, {"as": "a\nb"}, {"as": 7}, {"as": "a", "as-user-extra": "b"}])
def test_impersonation_that_cannot_be_sent_is_refused(server, who_am_i, fields):
    with pytest.raises(AccessFault, match="management_kubeconfig"):
        who_am_i({"token": server.tokens["operator"], **fields})


def oidc(issuer, seconds_left):
    claims = base64.urlsafe_b64encode(json.dumps({"exp": int(time.time()) + seconds_left}).encode())
    token = f"e30.{claims.decode().rstrip('=')}.c2ln"
    client = {"client-id": "kubectl", "client-secret": "secret", "idp-issuer-url": issuer}
    return token, {"auth-provider": {"name": "oidc", "config": {"id-token": token, "refresh-token": "once", **client}}}


def test_an_oidc_token_is_used_while_it_lasts_and_is_never_refreshed(server, who_am_i, loopback_tls):
    tls, ca_file = loopback_tls
    with Proxy({"issuer": server.url}) as issuer, TlsProxy("api", server.url, server.ca_file, tls) as front:
        issuer.on().answer(404)
        # The lab's API server knows no issuer, so the proxy exchanges the id-token for one of its own.
        token, user = oidc(issuer.url("issuer"), 120)
        accepted = front.on(where=lambda sent: sent.headers["authorization"] == f"Bearer {token}")
        accepted.before(lambda sent: sent.headers.update(authorization=f"Bearer {server.tokens['operator']}"))
        cluster = {"server": f"https://127.0.0.1:{front.port}", "certificate-authority": str(ca_file)}

        assert who_am_i(user, cluster) == who_am_i()
        with pytest.raises(AccessFault, match=r"OIDC id-token .* has expired.*Run any kubectl command"):
            who_am_i(oidc(issuer.url("issuer"), -1)[1])
        assert issuer.exchanges == []


def test_another_auth_provider_is_refused_by_name(who_am_i):
    with pytest.raises(AccessFault, match="auth-provider 'azure', which is not supported"):
        who_am_i({"auth-provider": {"name": "azure"}})


def plugin(command, *args):
    fields = {"apiVersion": "client.authentication.k8s.io/v1", "installHint": "Ask for\nthe tools."}
    return {"exec": {**fields, "command": command, "args": list(args)}}


def test_an_exec_plugin_that_is_missing_or_fails_is_named(server, who_am_i):
    status = {"token": server.tokens["operator"]}
    reply = {"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": status}

    assert who_am_i(plugin("echo", json.dumps(reply))) == who_am_i()
    for command in ("no-such-login", "./bin/login"):
        with pytest.raises(AccessFault, match=f"plugin '{command}' .* is not installed.*Ask for the tools") as raised:
            who_am_i(plugin(command))
        assert raised.value.fault is Fault.MISCONFIGURED
    with pytest.raises(AccessFault, match=r"plugin 'false' .* failed"):
        who_am_i(plugin("false"))


@pytest.fixture
def socks_proxy(server):
    """A SOCKS5 proxy that leads only to the lab's API server. `asked` has the names that clients asked for."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            client = self.request
            client.recv(257)
            client.sendall(b"\x05\x00")
            proxy.asked.append(client.recv(262)[5:-2].decode("latin-1"))
            with socket.create_connection(("127.0.0.1", urlsplit(server.url).port)) as upstream:
                client.sendall(b"\x05\x00\x00\x01" + bytes(6))
                while data := (ready := select.select([client, upstream], [], [])[0][0]).recv(65536):
                    (upstream if ready is client else client).sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as proxy:
        proxy.asked, proxy.daemon_threads, proxy.url = [], True, f"socks5://127.0.0.1:{proxy.server_address[1]}"
        threading.Thread(target=proxy.serve_forever, args=(0.02,), daemon=True).start()
        yield proxy
        proxy.shutdown()


def test_a_socks5_proxy_is_used_and_resolves_the_servers_name(server, who_am_i, socks_proxy):
    cluster = {"proxy-url": socks_proxy.url, "server": server.url.replace("127.0.0.1", "localhost")}
    cluster["tls-server-name"] = "127.0.0.1"

    assert who_am_i(cluster=cluster) == who_am_i()
    assert set(socks_proxy.asked) == {"localhost"}


def test_a_proxy_that_cannot_be_used_is_refused_by_name(who_am_i, socks_proxy, monkeypatch):
    with pytest.raises(AccessFault, match="Set proxy-url") as raised:
        who_am_i(cluster={"proxy-url": "ftp://me:hunter2@127.0.0.1"})
    assert "hunter2" not in str(raised.value)

    monkeypatch.setitem(sys.modules, "socks", None)
    with pytest.raises(MissingLibrary, match="pip install PySocks"):
        who_am_i(cluster={"proxy-url": socks_proxy.url})
