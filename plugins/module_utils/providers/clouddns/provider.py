"""The Google Cloud DNS provider: it logs in and checks the login's permissions."""

from __future__ import annotations

from collections.abc import Mapping

from ...core.discovery.provider import Context, Provider, Rights
from ...core.errors import AccessFault, CloudError, Fault, Retryable
from ...core.text import some
from ...core.timing import retrying
from ...domain.dns import names
from ...domain.dns.settings import DnsSettings
from ..dns.kinds import dns_kinds
from .client.credentials import PUBLIC_ENDPOINT, GoogleLogin, GoogleProject
from .client.google import CloudDnsClient, Denied, LoginRefused, UntrustedGoogleEndpoint
from .kinds.backend import NAME, CloudDns

_NEEDED = [
    "dns.managedZones.get",
    "dns.resourceRecordSets.list",
    "dns.changes.create",
    "dns.changes.get",
    "dns.resourceRecordSets.create",
    "dns.resourceRecordSets.update",
    "dns.resourceRecordSets.delete",
]
_DELETE_ZONE = "dns.managedZones.delete"
_MOST_ZONES_ASKED = 10


class CloudDnsProvider(Provider):
    name = NAME

    def __init__(self, context: Context) -> None:
        self.context = context
        self.settings = context.request.settings.of(DnsSettings)
        skipped = self.settings.skips_dns(context.request.name)
        self.login = None if skipped else context.request.settings.of(GoogleLogin)
        self.backend: CloudDns | None = None

    def connect(self) -> None:
        if self.login is None:
            return
        self.backend = backend = CloudDns(CloudDnsClient(self.login, self.context))
        try:
            retrying(lambda: backend.client.get("/managedZones", maxResults=1), self.context.deadline)
        except CloudError as error:
            raise _fault(error, self.login) from None
        self.kinds = dns_kinds(backend, self.context)

    def place(self) -> Mapping[str, str]:
        if self.login is None:
            return {"endpoint": PUBLIC_ENDPOINT, "project": self.context.request.settings.of(GoogleProject).id}
        return {"endpoint": self.login.endpoint, "project": self.login.project}

    def login_names(self) -> Mapping[str, str | None]:
        if self.login is None:
            return {}
        return {"user": (self.login.key or {}).get("client_email"), "project_name": self.login.project}

    def rights(self) -> Rights:
        if self.backend is None:
            return Rights(warnings=("A gossip cluster has no DNS records, so Cloud DNS was not contacted.",))
        backend, deadline, listed = self.backend, self.context.deadline, "dns.managedZones.list"
        zones = [zone for zone in retrying(backend.zones, deadline) if self.settings.admits(zone)]
        domain = self.settings.domain_of(self.context.request.name)
        asked = ([zone for zone in zones if names.within(domain, zone.apex)] or zones)[:_MOST_ZONES_ASKED]
        try:
            grants = retrying(
                lambda: [backend.client.granted(z.name, [*_NEEDED, _DELETE_ZONE]) for z in asked], deadline
            )
        except CloudError:
            grants = []
        if not grants:  # Google can test permissions only on a zone, and no zone answered.
            return Rights(proved=(listed,), unknown=tuple(_NEEDED))
        anywhere = set().union(*grants)
        warnings = [
            f"In zone {zone}, the login lacks {some(lacking, 10)}. Grant that if the cluster has records there."
            for zone, granted in zip(asked, grants, strict=True)
            if (lacking := [right for right in _NEEDED if right in anywhere - granted])
        ]
        if _DELETE_ZONE not in anywhere:
            warnings.append(f"The login lacks {_DELETE_ZONE}, which is needed only if the cluster owns a zone.")
        missing = tuple(right for right in _NEEDED if right not in anywhere)
        return Rights((listed, *sorted(anywhere)), missing, warnings=tuple(warnings))

    def close(self) -> None:
        if self.backend:
            self.backend.client.close()


def _fault(error: CloudError, login: GoogleLogin) -> AccessFault:
    cause, project = f"{str(error).rstrip('.')}.", login.project
    if isinstance(error, LoginRefused):
        fix = "A token lasts an hour: get a new one." if login.token else "It may be revoked: create a new key."
        if not (login.token or login.key):
            fix = "Log in again with gcloud auth application-default login, or renew the federated login's token."
        return AccessFault(Fault.EXPIRED_OR_REVOKED, cause, fix)
    if isinstance(error, UntrustedGoogleEndpoint):
        return AccessFault(
            Fault.UNTRUSTED_CERTIFICATE,
            f"Cloud DNS: {cause}",
            "Set dns_ca_cert to the certificate of the CA that signed it.",
        )
    if isinstance(error, Retryable):
        return AccessFault(Fault.UNREACHABLE, f"Cannot reach Cloud DNS: {cause}", "Check dns_endpoint and the network.")
    if not isinstance(error, Denied):
        return AccessFault(Fault.UNKNOWN_PROJECT, cause, f"Check dns_project ({project}) and dns_endpoint.")
    if error.reasons & {"accessNotConfigured", "SERVICE_DISABLED"}:
        fix = f"Switch it on: gcloud services enable dns.googleapis.com --project {project}"
        return AccessFault(Fault.MISCONFIGURED, f"The Cloud DNS API is switched off in project {project}.", fix)
    if "CONSUMER_INVALID" in error.reasons:
        return AccessFault(Fault.UNKNOWN_PROJECT, f"Google knows no project {project}.", "Check dns_project.")
    cause = f"The login lacks dns.managedZones.list in project {project}, or there is no such project. {cause}"
    return AccessFault(Fault.MISSING_RIGHT, cause, "Check dns_project, and grant the role roles/dns.admin there.")
