"""Lists, reads and deletes for a new kind, until someone models its service's refusals and cascades."""

from __future__ import annotations

from collections.abc import Container

from tests.lab.fast.services.base import Collection

# The product has these as kinds of their own, but the services keep them in ports and routers.
_PARTS_OF_OTHERS = ("router_interface", "router_route")


def plain_collections(modelled: Container[str]) -> list[type[Collection]]:
    # Ansible's collection loader is not yet in place when pytest imports this file.
    from ansible_collections.clusterops.teardown.plugins.module_utils.providers.openstack.kinds.registry import KINDS

    def collection(kind) -> type[Collection]:
        names = {"kind": kind.name, "plural": kind.collection, "singular": kind.member}
        return type(kind.__name__, (Collection,), {**names, "service": kind.service, "path": rf"/v[\d.]+{kind.path}"})

    return [collection(kind) for kind in KINDS if kind.name not in modelled and kind.name not in _PARTS_OF_OTHERS]
