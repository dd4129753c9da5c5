"""Manila's API, scheduler and share service, with the share type `default`."""

from __future__ import annotations

from tests.lab.openstack.lab import Lab
from tests.lab.openstack.rest import Rest
from tests.lab.openstack.services.base import Service


def settings(lab: Lab) -> dict[str, dict]:
    return {
        "DEFAULT": {
            "api_paste_config": lab.etc / "manila/api-paste.ini",
            "enabled_share_backends": "lab",
            "default_share_type": "default",
            "report_interval": 120,
            "service_down_time": 3600,
            "rpc_response_timeout": 300,
        },
        "api": {"response_validation": "ignore"},
        "lab": {
            "share_driver": "lab_manila_driver.Driver",
            "share_backend_name": "lab",
            "driver_handles_share_servers": False,
        },
        "coordination": {"backend_url": f"file://{lab.state / 'manila'}"},
    }


def seed(lab: Lab) -> None:
    specs = {"driver_handles_share_servers": "False", "snapshot_support": "True"}
    Rest(lab, "admin", "admin").ensure("manila", "/v2/types", "share_type", name="default", extra_specs=specs)


SERVICE = Service("manila", "shared-file-system", settings, ("manila-manage db sync",), path="/v2", seed=seed)
