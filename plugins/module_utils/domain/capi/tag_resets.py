"""The resources whose tags CAPO resets on every reconcile (docs/safety.md, rule 18).

The cloud does not show whether CAPO still runs, so this goes by the resource alone.
"""

from __future__ import annotations

from ...core import marks
from ...core.model import Resource
from ..installer_text import installer_text
from ..openstack import kinds


def capo_resets_tags(resource: Resource) -> bool:
    text = installer_text(resource)
    if resource.kind == kinds.SECURITY_GROUP:
        # CAPO sets the tags back to spec.tags. If the spec has none, that request fails, and its reconcile with it.
        return text == "Cluster API managed group"
    if resource.kind in (kinds.PORT, kinds.TRUNK) and text.startswith("Created by cluster-api-provider-openstack"):
        # It leaves these alone unless it has tags of its own for them. OpenShift tags its ports only once.
        others = [mark for mark in map(marks.parse, resource.seen_tags) if not mark.is_keep_mark]
        keys = {mark.key for mark in others} - marks.OUR_KEYS
        return bool(keys) and "openshiftclusterid" not in keys
    return False
