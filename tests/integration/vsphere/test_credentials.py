from __future__ import annotations

import select
import socket
import socketserver
import ssl
import threading
from contextlib import suppress
from pathlib import Path

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import AccessFault, Fault
from tests.lab.vsphere.front import Reply, fault


def refusal(product, **options):
    with pytest.raises(AccessFault) as raised, product.provider(**options):
        pass
    assert product.vcenter.front.open_sessions == 0
    return raised.value


def test_a_wrong_password_is_named_and_tried_once(vcenter, product):
    error = refusal(product, vcenter_password="not-this-one")
    assert error.fault is Fault.WRONG_SECRET and "not-this-one" not in str(error)
    assert vcenter.front.names().count("Login") == 1


def test_an_expired_password_is_named(vcenter, product):
    # The 6.5 API does not have this fault.
    vcenter.front.on("vimServiceVersions", Reply(200, "<version>7.0.0.0</version>"))
    vcenter.front.on("Login", fault("PasswordExpired"))
    assert refusal(product).fault is Fault.EXPIRED_OR_REVOKED


def test_an_untrusted_certificate_is_named_even_on_loopback_and_no_password_is_sent(vcenter, product):
    assert refusal(product, vcenter_ca_cert=None).fault is Fault.UNTRUSTED_CERTIFICATE
    assert vcenter.front.calls == []


@pytest.mark.parametrize("silent", [False, True])
def test_an_unreachable_host_is_named(product, silent):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        if silent:
            ours.listen()
        assert refusal(product, vcenter_port=ours.getsockname()[1], teardown_timeout=1).fault is Fault.UNREACHABLE


def test_a_server_that_is_no_vcenter_is_named(vcenter, product):
    vcenter.front.on("vimServiceVersions", Reply(200, "<html>Welcome</html>"))
    assert refusal(product).fault is Fault.MISCONFIGURED and "Login" not in vcenter.front.names()


def test_a_missing_datacenter_is_named_with_those_that_exist(product):
    error = refusal(product, vcenter_datacenter="DC9")
    assert "no datacenter named 'DC9'" in str(error) and "DC0" in str(error)


def test_a_refused_tagging_login_stops_the_run_and_logs_the_other_session_out(vcenter, product):
    vcenter.front.on("POST .*/session", Reply(401))
    assert refusal(product).fault is Fault.MISSING_RIGHT


def test_missing_privileges_are_named_without_a_write(vcenter, product):
    with product.provider() as provider:
        assert provider.rights().missing == ()
        vcenter.front.denied = {"VirtualMachine.Inventory.Delete", "Cns.Searchable", "StorageProfile.Update"}
        rights = provider.rights()
    assert rights.missing == ("VirtualMachine.Inventory.Delete on datacenter DC0 or DC1", "Cns.Searchable on vCenter")
    assert "StorageProfile.Update" in rights.warnings[0]
    assert vcenter.front.writes() == [] and vcenter.front.open_sessions == 0


def test_awx_variables_are_enough_and_an_option_beats_them(vcenter, product, monkeypatch):
    given = vcenter.options
    monkeypatch.setenv("VMWARE_HOST", f" https://127.0.0.1:{given['vcenter_port']}/ui/ ")
    monkeypatch.setenv("VMWARE_USER", given["vcenter_username"])
    monkeypatch.setenv("VMWARE_PASSWORD", given["vcenter_password"])
    monkeypatch.setenv("VMWARE_VALIDATE_CERTS", "False")
    unset = dict.fromkeys(given)
    with product.provider(**unset) as provider:
        assert "not verified" in provider.rights().warnings[0]
    assert refusal(product, **unset, vcenter_validate_certs=True).fault is Fault.UNTRUSTED_CERTIFICATE


def test_the_authority_is_read_however_it_was_saved(vcenter, product, tmp_path):
    pem = Path(vcenter.options["vcenter_ca_cert"]).read_text()
    saved = [f"\ufeffLab é\n{pem}".replace("\n", "\r\n").encode(), ssl.PEM_cert_to_DER_cert(pem)]
    for number, content in enumerate(saved):
        (tmp_path / str(number)).write_bytes(content)
    for value in (*(str(tmp_path / str(number)) for number in range(2)), pem.replace("\n", " ")):
        with product.provider(vcenter_ca_cert=value) as provider:
            assert provider.rights().warnings == ()


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"vcenter_username": " "}, "vcenter_username (or VMWARE_USER)"),
        ({"vcenter_port": 70000}, "vcenter_port is '70000'"),
        ({"vcenter_hostname": "https://root:hunter2@127.0.0.1"}, "vcenter_hostname is not a host name"),
        ({"vcenter_ca_cert": "/nowhere/ca.pem"}, "cannot read"),
        ({"vcenter_ca_cert": __file__}, "holds no certificate"),
    ],
)
def test_bad_settings_are_refused_before_any_contact(vcenter, product, options, said):
    error = refusal(product, **options)
    assert said in str(error) and "hunter2" not in str(error) and vcenter.front.calls == []


def test_every_connection_goes_through_the_proxy(vcenter, product):
    asked = set()

    class Tunnel(socketserver.BaseRequestHandler):
        def handle(self):
            asked.add(tuple(self.request.recv(4096).split()[:2]))
            self.request.sendall(b"HTTP/1.0 200 OK\r\n\r\n")
            with socket.create_connection(vcenter.front.server_address) as onward, suppress(OSError):
                other = {self.request: onward, onward: self.request}
                while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                    other[ready].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as proxy, socket.socket() as closed:
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, args=(0.02,), daemon=True).start()
        closed.bind(("127.0.0.1", 0))
        port = closed.getsockname()[1]
        through = {"vcenter_proxy_host": "127.0.0.1", "vcenter_proxy_port": proxy.server_address[1]}
        try:
            assert product.delete("elm", vcenter_port=port, **through).complete
        finally:
            proxy.shutdown()
    assert asked == {(b"CONNECT", f"127.0.0.1:{port}".encode())}
