"""Checks a login's rights with read requests only."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

from ....core.discovery.provider import Rights
from ....core.errors import AccessFault, CloudError, Fault, Retryable
from ....core.timing import retrying
from ....domain.openstack import kinds
from .endpoints import SERVICES
from .expiry import expiry_warnings
from .replies import UntrustedServiceCertificate, status_of
from .session import OpenStackClient

_WRITING_ROLES = {"member", "_member_", "manager", "admin"}
_WRITES = "create and delete resources"


class Listing(NamedTuple):
    service: str
    kind: str
    what: str
    path: str


# One listing for each service that every teardown reads.
_LISTINGS = (
    Listing("nova", kinds.SERVER, "servers", "/servers"),
    Listing("neutron", kinds.NETWORK, "networks", "/networks"),
    Listing("octavia", kinds.LOAD_BALANCER, "load balancers", "/lbaas/loadbalancers"),
    Listing("cinder", kinds.VOLUME, "volumes", "/volumes"),
    Listing("glance", kinds.IMAGE, "images", "/images"),
)


def prove_rights(client: OpenStackClient) -> Rights:
    skipped = client.context.request.skip_kinds
    listings = [listing for listing in _LISTINGS if client.has(listing.service) and listing.kind not in skipped]
    with ThreadPoolExecutor(len(listings) + 1) as pool:
        expiry = pool.submit(expiry_warnings, client)
        allowed = dict(zip(listings, pool.map(partial(_may_list, client), listings), strict=True))
    roles = {role.lower() for role in client.login.access.role_names}
    barred = [f"{_WRITES} (its only role is reader)"] if roles == {"reader"} else _barred_by_rules(client, listings)
    warnings = expiry.result()
    if not barred and not roles & _WRITING_ROLES:
        warnings.append(
            f"The login has no member role, only {', '.join(sorted(roles))}; it may be unable to write. "
            "If a write is refused, ask an admin for that role."
        )
    return Rights(
        proved=tuple(f"list {listing.what}" for listing in listings if allowed[listing]),
        missing=(*(f"list {listing.what}" for listing in listings if not allowed[listing]), *barred),
        unknown=() if barred else (_WRITES, "delete floating IPs"),
        warnings=tuple(warnings),
    )


def _may_list(client: OpenStackClient, listing: Listing) -> bool:
    try:
        ask = partial(client.get, listing.service, listing.path, params={"limit": 1})
        retrying(ask, client.context.deadline)
    except CloudError as error:
        # A service answers 401 to a request that an application credential's access rules do not allow.
        if status_of(error) in (401, 403):
            return False
        cause = f"The login works, but {listing.what} cannot be listed: {error}."
        if isinstance(error, UntrustedServiceCertificate):
            raise AccessFault(Fault.UNTRUSTED_CERTIFICATE, cause, "Add its CA to openstack_ca_cert.") from None
        fault = Fault.UNREACHABLE if isinstance(error, Retryable) else Fault.MISCONFIGURED
        raise AccessFault(fault, cause, f"To go on without checking them, add {listing.kind} to skip_kinds.") from None
    return True


def _barred_by_rules(client: OpenStackClient, listings: list[Listing]) -> list[str]:
    """The creates and deletes that an application credential's access rules do not allow."""
    try:
        rules = client.login.access.application_credential_access_rules
    except KeyError:
        return []
    return [
        f"{verb} {listing.what} (no access rule allows it)"
        for listing in (listings if rules else ())
        for method, verb in (("POST", "create"), ("DELETE", "delete"))
        if not any(rule["method"] == method and rule["service"] in SERVICES[listing.service].types for rule in rules)
        and (listing.kind, verb) != (kinds.IMAGE, "create")
    ]
