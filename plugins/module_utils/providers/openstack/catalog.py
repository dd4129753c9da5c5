"""Finds each service's address, in one region, without a discovery request."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from ...core.errors import AccessFault, Fault
from ...core.text import some


class Service(NamedTuple):
    # The official service type first, then the older ones that catalogs still use.
    types: tuple[str, ...]
    # Added to an endpoint that has no version in its path.
    version: str


SERVICES = {
    "keystone": Service(("identity",), "v3"),
    "neutron": Service(("network",), "v2.0"),
    "nova": Service(("compute",), "v2.1"),
    "octavia": Service(("load-balancer",), "v2"),
    "cinder": Service(("block-storage", "volumev3", "block-store", "volume"), "v3"),
    "glance": Service(("image",), "v2"),
    "designate": Service(("dns",), "v2"),
    "magnum": Service(("container-infrastructure-management", "container-infra", "container-infrastructure"), "v1"),
    "manila": Service(("shared-file-system", "sharev2"), "v2"),
    "swift": Service(("object-store",), "v1"),
    "barbican": Service(("key-manager",), "v1"),
    "heat": Service(("orchestration",), "v1"),
}
_VERSIONED = re.compile(r"[^/]/v\d+(\.\d+)?(/|$)")


class Catalog:
    def __init__(self, region: Any, access: Any, auth_url: str) -> None:
        self._config = region
        self._entries = access.service_catalog.catalog or []
        self.region_name = self._choose_region(region.get_region_name() or "")
        # None for a service that the region has, but not on the interface that we use.
        self.endpoints: dict[str, str | None] = {}
        for name, service in SERVICES.items():
            self._find(name, service)
        self.endpoints["keystone"] = _versioned(auth_url, "v3")

    def _listed(self, service_type: str) -> list[dict[str, Any]]:
        return [point for entry in self._entries if entry["type"] == service_type for point in entry["endpoints"]]

    def _choose_region(self, wanted: str) -> str:
        types = [kind for name, service in SERVICES.items() if name != "keystone" for kind in service.types]
        regions = sorted({_region_of(point) for kind in types for point in self._listed(kind)} - {""})
        if wanted in regions or (not wanted and len(regions) == 1):
            return wanted or regions[0]
        if not regions and any(self._listed(kind) for kind in types):
            return ""
        # With no endpoints, every listing would be empty and the cluster would seem to be gone.
        problem = f"has no services in region '{wanted}'" if wanted or not regions else "has several regions"
        raise AccessFault(
            Fault.MISCONFIGURED,
            f"Cloud '{self._config.name}' {problem}.",
            f"Set openstack_region_name to one of: {some(regions, 20)}." if regions else "Log in to a project.",
        )

    def _find(self, name: str, service: Service) -> None:
        for kind in service.types:
            if override := self._config.get_endpoint(kind):
                self.endpoints[name] = _versioned(override, service.version)
                return
        wanted = self._config.get_interface(service.types[0]) or "public"
        interfaces = [str(text).removesuffix("URL") for text in ([wanted] if isinstance(wanted, str) else wanted)]
        points = [p for kind in service.types for p in self._listed(kind) if _region_of(p) in ("", self.region_name)]
        if points:
            urls = (point["url"] for interface in interfaces for point in points if point["interface"] == interface)
            url = next(urls, None)
            self.endpoints[name] = _versioned(url, service.version) if url else None


def _region_of(endpoint: dict[str, Any]) -> str:
    return endpoint.get("region_id") or endpoint.get("region") or ""


def _versioned(url: str, version: str) -> str:
    url = url.rstrip("/")
    return url if _VERSIONED.search(url) else f"{url}/{version}"
