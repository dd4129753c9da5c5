"""What an OpenShift install's metadata.json tells the vSphere provider."""

from __future__ import annotations

from dataclasses import dataclass

from ...core.settings import Options
from .names import INSTALL_VCENTERS


@dataclass(frozen=True)
class InstallVCenters:
    """The host names of the vCenters that the install spans. Empty when cluster_metadata is not given."""

    hosts: tuple[str, ...] = ()

    @classmethod
    def parse(cls, options: Options) -> InstallVCenters:
        return cls(tuple(options.get(INSTALL_VCENTERS) or ()))
