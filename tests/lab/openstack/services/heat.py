"""Heat's API and engine."""

from __future__ import annotations

from tests.lab.openstack.lab import REGION, Lab
from tests.lab.openstack.services.base import Service, login


def settings(lab: Lab) -> dict[str, dict]:
    return {
        "DEFAULT": {
            "auth_encryption_key": lab.password.ljust(32, "0"),
            "region_name_for_services": REGION,
            "environment_dir": lab.state / "heat",
            "template_dir": lab.state / "heat",
            "periodic_interval": 600,
            "rpc_response_timeout": 300,
        },
        "paste_deploy": {"api_paste_config": lab.etc / "heat/api-paste.ini"},
        "clients_keystone": {"auth_uri": lab.url("keystone")},
        "trustee": {key: value for key, value in login(lab).items() if not key.startswith("project_")},
    }


SERVICE = Service("heat", "orchestration", settings, ("heat-manage db_sync",), path="/v1/%(project_id)s")
