"""Swift's proxy, with one replica on one account, container and object server."""

from __future__ import annotations

from tests.lab.openstack.lab import Lab
from tests.lab.openstack.services.base import Service, login

_PIPELINE = "catch_errors gatekeeper listing_formats authtoken keystoneauth copy slo dlo versioned_writes symlink"


def settings(lab: Lab) -> dict[str, dict]:
    # Swift reads a Paste file, where the other services read oslo.config's.
    return {
        "DEFAULT": {"swift_dir": lab.state / "swift", "log_level": "WARNING"},
        "pipeline:main": {"pipeline": f"{_PIPELINE} proxy-server"},
        "app:proxy-server": {
            "use": "egg:swift#proxy",
            "account_autocreate": True,
            "node_timeout": 300,
            "conn_timeout": 60,
        },
        **{f"filter:{name}": {"use": f"egg:swift#{name}"} for name in _PIPELINE.split()},
        "filter:versioned_writes": {
            "use": "egg:swift#versioned_writes",
            "allow_versioned_writes": True,
            "allow_object_versioning": True,
        },
        "filter:authtoken": {
            "paste.filter_factory": "keystonemiddleware.auth_token:filter_factory",
            **login(
                lab, www_authenticate_uri=lab.url("keystone"), delay_auth_decision=True, service_type="object-store"
            ),
        },
        "filter:keystoneauth": {
            "use": "egg:swift#keystoneauth",
            "operator_roles": "admin, member",
            "project_reader_roles": "reader",
        },
    }


SERVICE = Service("swift", "object-store", settings, path="/v1/AUTH_%(project_id)s")
