"""Servers."""

from __future__ import annotations

import math
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from ....core import marks
from ....core.discovery.capabilities import AddsLinks, AddsRemarks, Detachable, Markable, Repairable, Sparing
from ....core.errors import Blocked, CloudError, Conflict, Forbidden, Gone, Retryable
from ....core.marks import Mark
from ....core.model import Link, LinkType, Ref, Resource, Role
from ....core.planning.plan import Step
from ....core.remedy import Remedy, Repair, Stuck, Who
from ....core.resource_graph import ResourceGraph
from ....core.text import moment
from ....core.unknown import Unknown, known
from ....domain.capi.stage import Stage
from ....domain.openstack import kinds
from ....domain.openstack.details import ServerDetails
from ..client.session import OpenStackClient, Record, nova_version, segment
from . import states
from .rest import outdated
from .stateful import MOST_DELETES, StatefulKind, for_id

# The first version that can change delete_on_termination on an attached volume (Ussuri).
SPARING_VERSION = "2.85"
# A listing without details is cheap but shows no state. While we wait for deletes, we read details this often.
DETAILED_POLL_SECONDS = 30
# Nova lists a deleted server until its host has released the quota. We wait this long for that.
QUOTA_RELEASE_SECONDS = 120
_VOLUMES = "os-extended-volumes:volumes_attached"
SOFT_DELETED = "SOFT_DELETED"
# Nova lists soft-deleted servers for a project member only among the servers that changed since some time.
_SOFT_DELETED_QUERY = {"status": SOFT_DELETED, "changes-since": "1970-01-01T00:00:00Z"}
_FORCE = Repair("force-deleted, because Nova had only soft-deleted it")
_ADMIN_FORCE = Remedy(Who.ADMIN, "force its delete", "openstack server delete --force {id}")


def made_no_earlier(resource: Resource, server: Resource) -> bool:
    made, booted = moment(resource.created_at), moment(server.created_at)
    return made is None or booted is None or made >= booted


def _is_described(port: Resource) -> bool:
    """Whether the description holds more than keep marks.

    Nova gives its own ports no description, but a user may add a keep mark to one.
    """
    keep_keys = {mark.key for mark in marks.in_description(port.seen_description) if mark.is_keep_mark}
    return bool(marks.without(port.seen_description, {*keep_keys, marks.RELEASED, marks.EXPIRES}))


