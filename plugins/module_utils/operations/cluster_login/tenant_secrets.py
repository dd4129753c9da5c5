"""Reads the two Secrets that a tenant can write: a cluster's clouds.yaml and its kubeconfig.

Both formats can name files to read and programs to run. Only the fields that are listed here are copied out of them.
"""

from __future__ import annotations

import re
import ssl
from collections.abc import Iterable, Mapping
from typing import Any

from ...core.errors import misconfigured
from ...core.text import clean, some
from ...domain.capi.fields import dig
from ...domain.documents.reader import parse_document
from ...providers.kubernetes.client.api_server import ApiServer
from .identity import IdentityRef

_USER = ("username", "user_id", "user_domain_name", "user_domain_id")
_PROJECT = ("project_name", "project_id", "project_domain_name", "project_domain_id")
# For each way to log in: the field that holds its secret, and its other fields.
_LOGINS = {
    "v3applicationcredential": (
        "application_credential_secret",
        ("application_credential_id", "application_credential_name", *_USER),
    ),
    "v3password": ("password", (*_USER, *_PROJECT)),
    "v3token": ("token", _PROJECT),
}
# No braces: openstacksdk passes the URL and the region to str.format, which can read the process's own data.
_URL = re.compile(r"https?://[^\s{}@\\]+")
_REGION = re.compile(r"[^{}]*")
_KUBECONFIG_USER = ("client-certificate-data", "client-key-data", "token")


def openstack_login(data: Mapping[str, bytes], reference: IdentityRef, source: str) -> dict[str, Any]:
    """Returns the login under openstacksdk's names. `source` names the Secret in messages."""
    if "clouds.yaml" not in data:
        raise misconfigured(f"{source} has no key clouds.yaml", "Add that key.")
    clouds = dig(parse_document(data["clouds.yaml"], f"clouds.yaml in {source}"), "clouds")
    cloud = clouds.get(reference.cloud_name) if isinstance(clouds, Mapping) else None
    if not isinstance(cloud, Mapping) or not isinstance(cloud.get("auth"), Mapping):
        cause = f"{source} has no cloud '{reference.cloud_name}' with an auth section"
        raise misconfigured(cause, "Correct the Secret, or identityRef.cloudName.")
    given = cloud["auth"]
    auth_type = _auth_type(clean(cloud.get("auth_type")), given, source)
    secret, fields = _LOGINS[auth_type]
    auth = _texts(given, ("auth_url", secret, *fields), source)
    # gophercloud applies domain_name, domain_id or default_domain to both the user and the project.
    domain = _texts(given, ("domain_id", "domain_name", "default_domain"), source)
    for owner, name in (("user", "username"), ("project", "project_name")):
        if name in auth and domain and not {f"{owner}_domain_id", f"{owner}_domain_name"} & auth.keys():
            field, value = next(iter(domain.items()))
            auth[f"{owner}_domain_name" if field == "domain_name" else f"{owner}_domain_id"] = value
    if not _URL.fullmatch(auth.get("auth_url", "")):
        raise misconfigured(f"The auth_url in {source} is not a plain URL", "Give one such as https://id.example/v3.")
    region = reference.region or _texts(cloud, ["region_name"], source).get("region_name", "")
    if not _REGION.fullmatch(region):
        raise misconfigured(f"The region of {source} holds a brace", "Give the region's name.")
    # The plugins without a version also accept an auth_url that does not end in /v3.
    plugin = auth_type if auth_type == "v3applicationcredential" else auth_type.removeprefix("v3")
    return {"auth": auth, "auth_type": plugin, **({"region_name": region} if region else {})}


def _auth_type(named: str, auth: Mapping[str, Any], source: str) -> str:
    if named and f"v3{named.removeprefix('v3')}" not in _LOGINS:
        cause = f"{source} asks for the auth_type '{named[:60]}', which is not accepted from a Secret"
        raise misconfigured(cause, "Use a password, a token or an application credential.")
    present = [kind for kind, (secret, _) in _LOGINS.items() if auth.get(secret)]
    if not present:
        raise misconfigured(f"{source} holds no password, token or application credential", "Add one under auth.")
    return next((kind for kind in present if named and kind.endswith(named)), present[0])


def inline_authority(data: Mapping[str, bytes], source: str) -> str:
    """The PEM text under the Secret's key cacert. Templates often leave that key blank."""
    pem = clean(data.get("cacert", b"").decode("ascii", "ignore"))
    try:
        if pem:
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=pem)
    except (ssl.SSLError, ValueError):
        raise misconfigured(f"The cacert in {source} is not a PEM certificate", "Put the CA itself there.") from None
    return pem


def workload_server(data: Mapping[str, bytes], source: str) -> ApiServer:
    document = parse_document(data.get("value", b""), source)
    context = _entry(document, "context", dig(document, "current-context"))
    cluster, user = (_entry(document, part, context.get(part)) for part in ("cluster", "user"))
    server = _texts(cluster, ("server", "certificate-authority-data"), source)
    url = server.get("server", "").rstrip("/")
    if not (url.startswith("https://") and _URL.fullmatch(url)):
        raise misconfigured(f"{source} has no kubeconfig with an https server under the key value")
    login = _texts(user, _KUBECONFIG_USER, source)
    if not login:
        raise misconfigured(f"{source} has none of {some(_KUBECONFIG_USER)}; its files and exec plugins are not used")
    config = {
        "current-context": "workload",
        "contexts": [{"name": "workload", "context": {"cluster": "workload", "user": "workload"}}],
        "clusters": [{"name": "workload", "cluster": {**server, "server": url}}],
        "users": [{"name": "workload", "user": login}],
    }
    return ApiServer("workload", url, config)


def _entry(document: Any, part: str, name: object) -> Mapping[str, Any]:
    listed = dig(document, f"{part}s")
    entries = listed if isinstance(listed, list) else []
    found = [dig(entry, part) for entry in entries if dig(entry, "name") == name or (not name and len(entries) == 1)]
    return found[0] if found and isinstance(found[0], Mapping) else {}


def _texts(section: Mapping[str, Any], fields: Iterable[str], source: str) -> dict[str, str]:
    given = {field: section[field] for field in fields if section.get(field) not in (None, "")}
    for field, value in given.items():
        if isinstance(value, (bool, list, Mapping)):
            raise misconfigured(f"The {field} in {source} is not text", "Put it in quotes.")
    return {field: str(value) for field, value in given.items()}
