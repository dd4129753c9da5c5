"""Barbican, which keeps its secrets in the database."""

from __future__ import annotations

import base64

from tests.lab.openstack.lab import Lab
from tests.lab.openstack.services.base import Service


def settings(lab: Lab) -> dict[str, dict]:
    return {
        "DEFAULT": {"host_href": lab.url("barbican")},
        "simple_crypto_plugin": {"kek": base64.urlsafe_b64encode(lab.password.ljust(32, "0").encode()).decode()},
    }


SERVICE = Service("barbican", "key-manager", settings, ("barbican-manage db upgrade",))
