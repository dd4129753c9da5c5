"""Cinder's attachments. A volume's own record shows only the finished ones, but any of them stops its delete."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from ....core.errors import Blocked, CloudError, Forbidden, Gone
from ..client.replies import status_of
from ..client.session import OpenStackClient, Record, nova_version, segment

_VERSION = {"OpenStack-API-Version": "volume 3.27"}  # Ocata
ATTACHING_STATES = frozenset({"attaching", "detaching", "error_attaching", "error_detaching", "in-use", "reserved"})


class Attachment(NamedTuple):
    id: str
    # Empty when it was made for something other than a Nova server.
    server_id: str
    status: str


def finished(volume: Mapping[str, Any]) -> list[Attachment]:
    return [
        Attachment(entry.get("attachment_id") or "", entry.get("server_id") or "", "attached")
        for entry in volume["attachments"]
    ]


def may_have_unfinished(volume: Record) -> bool:
    return volume["status"] in ATTACHING_STATES and not (volume["status"] == "in-use" and volume["attachments"])


def by_volume(client: OpenStackClient, volumes: Sequence[Record]) -> dict[str, list[Attachment]]:
    """All attachments, by volume id. It is empty if Cinder is too old to show them, or its policy hides them."""
    query = {"all_tenants": 1} if client.visiting else {}
    only = {"volume_id": volumes[0]["id"]} if len(volumes) == 1 else {}
    found = defaultdict(list)
    try:
        for each in client.pages("cinder", "/attachments", "attachments", {**query, **only}, headers=_VERSION):
            found[each["volume_id"]].append(Attachment(each["id"], each.get("instance") or "", each["status"]))
    except CloudError as error:
        if status_of(error) not in (403, 404, 406):
            raise
    return found


def delete_dead(client: OpenStackClient, attachments: Sequence[Attachment], known_servers: Collection[str]) -> None:
    """Deletes the attachments, but only if Nova confirms that all their servers are gone.

    A 404 confirms it only for `known_servers`, which Nova has shown to this login.
    """
    for attachment in attachments:
        if not attachment.server_id and attachment.status != "reserved":
            raise Blocked("it is attached to a host outside Nova")
        server = attachment.server_id
        if server and not ((server in known_servers or nova_knows(client, server)) and _is_gone(client, server)):
            raise Blocked(f"it has an attachment to server {attachment.server_id}, which may still use it")
    for attachment in attachments:
        with suppress(Gone):
            client.request("cinder", "DELETE", f"/attachments/{segment(attachment.id)}", headers=_VERSION)


def nova_knows(client: OpenStackClient, server_id: str) -> bool:
    """Tells a deleted server from another project's, though reading either gives a member a 404.

    From microversion 2.21, Nova shows the actions of the project's own deleted servers, until it archives them.
    """
    if not client.has("nova"):
        return False
    try:
        client.get("nova", f"/servers/{segment(server_id)}/os-instance-actions", headers=nova_version("2.21"))
    except (Gone, Forbidden):
        return False
    except CloudError as error:
        if status_of(error) != 406:
            raise
        return False
    return True


def _is_gone(client: OpenStackClient, server_id: str) -> bool:
    try:
        return (
            client.has("nova") and client.get("nova", f"/servers/{segment(server_id)}")["server"]["status"] == "DELETED"
        )
    except Gone:
        return True
