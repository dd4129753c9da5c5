"""Finds each service's address in one region, with keystoneauth's version discovery."""

from __future__ import annotations

import re
import threading
from typing import Any, NamedTuple

from ....core.errors import CloudError, Retryable, misconfigured
from ....core.text import some


class Service(NamedTuple):
    # The official service type first, then the older ones that catalogs still use.
    types: tuple[str, ...]
    # The oldest version that we can use, as the service's path spells it.
    version: str


SERVICES = {
    "keystone": Service(("identity",), "v3"),
    "neutron": Service(("network",), "v2.0"),
    # Nova's /v2 ignores microversions, so it shows no tags, locks or delete-on-termination flags.
    "nova": Service(("compute",), "v2.1"),
    "octavia": Service(("load-balancer",), "v2"),
    "cinder": Service(("block-storage", "volumev3", "block-store", "volumev2", "volume"), "v3"),
    "glance": Service(("image",), "v2"),
    "designate": Service(("dns",), "v2"),
    "magnum": Service(("container-infrastructure-management", "container-infra", "container-infrastructure"), "v1"),
    "manila": Service(("shared-file-system", "sharev2"), "v2"),
    "swift": Service(("object-store",), "v1"),
    "barbican": Service(("key-manager",), "v1"),
    "heat": Service(("orchestration",), "v1"),
}
# An endpoint override may hold these, as keystoneauth and Keystone's own catalog allow.
_PLACEHOLDER = re.compile(r"[%$]\((project_id|tenant_id|user_id)\)s")


class ServiceEndpoint(NamedTuple):
    url: str
    # The newest version in the service's version document; None when no such document was read.
    newest: tuple[float, ...] | None


class ServiceCatalog:
    """The endpoints of one region. A version document is read on first use, and only if the URL has no version."""

    def __init__(self, region: Any, access: Any, auth_url: str, session: Any) -> None:
        self._config, self._session = region, session
        self._catalog = access.service_catalog.get_endpoints_data()
        self._ids = {"project_id": access.project_id, "tenant_id": access.project_id, "user_id": access.user_id}
        points = [point for name, service in SERVICES.items() if name != "keystone" for point in self._points(service)]
        regions = sorted({point.region_name for point in points if point.region_name})
        self.region_name = self._choose_region(region.get_region_name() or "", regions) if regions or not points else ""
        self.other_regions = [name for name in regions if name != self.region_name]
        self._listed_urls = {name: urls for name, service in SERVICES.items() if (urls := self._urls_of(service))}
        self._listed_urls["keystone"] = [auth_url]
        self._found: dict[str, ServiceEndpoint] = {}
        self._locks = {name: threading.Lock() for name in SERVICES}

    def __contains__(self, name: str) -> bool:
        return name in self._listed_urls

    def __getitem__(self, name: str) -> ServiceEndpoint:
        with self._locks[name]:
            if name not in self._found:
                self._found[name] = self._discover(name)
            return self._found[name]

    def _points(self, service: Service) -> list[Any]:
        return [point for service_type in service.types for point in self._catalog.get(service_type, ())]

    def _choose_region(self, wanted: str, regions: list[str]) -> str:
        if wanted in regions or (not wanted and len(regions) == 1):
            return wanted or regions[0]
        # With no endpoints, every listing would be empty and the cluster would seem to be gone.
        problem = f"has no services in region '{wanted}'" if wanted or not regions else "has several regions"
        raise misconfigured(
            f"Cloud '{self._config.name}' {problem}.",
            f"Set openstack_region_name to one of: {some(regions, 20)}." if regions else "Log in to a project.",
        )

    def _urls_of(self, service: Service) -> list[str]:
        """The service's URLs, with the preferred one first.

        An empty URL means that the region has the service, but not on the chosen interface.
        """
        if overrides := [url for url in map(self._config.get_endpoint, service.types) if url]:
            return [_PLACEHOLDER.sub(lambda found: self._ids[found[1]], url) for url in overrides]
        wanted = self._config.get_interface(service.types[0]) or "public"
        interfaces = [str(text).removesuffix("URL") for text in ([wanted] if isinstance(wanted, str) else wanted)]
        points = [point for point in self._points(service) if point.region_name in (None, "", self.region_name)]
        urls = [point.url for interface in interfaces for point in points if point.interface == interface]
        return [*urls, ""] if points else []

    def _discover(self, name: str) -> ServiceEndpoint:
        from keystoneauth1 import discover, exceptions

        service, url = SERVICES[name], self._listed_urls[name][0].rstrip("/")
        if not url:
            raise CloudError(f"{name} has no endpoint on the chosen interface; check openstack_interface")
        oldest = discover.normalize_version_number(service.version)
        newest = (oldest[0], discover.LATEST)
        try:
            found = discover.EndpointData(url, service_type=service.types[0]).get_versioned_data(
                self._session, min_version=oldest, max_version=newest, discover_versions=False
            )
        except Retryable as error:
            raise error.about(f"the version document of {name}") from None
        except exceptions.DiscoveryFailure:
            raise CloudError(f"{name} does not offer API {service.version}") from None
        if found.api_version is None:
            # Some proxies hide the version document. The API is then at its usual path.
            return ServiceEndpoint(f"{url}/{service.version}", None)
        if not discover.version_between(oldest, newest, found.api_version):
            raise Retryable(f"the catalog lists an old API of {name}, and no {service.version} could be discovered")
        return ServiceEndpoint(str(found.url).rstrip("/"), found.api_version if found.status else None)
