"""Why Heat refuses an admin's delete of a stack whose user has left.

Heat logs in with the stack's trust before it deletes the stack. Keystone answers 403 if the trust's user is disabled
or has lost the role, and Heat gives up. If the trust is gone, Heat goes on. Its API does not show which trust is a
stack's, so the run deletes none.
"""

from __future__ import annotations

from contextlib import suppress

from ....core.errors import Forbidden, Gone
from ....core.remedy import Remedy, Who
from ..client.session import OpenStackClient, Record, segment


def trust_remedy(client: OpenStackClient) -> Remedy | None:
    """Names the project's trusts from users who have left, if there are any."""
    with suppress(Forbidden, Gone):
        listed = client.pages("keystone", "/OS-TRUST/trusts", "trusts")
        trusts = [trust for trust in listed if trust["project_id"] == client.project_id]
        left = {user for user in {trust["trustor_user_id"] for trust in trusts} if _has_left(client, user)}
        if ids := sorted(t["id"] for t in trusts if t["trustor_user_id"] in left and not _is_magnums(client, t)):
            action = "let that user back in for this run, or delete all of that user's trusts in this project"
            return Remedy(Who.ADMIN, action, f"openstack trust delete {' '.join(ids)}")
    return None


def _user(client: OpenStackClient, user_id: str) -> Record:
    return dict(client.get("keystone", f"/users/{segment(user_id)}")["user"])


def _has_left(client: OpenStackClient, user_id: str) -> bool:
    query = {"scope.project.id": client.project_id, "user.id": user_id, "effective": "true"}
    roles = client.pages("keystone", "/role_assignments", "role_assignments", query)
    return not _user(client, user_id)["enabled"] or not any(roles)


def _is_magnums(client: OpenStackClient, trust: Record) -> bool:
    """Such a trust is another cluster's, or goes with this cluster's trustee."""
    return str(_user(client, trust["trustee_user_id"])["name"]).endswith(f"_{client.project_id}")
