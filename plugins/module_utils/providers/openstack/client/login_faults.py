"""Explains why a login failed. The messages never quote the reply or the SDK's error, which could hold a secret."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from ....core.errors import AccessFault, Fault, Retryable, misconfigured
from ....core.http_status import is_transient

# Keystone gives a reason for a few refusals. The key is its wording, and the value is the fault, cause and fix.
_REASONS = {
    "password is expired": (
        Fault.EXPIRED_OR_REVOKED,
        "the password has expired",
        "Change it, then update clouds.yaml.",
    ),
    "cannot request a scope": (
        Fault.MISCONFIGURED,
        "an application credential is bound to its project and cannot name one",
        "Remove the project and domain from its auth settings, and unset OS_PROJECT_NAME and OS_PROJECT_ID.",
    ),
}
_CERTIFICATE_FLAWS = {
    "certificate has expired": (
        "it has expired",
        "Ask the cloud's operator to renew it, and check this machine's clock.",
    ),
    "not yet valid": ("it is not valid yet", "Check this machine's clock."),
    "mismatch|doesn't match": ("it is for another host", "Use the name that is on the certificate in auth_url."),
    "": ("no known CA signed it", "Set openstack_ca_cert, or cacert in clouds.yaml, to the CA that signed it."),
}


class Attempt(NamedTuple):
    cloud: str
    auth_url: str
    # The auth section. It holds secrets.
    settings: Mapping[str, Any]
    # True when the password was tried without a project, so a wrong project cannot be the cause.
    secret_alone: bool


def explain(error: Exception, attempt: Attempt) -> AccessFault | Retryable:
    from keystoneauth1 import exceptions

    status, text = getattr(error, "http_status", None) or 0, str(error)
    if isinstance(error, exceptions.MissingAuthMethods):
        fix = "Use an application credential, or auth_type v3multifactor."
        return _rejected(attempt, Fault.MISCONFIGURED, "the account needs a second factor", fix)
    if isinstance(error, exceptions.SSLError) or "SSL exception" in text:
        return _tls_fault(text, attempt.auth_url)
    if isinstance(error, exceptions.DiscoveryFailure) and (answered := re.search(r"\(HTTP (40[45])\)", text)):
        return _no_keystone(attempt.auth_url, int(answered[1]))
    if isinstance(error, (exceptions.ConnectionError, exceptions.DiscoveryFailure)):
        return Retryable("the connection was lost, or there is no Keystone there")
    if is_transient(status):
        return Retryable(f"it answered {status}")
    if isinstance(error, (exceptions.InvalidResponse, KeyError, ValueError)):
        return Retryable("it answered with something other than a token")
    if status in (401, 403) or (status == 404 and re.search(r"Could not find|Failed to validate token", text)):
        return _refusal(status, text, attempt)
    if status in (404, 405):
        return _no_keystone(attempt.auth_url, status)
    return misconfigured(
        f"The login to {attempt.auth_url} failed with {type(error).__name__}.",
        f"Check the auth settings of cloud '{attempt.cloud}': the user and the project each need a domain.",
    )


def _no_keystone(url: str, status: int) -> AccessFault:
    cause = f"There is no Keystone v3 at {url}: it answered {status}."
    return misconfigured(cause, "Correct auth_url in clouds.yaml.")


def _tls_fault(text: str, url: str) -> AccessFault | Retryable:
    if re.search("CERTIFICATE_VERIFY_FAILED|doesn't match", text):
        flaw, fix = next(found for words, found in _CERTIFICATE_FLAWS.items() if re.search(words, text))
        return AccessFault(Fault.UNTRUSTED_CERTIFICATE, f"The certificate of {url} is not trusted: {flaw}.", fix)
    if re.search("WRONG_VERSION_NUMBER|RECORD_LAYER_FAILURE", text):
        return misconfigured(f"{url} does not speak TLS.", "Check the scheme and port of auth_url.")
    if re.search("CERTIFICATE_REQUIRED|UNKNOWN_CA|BAD_CERTIFICATE|HANDSHAKE_FAILURE|PEM lib|KEY_VALUES", text):
        fix = "Check openstack_client_cert and openstack_client_key."
        return misconfigured(f"{url} wants a client certificate that it trusts.", fix)
    if "NO_CERTIFICATE_OR_CRL_FOUND" in text:
        fix = "Set openstack_ca_cert, or cacert in clouds.yaml, to a PEM file."
        return misconfigured("The CA file holds no certificate.", fix)
    return Retryable("the connection was lost during the TLS handshake")


def _refusal(status: int, text: str, attempt: Attempt) -> AccessFault:
    settings = attempt.settings
    for words, reason in _REASONS.items():
        if words in text:
            return _rejected(attempt, *reason)
    if "application_credential_secret" in settings:
        if status == 404:
            cause = "the application credential has been revoked, or never existed"
            return _rejected(attempt, Fault.EXPIRED_OR_REVOKED, cause, "Check its id, or create a new one.")
        cause = "the application credential has expired, or its secret is wrong (Keystone answers both alike)"
        fix = "See its expiry with: openstack application credential list."
        return _rejected(attempt, Fault.EXPIRED_OR_REVOKED, cause, fix + _typing_hint(settings))
    if "token" in settings:
        return _rejected(attempt, Fault.EXPIRED_OR_REVOKED, "the token has expired or was revoked", "Get a new one.")
    fix = "Correct that in clouds.yaml. A locked or disabled account looks the same." + _typing_hint(settings)
    if attempt.secret_alone and "password" in settings:
        return _rejected(attempt, Fault.WRONG_SECRET, "the password is wrong, or the user or its domain is", fix)
    cause = "the password or secret is wrong, or the user, domain or project is"
    return _rejected(attempt, Fault.WRONG_SECRET, cause, f"{fix} check_credentials.yml tells which.")


def _typing_hint(settings: Mapping[str, Any]) -> str:
    secret = str(settings.get("password") or settings.get("application_credential_secret"))
    return " The secret begins or ends with white space." if secret != secret.strip() else ""


def _rejected(attempt: Attempt, fault: Fault, cause: str, fix: str) -> AccessFault:
    who = f" of cloud '{attempt.cloud}'" if attempt.cloud not in ("", "defaults", "envvars") else ""
    return AccessFault(fault, f"Keystone at {attempt.auth_url} rejected the login{who}: {cause}.", fix)
