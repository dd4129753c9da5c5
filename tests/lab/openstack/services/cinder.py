"""Cinder, with its scheduler, a volume service and a backup service."""

from __future__ import annotations

from tests.lab.openstack.lab import Lab
from tests.lab.openstack.services.base import Service, login


def settings(lab: Lab) -> dict[str, dict]:
    return {
        "DEFAULT": {
            "api_paste_config": lab.etc / "cinder/api-paste.ini",
            "enabled_backends": "lab",
            "backup_driver": "lab_cinder_driver.Backups",
            "resource_query_filters_file": lab.etc / "cinder/resource_filters.json",
            **{f"quota_{kind}": -1 for kind in ("volumes", "snapshots", "gigabytes", "backups", "backup_gigabytes")},
            "report_interval": 120,
            # Cinder keeps one service id for each process, so here only the backup service's heartbeat is recorded.
            "service_down_time": 10**9,
            "scheduler_driver_init_wait_time": 1,
            "rpc_response_timeout": 300,
        },
        "lab": {"volume_driver": "lab_cinder_driver.Driver", "volume_backend_name": "lab"},
        "coordination": {"backend_url": f"file://{lab.state / 'cinder'}"},
        "service_user": login(lab, send_service_user_token=True),
        "nova": login(lab),
    }


SERVICE = Service("cinder", "block-storage", settings, ("cinder-manage db sync",), path="/v3")
