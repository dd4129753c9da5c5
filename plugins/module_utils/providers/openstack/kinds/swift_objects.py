"""Reads the objects in a Swift container: their versions, and where large objects keep their segments."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, unquote

from ....core.errors import Gone, Retryable
from ..client.session import OpenStackClient, Record, segment

# HTTP libraries resolve "." and ".." in a path, so a request for such a name would reach the parent.
UNADDRESSABLE = (".", "..")


def pages(client: OpenStackClient, container: str = "", versions: bool = False) -> Iterator[list[Record]]:
    """Yields pages of a container's objects, or of the account's containers when `container` is empty."""
    path, marker = f"/{segment(container)}" if container else "", {"marker": ""}
    while True:
        query = {"format": "json", **marker, **({"versions": ""} if versions else {})}
        try:
            reply = client.request("swift", "GET", path, params=query)
            page = [{**entry, "name": entry["name"]} for entry in reply.json()] if reply.content else []
        except Gone:
            return  # Swift creates an account only at its first write
        except (ValueError, TypeError, KeyError):
            raise Retryable(f"swift GET {path} answered with something other than a listing") from None
        if not page or _marker(page[-1]) == marker:
            return
        yield page
        marker = _marker(page[-1])


def _marker(entry: Record) -> dict[str, str]:
    return {"marker": entry["name"], **({"version_marker": entry["version_id"]} if "version_id" in entry else {})}


def is_addressable(entry: Record) -> bool:
    return not any(part in UNADDRESSABLE for part in entry["name"].split("/"))


def request(client: OpenStackClient, method: str, container: str, entry: Record, **query: str) -> Any:
    """Sends a request about one entry of a listing. Returns None if that object is gone."""
    version = {"version-id": entry["version_id"]} if "version_id" in entry else {}
    path = f"/{segment(container)}/{quote(entry['name'])}"
    try:
        return client.request("swift", method, path, params={**query, **version})
    except Gone:
        return None


def may_be_large(entry: Record) -> bool:
    """A listing shows a static large object's etag, and gives a dynamic one a size of 0."""
    return "slo_etag" in entry or not entry.get("bytes")


def segments_of(client: OpenStackClient, container: str, entry: Record) -> list[tuple[str, str]]:
    """Each container that holds the object's segments, with a segment's name or the prefix of their names."""
    as_manifest = {"multipart-manifest": "get"}
    head = request(client, "HEAD", container, entry, **as_manifest) if is_addressable(entry) else None
    headers, paths = head.headers if head else {}, []
    if "X-Object-Manifest" in headers:
        paths = [unquote(headers["X-Object-Manifest"])]
    elif headers.get("X-Static-Large-Object", "").lower() == "true":
        manifest = request(client, "GET", container, entry, **as_manifest)
        paths = [part["name"] for part in (manifest.json() if manifest else ()) if "name" in part]
    return [(place, name) for place, _, name in (path.lstrip("/").partition("/") for path in paths)]
