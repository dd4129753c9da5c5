"""Reads a cluster's address and credentials from the options and from AWX's K8S_AUTH_ variables.

KUBECONFIG and ~/.kube/config are never read.
"""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from ....core.errors import Refusal, misconfigured
from ....core.files import is_content, named, path_of
from ....core.text import boolean, clean, printable, some
from ....domain.documents.reader import read_document
from .impersonation import IMPERSONATION_FIELDS, impersonation_headers

_NAMESPACE = re.compile(r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?")


@dataclass(frozen=True)
class ApiServer:
    # "management" or "workload", which is also the prefix of its options.
    role: str
    url: str
    # A kubeconfig with one cluster, one user and one context.
    config: Mapping[str, Any] = field(repr=False)
    # The folder that relative paths in the kubeconfig are resolved against.
    folder: str = ""
    # The headers for the kubeconfig's `as` fields, which the Kubernetes client ignores.
    impersonation: tuple[tuple[str, str], ...] = ()

    @property
    def proxy_url(self) -> str:
        return clean(self.config["clusters"][0]["cluster"].get("proxy-url"))


def checked_namespace(namespace: str, option: str) -> str:
    if namespace and not _NAMESPACE.fullmatch(namespace):
        fix = "A namespace has at most 63 lower-case letters, digits and hyphens."
        raise Refusal(f"{option} '{printable(namespace[:80])}' is not a namespace's name.", fix)
    return namespace


def management_settings(options: Mapping[str, Any]) -> ApiServer | None:
    # Send the token in K8S_AUTH_API_KEY only to the server in K8S_AUTH_HOST, never to another that an option names.
    server = clean(options.get("management_host"))
    same_server = server.rstrip("/") == clean(os.environ.get("K8S_AUTH_HOST")).rstrip("/")
    use_environment = not clean(options.get("management_kubeconfig")) and (
        not server or same_server or not os.environ.get("K8S_AUTH_HOST")
    )

    def given(name: str, *aliases: str) -> str:
        variables = [os.environ.get(f"K8S_AUTH_{key.upper()}") for key in (name, *aliases)] if use_environment else []
        return next(filter(None, map(clean, (options.get(f"management_{name}"), *variables))), "")

    path, host, token = given("kubeconfig"), given("host"), given("api_key")
    if not (path or host):
        return None
    cluster, user = _read(path, given("context"), "management") if path else ({}, {})
    if host:
        cluster["server"] = host
    if token:
        # As with kubectl --token, the token replaces the credentials, and `as` still applies.
        user = {key: user[key] for key in IMPERSONATION_FIELDS if key in user}
        user["token"] = re.sub(r"(?i)^bearer\s+", "", token)
    elif not path:
        raise misconfigured("The management cluster has a host but no token.", "Set management_api_key.")
    if authority := given("ca_cert", "ssl_ca_cert"):
        if is_content(authority):
            raise misconfigured("management_ca_cert holds a file's content, not a path.", "Give the CA file's path.")
        cluster.pop("certificate-authority-data", None)
        cluster["certificate-authority"] = str(path_of(authority).absolute())
    if verify := given("validate_certs", "verify_ssl"):
        cluster["insecure-skip-tls-verify"] = boolean(verify) is False
    return _settings("management", cluster, user, path)


def workload_settings(options: Mapping[str, Any]) -> ApiServer | None:
    path = clean(options.get("workload_kubeconfig"))
    return (
        _settings("workload", *_read(path, clean(options.get("workload_context")), "workload"), path) if path else None
    )


def _settings(role: str, cluster: dict[str, Any], user: dict[str, Any], path: str) -> ApiServer:
    server = clean(cluster.get("server")).rstrip("/")
    url = server if "://" in server else f"https://{server}"
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and "@" not in parts.netloc
    except ValueError:
        valid = False
    if not valid or not url.isprintable() or " " in url:
        raise misconfigured(f"The {role} cluster's address is not a URL.", "Give one such as https://api.example:6443.")
    if "insecure-skip-tls-verify" in cluster:
        # The Kubernetes client treats any non-empty string as true, even "false".
        cluster["insecure-skip-tls-verify"] = boolean(cluster["insecure-skip-tls-verify"]) is True
    if user.get("token") is not None:
        user["token"] = clean(user["token"])
        if not re.fullmatch(r"[!-~]*", user["token"]):
            raise misconfigured(f"The {role} cluster's token holds a space or a stray character.", "Copy it again.")
    config = {
        "current-context": role,
        "contexts": [{"name": role, "context": {"cluster": role, "user": role}}],
        "clusters": [{"name": role, "cluster": {**cluster, "server": url}}],
        "users": [{"name": role, "user": user}],
    }
    folder = str(path_of(path).absolute().parent) if path else ""
    return ApiServer(role, url, config, folder, impersonation_headers(user, role))


def _read(path: str, context: str, role: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """Returns the cluster and the user of a kubeconfig's context. Errors never quote the file, which holds secrets."""
    option = f"{role}_kubeconfig"
    try:
        document = read_document(path, option)
    except Refusal as refusal:
        raise misconfigured(refusal.cause, refusal.fix) from None
    contexts, clusters, users = (
        _entries(document, part, named(path, option)) for part in ("context", "cluster", "user")
    )
    if not contexts:
        fix = "Give a kubeconfig; one taken from a Secret must be decoded from base64 first."
        raise misconfigured(f"{option}: {path} has no contexts.", fix)
    name = context or clean(document.get("current-context")) or (next(iter(contexts)) if len(contexts) == 1 else "")
    if name not in contexts:
        problem = f"has no context '{name}'" if name else "has no current context"
        raise misconfigured(f"{option}: {path} {problem}.", printable(f"Set {role}_context to {some(contexts, 10)}."))
    chosen = {part: clean(contexts[name].get(part)) for part in ("cluster", "user")}
    for part, defined in (("cluster", clusters), ("user", users)):
        if chosen[part] not in defined and (chosen[part] or part == "cluster"):
            raise misconfigured(f"{option}: {path} lacks the {part} of context '{name}'.", "Correct the file.")
    return clusters[chosen["cluster"]], users.get(chosen["user"], {})


def _entries(document: Any, part: str, source: str) -> dict[str, dict[str, Any]]:
    listed = document.get(f"{part}s") if isinstance(document, dict) else None
    found: dict[str, dict[str, Any]] = {}
    for entry in listed if isinstance(listed, list) else ():
        if isinstance(entry, dict) and isinstance(entry.get(part), dict):
            name = clean(entry.get("name"))
            if found.setdefault(name, dict(entry[part])) != entry[part]:
                raise misconfigured(f"{source} has two {part}s named '{name[:80]}'.", "Rename or remove one.")
    return found
