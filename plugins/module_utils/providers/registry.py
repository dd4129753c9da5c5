"""Every provider. Ansible ships only the files that it sees imported, so each is named here."""

from __future__ import annotations

from ..core.provider import ProviderSpec
from .openstack.spec import SPEC as OPENSTACK

PROVIDERS: tuple[ProviderSpec, ...] = (OPENSTACK,)
