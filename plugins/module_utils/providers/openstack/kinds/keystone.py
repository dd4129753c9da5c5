"""The base for Keystone's kinds. Keystone serves all regions, but a run sees the clusters of only one."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ....core.discovery.capabilities import ReadsContents
from ....core.discovery.discover import Discovery
from ....core.model import Resource
from ....core.ownership.selection import refs_named
from ....core.text import some
from ....domain.openstack import kinds
from .rest import RestKind

_OF_ALL_REGIONS = (kinds.APPLICATION_CREDENTIAL, kinds.TRUSTEE)


class KeystoneKind(RestKind, ReadsContents):
    service = "keystone"
    holds_marks = False
    # It stays true after the run has deleted the resources that showed it.
    _cluster_is_here = False

    def contents(self, discovery: Discovery) -> Iterator[Resource]:
        """Keeps a resource if nothing else of its cluster is in this region, because its nodes may still log in."""
        self._cluster_is_here |= any(ref.kind not in _OF_ALL_REGIONS for ref in discovery.cluster_resources.owned)
        if self._cluster_is_here or not (others := self.client.endpoints.other_regions):
            return
        claimed = set(refs_named(self.client.context.request.claim_ids, discovery.graph))
        for resource in discovery.owned(self.name):
            if resource.ref not in claimed:
                cause = f"nothing else of the cluster is in this region, so it may run in region {some(others)}"
                yield replace(resource, beyond_reach=f"{cause}; if it is gone, set claim_ids={resource.id}")
