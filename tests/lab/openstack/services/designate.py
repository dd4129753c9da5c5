"""Designate's API, central service and worker."""

from __future__ import annotations

from tests.lab.openstack.lab import Lab
from tests.lab.openstack.services.base import Service, database


def settings(lab: Lab) -> dict[str, dict]:
    return {
        "DEFAULT": {"quota_zones": 1000},
        "storage:sqlalchemy": database(lab, "designate"),
        "service:api": {"auth_strategy": "keystone", "api_base_uri": lab.url("designate")},
        "service:worker": {"poll_delay": 1, "poll_retry_interval": 1},
        "coordination": {"backend_url": f"file://{lab.state / 'designate'}"},
    }


SERVICE = Service("designate", "dns", settings, ("designate-manage database sync",))
