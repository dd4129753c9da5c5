"""The vSphere provider's options and its entry in providers/registry.py."""

from __future__ import annotations

import os

from ...core.discovery.provider import Context, Provider, ProviderSpec
from ...domain.vsphere.names import KINDS, PROVIDER


def build(context: Context) -> Provider:
    # Imported here because pyVmomi is slow to load, and most runs do not use vSphere.
    from .provider import VSphere

    return VSphere(context)


SPEC = ProviderSpec(
    name=PROVIDER,
    build=build,
    options={
        "vcenter_hostname": {"type": "str"},
        "vcenter_port": {"type": "int"},
        "vcenter_username": {"type": "str"},
        # The fallback is what makes Ansible mask a password that comes from the environment.
        "vcenter_password": {"type": "str", "no_log": True, "fallback": (os.getenv, ["VMWARE_PASSWORD"])},
        "vcenter_validate_certs": {"type": "bool"},
        "vcenter_ca_cert": {"type": "str"},
        "vcenter_proxy_host": {"type": "str"},
        "vcenter_proxy_port": {"type": "int"},
        "vcenter_datacenter": {"type": "str"},
        "vcenter_folder": {"type": "str"},
    },
    named_by=("vcenter_hostname",),
    environment=("VMWARE_HOST",),
    kind_names=KINDS,
)
