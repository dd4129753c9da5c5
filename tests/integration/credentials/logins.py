"""Good and bad logins, local listeners, and the product run in this process."""

from __future__ import annotations

import copy
import secrets
import socket
import ssl
import threading
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta, timezone

import trustme

from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.provider import Context
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.credentials.never_provisioned import (
    unless_never_provisioned,
)
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.credentials.run import check_credentials
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.teardown import tear_down
from tests.support.processes import wait_until

WRONG = "wr0ng-Secret-7391"


def context(cloud="lab", check=False, **options):
    return Context.start(Request.parse({"openstack_cloud": cloud, **options}, check, needs_name=False))


def check(cloud="lab", **options):
    return check_credentials(context(cloud, **options))


def delete(cloud="lab", **options):
    return unless_never_provisioned(context(cloud, **{"cluster_name": "prod", **options}), tear_down)


def entry(source, **auth):
    """The clouds.yaml entry of a project or a proxy, with other auth settings."""
    changed = copy.deepcopy(source.cloud_entry)
    changed["auth"].update(auth)
    return changed


def logins(proxy):
    return proxy.requests("keystone", "POST", "/auth/tokens")


def application_credential(project, lasts=None, **fields):
    if lasts:
        fields["expires_at"] = (datetime.now(timezone.utc) + lasts).strftime("%Y-%m-%dT%H:%M:%S")
    body = {"application_credential": {"name": f"ci-{secrets.token_hex(3)}", **fields}}
    made = project.rest.post("keystone", f"/v3/users/{project.user_id}/application_credentials", body)
    auth = {f"application_credential_{key}": made["application_credential"][key] for key in ("id", "secret")}
    return {
        "auth_type": "v3applicationcredential",
        "auth": {"auth_url": project.cloud_entry["auth"]["auth_url"], **auth},
    }


def revoked_credential(project):
    cloud = application_credential(project)
    made = cloud["auth"]["application_credential_id"]
    project.rest.delete("keystone", f"/v3/users/{project.user_id}/application_credentials/{made}")
    return cloud


def expired_credential(project):
    cloud = application_credential(project, timedelta(seconds=5))
    given = {key: cloud["auth"][f"application_credential_{key}"] for key in ("id", "secret")}
    body = {"auth": {"identity": {"methods": ["application_credential"], "application_credential": given}}}

    def refused():
        return project.rest.request("keystone", "POST", "/v3/auth/tokens?nocatalog", body).status_code == 401

    wait_until(refused, "the credential to expire")
    return cloud


@contextmanager
def silent_listener():
    """Takes connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/v3"


@contextmanager
def closed_port():
    """A port that refuses connections. It is bound, so that no other test can take it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/v3"


@contextmanager
def tls_listener(authority=None, name="127.0.0.1", **validity):
    """Yields its URL, and a list of whatever clients send after the handshake."""
    tls, received = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), []
    (authority or trustme.CA()).issue_cert(name, **validity).configure_cert(tls)

    def serve():
        with suppress(OSError):
            while True:
                connection = listener.accept()[0]
                with suppress(OSError), tls.wrap_socket(connection, server_side=True) as client:
                    received.extend(filter(None, [client.recv(65536)]))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        try:
            yield f"https://127.0.0.1:{listener.getsockname()[1]}/v3", received
        finally:
            listener.shutdown(socket.SHUT_RDWR)
