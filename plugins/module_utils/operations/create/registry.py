"""The backends that can create a cluster. A provider's default backend has the provider's name."""

from __future__ import annotations

from ...core.errors import Refusal
from ...domain.create.backend import CreateBackend
from ...providers.connections import ProviderSettings, choose_providers
from ...providers.openstack.create.backend import BACKEND as OPENSTACK
from ...providers.vsphere.create.backend import BACKEND as VSPHERE
from ..magnum.backend import BACKEND as MAGNUM

BACKENDS: tuple[CreateBackend, ...] = (OPENSTACK, VSPHERE, MAGNUM)


def choose_backend(name: str | None, providers: ProviderSettings) -> CreateBackend:
    """The backend that cluster_backend names, or else the default backend of the only provider in use."""
    by_name = {backend.name: backend for backend in BACKENDS}
    if name:
        return by_name[name]
    names = [spec.name for spec in choose_providers(providers, sorted({b.provider for b in BACKENDS})).specs]
    if len(names) > 1:
        raise Refusal(f"The cluster could be built on {' or '.join(names)}.", "Choose with cluster_backend.")
    return by_name[names[0]]
