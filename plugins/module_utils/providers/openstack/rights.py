"""What a login can be shown to be allowed without a write."""

from __future__ import annotations

from ...core.errors import CloudError, Forbidden
from ...core.provider import Rights
from ...core.timing import retrying
from .client import Client

_LISTINGS = {
    "nova": ("servers", "/servers"),
    "neutron": ("networks", "/networks"),
    "octavia": ("load balancers", "/lbaas/loadbalancers"),
    "cinder": ("volumes", "/volumes"),
    "glance": ("images", "/images"),
}


def prove_rights(client: Client) -> Rights:
    proved, missing, unknown = [], [], ["create and delete resources", "delete floating IPs"]
    deadline = client.context.deadline.first_contact()
    for service, (what, path) in _LISTINGS.items():
        if client.has(service):
            try:
                retrying(lambda s=service, p=path: client.get(s, p, params={"limit": 1}), deadline)  # type: ignore[misc]
                proved.append(f"list {what}")
            except Forbidden:
                missing.append(f"list {what}")
            except CloudError as error:
                unknown.append(f"list {what} ({error})")
    return Rights(tuple(proved), tuple(missing), tuple(unknown))
