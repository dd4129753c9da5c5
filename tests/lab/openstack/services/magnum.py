"""Magnum's API and conductor."""

from __future__ import annotations

from tests.lab.openstack.lab import Lab
from tests.lab.openstack.services.base import Service, login


def settings(lab: Lab) -> dict[str, dict]:
    return {
        "api": {"api_paste_config": lab.etc / "magnum/api-paste.ini"},
        "certificates": {"cert_manager_type": "x509keypair"},
        "cluster": {"temp_cache_dir": lab.state / "magnum"},
        "keystone_auth": login(lab),
        "quotas": {"max_clusters_per_project": 1000},
    }


SERVICE = Service("magnum", "container-infra", settings, ("magnum-db-manage upgrade",), path="/v1", needs=("nova",))
