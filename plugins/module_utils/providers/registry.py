"""Every provider. Ansible ships only the files that it sees imported, so each is named here."""

from __future__ import annotations

from ..core.discovery.provider import ProviderSpec
from .clouddns.spec import SPEC as CLOUDDNS
from .kubernetes.spec import SPEC as KUBERNETES
from .openstack.spec import SPEC as OPENSTACK
from .vsphere.spec import SPEC as VSPHERE

PROVIDERS: tuple[ProviderSpec, ...] = (OPENSTACK, CLOUDDNS, VSPHERE, KUBERNETES)
