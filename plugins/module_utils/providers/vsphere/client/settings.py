"""The options of the vSphere provider."""

from __future__ import annotations

from dataclasses import dataclass

from ....core.settings import Options
from ....core.text import clean
from .endpoint import VCenterEndpoint


@dataclass(frozen=True)
class VSphereSettings:
    endpoint: VCenterEndpoint
    # Each is empty when the user has not narrowed the run to one datacenter or folder.
    datacenter: str
    folder: str

    @classmethod
    def parse(cls, options: Options) -> VSphereSettings:
        return cls(
            endpoint=VCenterEndpoint.parse(options),
            datacenter=clean(options.get("vcenter_datacenter")).strip("/"),
            folder=clean(options.get("vcenter_folder")),
        )
