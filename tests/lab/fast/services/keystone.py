"""Keystone: one user with a password, in one project."""

from __future__ import annotations

import copy
import uuid
from datetime import timedelta

from tests.lab.fast.recordings import PROJECT_NAME, USER_NAME, documents
from tests.lab.fast.services.base import Answer, Call, Collection, NotModelled, Refuse
from tests.lab.fast.store import Store

PASSWORD, TOKEN = "password-of-the-fast-tier", "token-of-the-fast-tier"


def log_in(store: Store, call: Call) -> Answer:
    identity, scope = call.body["auth"]["identity"], call.body["auth"].get("scope", {})
    if identity["methods"] != ["password"]:
        raise NotModelled
    token = copy.deepcopy(documents()["keystone /v3/auth/tokens"][1]["token"])
    user, project = identity["password"]["user"], scope.get("project", {})
    is_ours = not project or project.get("name") == PROJECT_NAME or project.get("id") == token["project"]["id"]
    if (user.get("name"), user["password"]) != (USER_NAME, PASSWORD) or not is_ours:
        raise Refuse(401, "The request you have made requires authentication.")
    for field, hours in (("issued_at", 0), ("expires_at", 24 * 365)):
        token[field] = f"{store.now() + timedelta(hours=hours):%Y-%m-%dT%H:%M:%S}.000000Z"
    token["roles"] = [{"id": role, "name": role} for role in store.roles]
    for field in () if project else ("project", "roles", "catalog"):
        del token[field]
    return Answer(201, {"token": token}, {"X-Subject-Token": TOKEN})


class ApplicationCredentials(Collection):
    kind = singular = "application_credential"
    service, path, plural = "keystone", "/v3/users/[^/]+/application_credentials", "application_credentials"
    shows_admin_all = True

    def is_visible(self, record: dict) -> bool:
        """Application credentials belong to the user, so those of every project are visible."""
        return True

    def create(self, fields: dict, call: Call) -> dict:
        return super().create({"id": uuid.uuid4().hex, **fields}, call)


COLLECTIONS = (ApplicationCredentials,)
