"""Finds what the user named: flavors, images, networks, zones and volume types."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property

from ....core.errors import Forbidden, Gone, Refusal
from ....core.text import printable, some
from ..client.session import OpenStackClient, Record

_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def the_one(option: str, wanted: str, records: Iterable[Record]) -> Record:
    """The record whose id or exact name is `wanted`. Refuses if there is none or more than one."""
    records = list(records)
    found = [r for r in records if r["id"] == wanted.lower()] or [r for r in records if wanted in (r["id"], r["name"])]
    if len(found) == 1:
        return found[0]
    if found:
        problem, choices = f"'{wanted}' is the name of {len(found)} resources", [record["id"] for record in found]
    else:
        problem = f"'{wanted}' was not found" if wanted else "is not set"
        choices = sorted({record["name"] or record["id"] for record in records})
    fix = (
        f"Use one of: {some(choices, 10)}." if choices else "This project sees none. Ask the cloud's operator for one."
    )
    raise Refusal(printable(f"{option} {problem}."), printable(fix))


class Lookups:
    def __init__(self, client: OpenStackClient) -> None:
        self.client = client
        self._images: dict[str, Record] = {}

    @cached_property
    def _flavors(self) -> list[Record]:
        return list(self.client.pages("nova", "/flavors/detail", "flavors"))

    def flavor(self, wanted: str) -> Record:
        return the_one("flavor", wanted, self._flavors)

    def image(self, wanted: str) -> Record:
        if wanted not in self._images:
            field = "id" if _UUID.fullmatch(wanted.lower()) else "name"
            # A cloud may have thousands of images, so list them all only when the filtered listing finds nothing.
            found = self._active_images({field: wanted}) if wanted and ":" not in wanted else []
            self._images[wanted] = the_one("image", wanted, found or self._active_images({}))
        return self._images[wanted]

    def _active_images(self, filters: Record) -> list[Record]:
        return list(self.client.pages("glance", "/images", "images", {"status": "active", **filters}))

    def external_network(self, wanted: str) -> Record:
        return the_one("external_network", wanted, self._neutron("networks", {"router:external": True}))

    def network(self, wanted: str) -> Record:
        return the_one("fixed_network", wanted, self._usable(self._neutron("networks", {}), wanted))

    def subnet(self, wanted: str, network_id: str = "") -> Record:
        if not network_id:
            return the_one("fixed_subnet", wanted, self._usable(self._neutron("subnets", {}), wanted))
        subnets = self._neutron("subnets", {"network_id": network_id})
        candidates = [subnet for subnet in subnets if subnet["ip_version"] == 4] or subnets
        return candidates[0] if len(candidates) == 1 and not wanted else the_one("fixed_subnet", wanted, subnets)

    def _usable(self, records: list[Record], wanted: str) -> list[Record]:
        """An admin sees every project's resources. Keeps this project's, shared ones and one given by id."""
        if not self.client.is_admin:
            return records
        return [r for r in records if r["project_id"] == self.client.project_id or r.get("shared") or r["id"] == wanted]

    def _neutron(self, collection: str, filters: Record) -> list[Record]:
        return list(self.client.pages("neutron", f"/{collection}", collection.replace("-", "_"), filters))

    @cached_property
    def _security_groups(self) -> list[Record]:
        return self._neutron("security-groups", {"fields": ["id", "name", "project_id", "shared"]})

    def security_group(self, wanted: str) -> Record:
        return the_one("An entry of security_groups", wanted, self._usable(self._security_groups, wanted))

    def _zones(self, service: str) -> list[str]:
        return [
            zone["zoneName"] for zone in self.client.pages(service, "/os-availability-zone", "availabilityZoneInfo")
        ]

    @cached_property
    def compute_zones(self) -> list[str]:
        return self._zones("nova")

    @cached_property
    def volume_zones(self) -> list[str]:
        try:
            return self._zones("cinder")
        except (Forbidden, Gone):
            return []

    def check_zone(self, wanted: str, option: str) -> None:
        if "," in wanted and wanted not in self.compute_zones:
            raise Refusal(
                printable(f"{option} takes the name of one zone, and '{wanted[:80]}' looks like several."),
                "To spread nodes over several zones, use availability_zones.",
            )
        the_one(option, wanted, ({"id": zone, "name": ""} for zone in self.compute_zones))

    @cached_property
    def _volume_types(self) -> list[Record]:
        return list(self.client.pages("cinder", "/types", "volume_types"))

    def volume_type(self, wanted: str, option: str = "root_volume_type") -> Record:
        return the_one(option, wanted, self._volume_types)

    def type_name(self, wanted: str, option: str = "root_volume_type") -> str:
        """The name of the type that a new volume gets. Empty if that is a default which Cinder does not show."""
        return self.volume_type(wanted, option)["name"] if wanted else self._default_type

    @cached_property
    def _default_type(self) -> str:
        try:
            return str(self.client.get("cinder", "/types/default")["volume_type"]["name"])
        except (Forbidden, Gone):
            return ""
