"""The options that only the vSphere backend of create reads."""

from __future__ import annotations

from dataclasses import dataclass

from ....core.settings import Options
from ....core.text import clean


@dataclass(frozen=True)
class VSphereCreateSettings:
    resource_pool: str = ""
    # Empty means the template's datastore.
    datastore: str = ""
    # Empty means the address of the first control-plane node.
    api_address: str = ""
    wait_for_addresses: bool = True

    @classmethod
    def parse(cls, options: Options) -> VSphereCreateSettings:
        return cls(
            clean(options.get("vcenter_resource_pool")),
            clean(options.get("vcenter_datastore")),
            clean(options.get("vcenter_api_address")),
            options.get("vcenter_wait_for_addresses") is not False,
        )
