"""The OpenStack provider: it logs in, and offers the kinds whose services the cloud has."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping

from ...core.discovery.discover import Discovery
from ...core.discovery.provider import Context, Provider, Rights
from ...core.model import Link
from ...core.planning.plan import Plan
from ...core.text import clean
from ...domain.openstack.kinds import PROVIDER
from ..dns.kinds import dns_kinds
from .client.rights import prove_rights
from .client.session import OpenStackClient
from .kinds.designate import Designate
from .kinds.registry import KINDS


class OpenStack(Provider):
    name = PROVIDER

    def __init__(self, context: Context, client: OpenStackClient | None = None) -> None:
        """Pass `client` to reuse a login. That client must already be connected."""
        self.client = client or OpenStackClient(context)
        self.context = context
        if client:
            self._choose_kinds()

    def connect(self) -> None:
        self.client.connect()
        self._choose_kinds()

    def diagnose(self) -> None:
        self.client.login.in_two_steps = True
        self.connect()

    def _choose_kinds(self) -> None:
        self._rest_kinds = [kind(self.client) for kind in KINDS if self.client.has(kind.service)]
        designate = dns_kinds(Designate(self.client), self.context) if self.client.has("designate") else []
        self.kinds = (*self._rest_kinds, *designate)

    def place(self) -> Mapping[str, str]:
        region = self.client.login.region
        auth = region.config.get("auth", {})
        projects = (self.client.settings.project, auth.get("project_id"), auth.get("project_name"))
        return {
            "endpoint": self.client.login.auth_url.rstrip("/").removesuffix("/v3"),
            "region": region.get_region_name() or "",
            "project": clean(next(filter(None, projects), "")),
        }

    def resolved_place(self) -> Mapping[str, str]:
        return {**self.place(), "region": self.client.endpoints.region_name, "project": self.client.project_id}

    def login_names(self) -> Mapping[str, str | None]:
        login = self.client.login
        # openstacksdk uses the first two for settings that do not come from clouds.yaml. AWX calls any cloud devstack.
        made_up = ("envvars", "defaults", *(["devstack"] if "AWX_PRIVATE_DATA_DIR" in os.environ else []))
        return {
            "cloud": None if login.region.name in made_up else login.region.name,
            "user": login.access.username,
            "user_id": login.access.user_id,
            "project_name": self.client.project_name,
        }

    def rights(self) -> Rights:
        return prove_rights(self.client)

    def relate(self, discovery: Discovery) -> Iterator[Link]:
        for kind in self._rest_kinds:
            yield from kind.relate(discovery)

    def vet(self, discovery: Discovery, plan: Plan) -> None:
        for kind in self._rest_kinds:
            kind.vet(discovery, plan)