class Servers(StatefulKind, AddsLinks, AddsRemarks, Detachable, Markable, Repairable, Sparing):
    name, member = kinds.SERVER, "server"
    role = Role.NODE
    service, path, collection, listing_suffix = "nova", "/servers", "servers", "/detail"
    table = states.SERVER
    priority = 3
    links_owners = True
    mark_fields = ("description", "tags")
    _last_detailed_poll = -math.inf

    def __init__(self, client: OpenStackClient) -> None:
        super().__init__(client)
        # The servers whose delete turned out to be soft during this run.
        self._forced: set[Ref] = set()
        # Each server and volume for which Nova has accepted a detach.
        self._detaching: set[tuple[Ref, Ref]] = set()

    def filters(self) -> Mapping[str, Any]:
        return {"all_tenants": 1, "tenant_id": self.client.project_id} if self.client.visiting else {}

    def list(self) -> Iterable[Resource]:
        return {server.ref: server for server in (*super().list(), *self._soft_deleted())}.values()

    def reread(self, resources: Sequence[Resource]) -> Iterable[Resource]:
        found = {server.ref: server for server in super().reread(resources)}
        if len(resources) > self.most_single_reads and any(each.ref not in found for each in resources):
            found.update((server.ref, server) for server in self._soft_deleted())
        return found.values()

    def _soft_deleted(self) -> Iterator[Resource]:
        records = self.records(**self.filters(), **_SOFT_DELETED_QUERY)
        return self.resources(record for record in records if record["status"] == SOFT_DELETED)

    def resource(self, record: Record) -> Resource | None:
        if record["status"] == "DELETED":
            return None
        if "metadata" not in record:
            raise Retryable(f"nova shows only part of server {record['id']}: its cell is down")
        ref, volumes = self.ref(record), [Ref(kinds.VOLUME, volume["id"]) for volume in record.get(_VOLUMES) or ()]
        links = [Link(ref, link_type, volume) for volume in volumes for link_type in (LinkType.USES, LinkType.HOLDS)]
        if record.get("image"):
            links.append(Link(ref, LinkType.USES, Ref(kinds.IMAGE, record["image"]["id"])))
        addresses = [entry for entries in (record.get("addresses") or {}).values() for entry in entries]
        return self.build(
            record,
            links=tuple(links),
            details=ServerDetails(
                key_name=record.get("key_name") or "",
                boots_from_image=bool(record.get("image")),
                launched_at=record.get("OS-SRV-USG:launched_at") or "",
                cores=int((record.get("flavor") or {}).get("vcpus") or 0),
                addresses=tuple(entry["addr"] for entry in addresses),
            ),
            # User data and the admin password are secrets, so they are dropped here.
            facts={key: value for key, value in record.items() if "user_data" not in key and key != "adminPass"},
            handles=tuple(entry["addr"] for entry in addresses if entry.get("OS-EXT-IPS:type") != "floating"),
            created_at=record["created"],
            cascade=self._cascade(record),
            lock=self._lock(record),
            markable=True,
            **self._by_state(record),
        )

    def _by_state(self, record: Record) -> dict[str, Any]:
        task = record.get("OS-EXT-STS:task_state") or ""
        state = task if task in self.table.deleting else record["status"]
        # A server that is rebuilt after an error has the status REBUILD.
        frozen = record["status"] in states.SERVER_FROZEN or record.get("OS-EXT-STS:vm_state") == "error"
        fields = {"state": state, "frozen": frozen, **self.states.fields(record["id"], state, record.get("updated"))}
        return {**fields, "leaving": True, "repair": _FORCE} if state == SOFT_DELETED else fields

    def _cascade(self, record: Record) -> tuple[Ref, ...] | Unknown:
        if _VOLUMES not in record or not all("delete_on_termination" in volume for volume in record[_VOLUMES]):
            return self.unsent("delete-on-termination flags")
        return tuple(Ref(kinds.VOLUME, volume["id"]) for volume in record[_VOLUMES] if volume["delete_on_termination"])

    def _lock(self, record: Record) -> str | Unknown:
        if "locked" not in record:
            return self.unsent("lock")
        return "it is locked; unlock it with `openstack server unlock`" if record["locked"] else ""

    def _fetch(self, id: str) -> Iterator[Resource]:
        """Also returns another project's server, because it blocks the delete of a port or volume that it uses."""
        return self._by_id(id)

    def links(self, graph: ResourceGraph) -> Iterator[Link]:
        """Links each server to the ports that Nova probably created for it.

        Nova deletes those ports with the server, or when they are detached, but does not show which they are.
        """
        for server in graph.of_kind(self.name):
            for port in graph.targets(server.ref, LinkType.USES, kinds.PORT):
                if (
                    made_no_earlier(port, server)
                    and not _is_described(port)
                    and not graph.sources(port.ref, LinkType.USES, kinds.TRUNK)
                ):
                    yield Link(port.ref, LinkType.WANTS, server.ref)
                    if port.incidental or (not port.name and marks.values(port, marks.OWNER)):
                        yield Link(server.ref, LinkType.TAKES, port.ref)

    def poll(self, waited: Mapping[Ref, float], resources: Sequence[Resource]) -> Iterable[Resource]:
        detailed: dict[Ref, Resource] = {}
        if min(max(waited.values()), time.monotonic() - self._last_detailed_poll) > DETAILED_POLL_SECONDS:
            self._last_detailed_poll = time.monotonic()
            detailed = {server.ref: server for server in self.reread(resources)}
            resources = [r for r in resources if r.ref in detailed or waited[r.ref] < QUOTA_RELEASE_SECONDS]
        present = {record["id"] for record in self.client.pages("nova", self.path, self.collection, self.filters())}
        leaving = (Resource(r.provider, r.ref, state="deleting", leaving=True) for r in resources if r.id in present)
        hidden = self._soft_deleted() if any(r.id not in present for r in resources) else ()
        return [*(detailed.get(server.ref, server) for server in leaving), *(s for s in hidden if s.ref in waited)]

    def stalled(self, resource: Resource, waited: float) -> Exception | None:
        if not resource.repair:
            return super().stalled(resource, waited)
        if self.states.deletes[resource.id] > MOST_DELETES:
            return Stuck("it stays soft-deleted", for_id(_ADMIN_FORCE, resource.id))
        return Retryable("Nova only soft-deleted it")

    def delete(self, resource: Resource) -> None:
        """Nova shows that it soft-deletes only after the first delete, so the second one here is forced."""
        if resource.repair:
            self.repair(resource)
            self._forced.add(resource.ref)
        else:
            super().delete(resource)

    def repair(self, resource: Resource) -> None:
        try:
            if resource.repair:
                self.client.request("nova", "POST", f"{self.path_of(resource)}/action", {"forceDelete": None})
        except Forbidden:
            cause = "Nova keeps it soft-deleted for a time, and this login is not allowed to force the delete"
            raise Stuck(cause, for_id(_ADMIN_FORCE, resource.id)) from None

    def remarks(self) -> Mapping[Ref, str]:
        return dict.fromkeys(self._forced, _FORCE.action)

    def detach(self, resource: Resource, step: Step) -> None:
        """Nova detaches in the background, so this raises Conflict until the server shows none of the volumes."""
        attached = [volume for volume in step.detach_from if any(link.target == volume for link in resource.links)]
        for volume in (volume for volume in attached if (resource.ref, volume) not in self._detaching):
            with suppress(Gone):
                path = f"{self.path_of(resource)}/os-volume_attachments/{segment(volume.id)}"
                self.client.request("nova", "DELETE", path)
            self._detaching.add((resource.ref, volume))
        if attached:
            raise Conflict(f"volume {attached[0].id} is still attached")

    def spare(self, resource: Resource, refs: Sequence[Ref]) -> None:
        at_risk = self._in_cascade(resource, refs)
        for volume in at_risk:
            self._spare_volume(f"{self.path_of(resource)}/os-volume_attachments/{segment(volume.id)}", volume)
        for fresh in self.reread([resource]) if at_risk else ():
            if still := self._in_cascade(fresh, refs):
                raise Conflict(f"volume {still[0].id} would still be deleted with it")

    @staticmethod
    def _in_cascade(server: Resource, refs: Sequence[Ref]) -> Sequence[Ref]:
        return [volume for volume in known(server.cascade) if volume in refs]

    def _spare_volume(self, path: str, volume: Ref) -> None:
        body = {"volumeAttachment": {"volumeId": volume.id, "delete_on_termination": False}}
        ways = [("PUT", body, SPARING_VERSION), ("DELETE", None, "2.1")]
        # A save leaves the cluster running, so it must not detach a disk from a node.
        keeps_running = self.client.context.request.settings.of(Stage) is Stage.SAVE
        for method, sent, version in ways[:1] if keeps_running else ways:
            try:
                self.client.request("nova", method, path, sent, headers=nova_version(version))
            except Retryable:
                raise
            except Gone:
                return  # `spare` reads the server again to check that the volume is safe
            except CloudError as error:
                refusal = error
            else:
                return
        raise Blocked(
            f"its delete would also remove volume {volume.id}, which must stay and cannot be detached: {refusal}"
        )

    def mark(self, resource: Resource, add: Sequence[Mark], remove: Sequence[str] = ()) -> None:
        """Writes marks to metadata, because a Nova tag holds only 60 characters.

        An existing owner tag stays, since it names the same cluster.
        """
        if resource.frozen and resource.state != "BUILD":
            raise Blocked(f"Nova cannot change a server's metadata while its status is {resource.state}")
        self.write_metadata(resource, add, remove)
        replaced = [mark for mark in add if mark.key != marks.OWNER]
        self.drop_tags(
            resource, [tag for tag in outdated(resource.seen_tags, replaced, remove) if marks.parse(tag) not in add]
        )
