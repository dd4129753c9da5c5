"""Warns of an application credential or a password that expires soon."""

from __future__ import annotations

import json
from datetime import timedelta
from functools import partial

from ....core.errors import CloudError
from ....core.text import moment
from ....core.timing import retrying
from .session import OpenStackClient, segment


def expiry_warnings(client: OpenStackClient) -> list[str]:
    request = client.context.request
    days = client.settings.expiry_warning_days
    token = json.loads(client.login.session.auth.get_auth_state())["body"].get("token", {})
    if credential := token.get("application_credential"):
        what = f"Application credential '{credential['name']}'"
        path = f"/users/{segment(client.user_id)}/application_credentials/{segment(credential['id'])}"
        try:
            record = retrying(partial(client.get, "keystone", path), client.context.deadline)
        except CloudError:
            return (
                [
                    f"{what} cannot read its own record, so its expiry is not known. "
                    "Check it with: openstack application credential list."
                ]
                if days > 0
                else []
            )
        expiry = record.get("application_credential", {}).get("expires_at")
    else:
        what, expiry = (
            "The password",
            "password" in token.get("methods", ()) and token["user"].get("password_expires_at"),
        )
    end = moment(expiry or "")
    if end is None or (end - request.now) / timedelta(days=1) > days:
        return []
    return [f"{what} expires soon, at {end:%Y-%m-%d %H:%M} UTC. Replace it before then."]
