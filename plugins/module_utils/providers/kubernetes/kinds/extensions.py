"""Finds the BeforeClusterDelete hooks that other people have registered with Cluster API's Runtime SDK."""

from __future__ import annotations

from collections.abc import Iterable

from ....core.errors import Forbidden
from ....domain.capi import names
from ....domain.capi.fields import Object, dig, selects
from ..client import api_types
from ..client.objects_api import KubernetesClient


def namespaces_with_other_hooks(client: KubernetesClient, clusters: Iterable[Object]) -> set[str]:
    """The namespaces in which a deleted Cluster may wait for such a hook. If the login cannot tell, that is all."""
    namespaces = {cluster["metadata"]["namespace"] for cluster in clusters if dig(cluster, "spec.topology")}
    if not namespaces:
        return set()
    try:
        configs = filter(_may_have_other_hook, client.listing(api_types.EXTENSION_CONFIG))
        selectors = [dig(config, "spec.namespaceSelector") for config in configs]
        if not selectors or not all(selectors):
            return namespaces if selectors else set()
        labels = {name: dig(client.get(api_types.NAMESPACE, "", name), "metadata.labels") for name in namespaces}
    except Forbidden:
        return namespaces
    return {name for name in namespaces if any(selects(selector, labels[name] or {}) for selector in selectors)}


def _may_have_other_hook(config: Object) -> bool:
    if not dig(config, "status.handlers"):
        # Until Cluster API has asked an extension, its handlers are unknown.
        conditions = dig(config, "status.conditions") or ()
        asked = any((dig(each, "type"), dig(each, "status")) == ("Discovered", "True") for each in conditions)
        return not asked and config["metadata"]["name"] != names.HOOK_HANDLER
    # Cluster API names a discovered handler <its own name>.<the ExtensionConfig's name>.
    return any(
        dig(handler, "requestHook.hook") == "BeforeClusterDelete"
        and handler["name"].partition(".")[0] != names.HOOK_HANDLER
        for handler in config["status"]["handlers"]
    )
