"""VM storage policies."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from ....core.discovery.kind import Kind
from ....core.errors import Blocked
from ....core.model import Ref, Resource
from ....domain.vsphere.names import POLICY, PROVIDER
from ..client.sdk import pbm
from ..client.soap import POLICIES
from ..client.vcenter import VCenterClient


class Policies(Kind):
    name = POLICY

    def __init__(self, client: VCenterClient) -> None:
        self.client = client

    @cached_property
    def _content(self) -> Any:
        return pbm.ServiceInstance("ServiceInstance", self.client.session.stub(POLICIES)).PbmRetrieveServiceContent()

    @property
    def _manager(self) -> Any:
        return self._content.profileManager

    def datastores(self, policy: str) -> frozenset[str]:
        """The ids of the datastores that satisfy a policy."""
        hubs = self._content.placementSolver.PbmQueryMatchingHub([], pbm.profile.ProfileId(uniqueId=policy))
        return frozenset(hub.hubId for hub in hubs)

    def list(self) -> Iterable[Resource]:
        ids = self._manager.PbmQueryProfile(pbm.profile.ResourceType(resourceType="STORAGE"), "REQUIREMENT")
        return [
            Resource(PROVIDER, Ref(POLICY, record.profileId.uniqueId), record.name, record.description or "")
            for record in (self._manager.PbmRetrieveContent(ids) if ids else ())
        ]

    def reread(self, resources: Sequence[Resource]) -> Iterable[Resource]:
        wanted = {resource.ref for resource in resources}
        return [policy for policy in self.list() if policy.ref in wanted]

    def delete(self, resource: Resource) -> None:
        for outcome in self._manager.PbmDelete([pbm.profile.ProfileId(uniqueId=resource.id)]) or ():
            if outcome.fault:
                raise Blocked(f"vCenter keeps it, as something may still use it: {outcome.fault._wsdlName}")
