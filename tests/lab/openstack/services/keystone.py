"""Keystone, with an admin, the services' user and two ordinary members."""

from __future__ import annotations

from tests.lab.openstack.lab import Lab
from tests.lab.openstack.rest import Rest
from tests.lab.openstack.services.base import Service

MEMBERS = ("alpha", "beta")  # each is a project, a user and a cloud name
REGULATED = "regulated"  # the role whose holders may not delete floating IPs


def settings(lab: Lab) -> dict[str, dict]:
    return {
        "api": {"response_validation": "ignore"},
        "cache": {"enabled": True, "backend": "dogpile.cache.memory", "expiration_time": 3600},
        "identity": {"password_hash_rounds": 4},
        "token": {"expiration": 86400},
        "fernet_tokens": {"key_repository": lab.state / "keystone/tokens"},
        "fernet_receipts": {"key_repository": lab.state / "keystone/tokens"},
        "credential": {"key_repository": lab.state / "keystone/credentials"},
    }


def seed(lab: Lab) -> None:
    admin = Rest(lab, "admin", "admin")
    admin.ensure("keystone", "/v3/roles", "role", name=REGULATED)
    # Members get `member` and nothing else, as on a public cloud.
    for name, roles in {"service": ["admin", "service"], **dict.fromkeys(MEMBERS, ("member",))}.items():
        project = admin.ensure("keystone", "/v3/projects", "project", name=name, domain_id="default")
        user = admin.ensure("keystone", "/v3/users", "user", name=name, domain_id="default", password=lab.password)
        for role in roles:
            role_id = admin.ensure("keystone", "/v3/roles", "role", name=role)
            admin.put("keystone", f"/v3/projects/{project}/users/{user}/roles/{role_id}")


SERVICE = Service("keystone", "identity", settings, ("keystone-manage db_sync",), path="/v3", seed=seed)
