"""The typed fields of a Swift container."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from ...core.details import Details


class SideContainer(NamedTuple):
    """Another container, in which a container keeps part of its data."""

    name: str
    # "old versions" or "segments".
    holds: str
    # True when it holds some of those, and nothing else.
    only: bool


@dataclass(frozen=True)
class ContainerDetails(Details):
    # True when object versioning is on, or has been. Swift then keeps old versions in a hidden container.
    has_versions: bool = False
    # The container that X-Versions-Location or X-History-Location names.
    archive: str = ""
    # True when Swift refused to show the container or its objects to this login.
    unreadable: bool = False
    # Read only for the cluster's containers.
    side_containers: tuple[SideContainer, ...] = ()


def segment_container_names(name: str) -> tuple[str, str]:
    """Where the swift command and Swift's S3 API put the segments of a container's large objects."""
    return f"{name}_segments", f"{name}+segments"
