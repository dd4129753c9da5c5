"""Turns a kubeconfig's `as` fields into request headers. Without them a run would have the login's own rights."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from ....core.errors import misconfigured

_HEADERS = {"as": "Impersonate-User", "as-uid": "Impersonate-Uid", "as-groups": "Impersonate-Group"}
IMPERSONATION_FIELDS = (*_HEADERS, "as-user-extra")


def impersonation_headers(user: Mapping[str, Any], role: str) -> tuple[tuple[str, str], ...]:
    extra = user.get("as-user-extra") or {}
    if not isinstance(extra, Mapping):
        raise misconfigured(f"as-user-extra in {role}_kubeconfig is not a dictionary.")
    given = {header: user.get(key) for key, header in _HEADERS.items()}
    given |= {f"Impersonate-Extra-{quote(str(key), safe='')}": values for key, values in extra.items()}
    headers = [
        (header, value)
        for header, values in given.items()
        for value in (values if isinstance(values, list) else [values])
        if value not in (None, "")
    ]
    if not all(isinstance(value, str) and value.isprintable() for _, value in headers):
        raise misconfigured(
            f"One of the `as` fields in {role}_kubeconfig is not one line of text.", "Put it in quotes."
        )
    if headers and not (user.get("as") and isinstance(user["as"], str)):
        raise misconfigured(f"{role}_kubeconfig asks for impersonation, but names no user.", "Set `as` to one name.")
    # http.client writes headers as Latin-1, and the API server reads them as UTF-8.
    return tuple((header, value.encode().decode("latin-1")) for header, value in headers)
