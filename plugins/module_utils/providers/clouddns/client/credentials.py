"""Which Google credentials and project a run uses. Nothing here contacts a server or imports the SDK."""

from __future__ import annotations

import json
import os
import re
import ssl
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from ....core.errors import Refusal, misconfigured
from ....core.files import is_content, path_of, read_json
from ....core.text import clean

PUBLIC_ENDPOINT = "https://dns.googleapis.com"
_TOKEN_URI = "https://oauth2.googleapis.com/token"
# Each source of credentials: its option, its kind, and the variables that stand in for the option.
_SOURCES = (
    ("dns_service_account_file", "serviceaccount", ("GCP_SERVICE_ACCOUNT_FILE", "GCE_CREDENTIALS_FILE_PATH")),
    ("dns_service_account_contents", "serviceaccount", ("GCP_SERVICE_ACCOUNT_CONTENTS",)),
    ("dns_access_token", "accesstoken", ("GCP_ACCESS_TOKEN",)),
    ("dns_service_account_file", "serviceaccount", ("GOOGLE_APPLICATION_CREDENTIALS",)),
)
_NEW_KEY = "Download a JSON key of the service account."


@dataclass(frozen=True)
class GoogleLogin:
    """The project and credentials for Cloud DNS. Without `key` and `token`, Google's default credentials are used."""

    project: str
    endpoint: str
    verify: bool | str
    key: Mapping[str, Any] | None = field(default=None, repr=False)
    token: str = field(default="", repr=False)

    @classmethod
    def parse(cls, options: Mapping[str, Any]) -> GoogleLogin:
        key, token = _secret(options)
        project = clean(options.get("dns_project")) or _environment("GCP_PROJECT", "GCE_PROJECT")[1]
        project = (project or clean((key or {}).get("project_id"))).lower()
        if not re.fullmatch(r"[a-z0-9][a-z0-9.:-]{0,99}", project):
            cause = f"'{project[:100]}' is not a Google project id." if project else "No Google project is named."
            raise misconfigured(cause, "Set dns_project to the project's id, not its display name.")
        return cls(project, _endpoint(clean(options.get("dns_endpoint"))), _verify(options), key, token)


@dataclass(frozen=True)
class GoogleProject:
    """The dns_project option alone, for a run that needs no Google credentials."""

    id: str

    @classmethod
    def parse(cls, options: Mapping[str, Any]) -> GoogleProject:
        return cls(clean(options.get("dns_project")))


def _environment(*variables: str) -> tuple[str, str]:
    return next(((name, value) for name in variables if (value := clean(os.environ.get(name)))), ("", ""))


def _secret(options: Mapping[str, Any]) -> tuple[dict[str, Any] | None, str]:
    kind = clean(options.get("dns_auth_kind"))
    given = list({option: options[option] for option, _, _ in _SOURCES if options.get(option)}.items())
    if len(given) > 1:
        raise misconfigured(f"{given[0][0]} and {given[1][0]} are both set.", "Give one of them.")
    kind = kind or ("" if given else _environment("GCP_AUTH_KIND")[1].lower())
    if kind == "application":
        return None, ""
    for option, its_kind, variables in _SOURCES:
        origin, value = (option, options.get(option)) if given else _environment(*variables)
        if value and kind in ("", its_kind):
            return (None, _token(value, origin)) if its_kind == "accesstoken" else (_key(option, value, origin), "")
    raise misconfigured(
        f"No Google credentials{f' of the kind {kind}' if kind else ''} are given.",
        "Set dns_service_account_file, dns_service_account_contents or dns_access_token, "
        "or ask for Google's default credentials with dns_auth_kind=application.",
    )


def _token(value: object, origin: str) -> str:
    token = clean(value).removeprefix("Bearer ")
    if not re.fullmatch(r"[!-~]+", token):
        raise misconfigured(f"{origin} is not one access token.", "Give what gcloud auth print-access-token prints.")
    return token


def _key(option: str, value: Any, origin: str) -> dict[str, Any]:
    if option.endswith("_file") and is_content(value):
        raise misconfigured(f"{origin} holds a key, not a path.", "Use dns_service_account_contents for it.")
    try:
        if option.endswith("_file"):
            key = read_json(value, origin)
        else:
            # Not strict: a pasted key often has real line breaks inside its private_key.
            key = value if isinstance(value, Mapping) else json.loads(clean(value), strict=False)
    except Refusal as refusal:
        raise misconfigured(refusal.cause, _NEW_KEY) from None
    except (ValueError, RecursionError):
        raise misconfigured(f"{origin} is not valid JSON.", _NEW_KEY) from None
    if not isinstance(key, Mapping) or key.get("type", "service_account") != "service_account":
        fix = "For a user's or a federated login, set dns_auth_kind=application."
        raise misconfigured(f"{origin} is not a service account's key.", f"{_NEW_KEY} {fix}")
    fields = {name: clean(text) if isinstance(text, str) else text for name, text in key.items() if text}
    for name in ("client_email", "private_key"):
        if not isinstance(fields.get(name), str):
            raise misconfigured(f"The key in {origin} has no {name}.", _NEW_KEY)
    fields["private_key"] = fields["private_key"].replace("\\n", "\n").replace("\xa0", " ")
    return fields | {"token_uri": _url(str(fields.get("token_uri", _TOKEN_URI)), f"token_uri in {origin}")}


def _endpoint(typed: str) -> str:
    url = _url(typed if "://" in typed else f"https://{typed}", "dns_endpoint") if typed else PUBLIC_ENDPOINT
    return url.rstrip("/").removesuffix("/dns/v1")


def _url(url: str, what: str) -> str:
    try:
        parts = urlsplit(url)
        valid = parts.hostname and parts.port != 0 and not (parts.username or parts.query or " " in url)
    except ValueError:
        valid = False
    if not valid or parts.scheme not in ("http", "https"):
        raise misconfigured(f"{what} is not the address of an API.", f"Give one like {PUBLIC_ENDPOINT}.")
    if parts.scheme == "http" and parts.hostname not in ("127.0.0.1", "::1", "localhost"):
        raise misconfigured(f"{what} would send a secret unencrypted.", "Use https.")
    return url


def _verify(options: Mapping[str, Any]) -> bool | str:
    if options.get("dns_validate_certs") is False:
        return False
    if not options.get("dns_ca_cert"):
        return True
    if is_content(options["dns_ca_cert"]):
        raise misconfigured("dns_ca_cert holds a file's content, not a path.", "Give the CA file's path.")
    path = path_of(options["dns_ca_cert"])
    if not path.exists():
        raise misconfigured(f"dns_ca_cert: {path} does not exist.", "Check the path.")
    try:
        ssl.create_default_context(cafile=None if path.is_dir() else path)
    except OSError:
        raise misconfigured(f"dns_ca_cert: {path} holds no certificate that can be read.", "Give a PEM file.") from None
    return str(path)
