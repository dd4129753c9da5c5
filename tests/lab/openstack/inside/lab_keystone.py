"""Keystone's API, with its keys and first admin made at the first start."""

import base64
import json
import os
import threading

from lab_common import LAB


def application():
    for folder in ("tokens", "credentials"):
        keys = LAB / "state/keystone" / folder
        if not keys.exists():
            keys.mkdir(mode=0o700)
            for number in "01":
                (keys / number).write_bytes(base64.urlsafe_b64encode(os.urandom(32)))
    from keystone.wsgi import api

    _keep_tokens_apart()

    mark = LAB / "state/keystone/bootstrapped"
    if not mark.exists():
        _bootstrap(json.loads((LAB / "lab.json").read_text()))
        mark.touch()
    return api.application


def _keep_tokens_apart():
    """Give each thread its own token. Keystone keeps it on a middleware object that all threads share."""
    from keystone.server.flask.request_processing.middleware.auth_context import AuthContextMiddleware

    local = threading.local()
    AuthContextMiddleware.token = property(
        lambda _: getattr(local, "token", None), lambda _, token: setattr(local, "token", token)
    )


def _bootstrap(settings):
    from keystone.cmd import bootstrap

    # The bootstrapper would create managers that the web application has already created and locked.
    bootstrap.backends.load_backends = lambda: None
    first = bootstrap.Bootstrapper()
    first.admin_username = first.project_name = first.admin_role_name = "admin"
    first.admin_password = settings["password"]
    first.region_id, first.service_name = "RegionOne", "keystone"
    first.public_url = first.internal_url = f"http://127.0.0.1:{settings['port_base']}/v3"
    first.bootstrap()
