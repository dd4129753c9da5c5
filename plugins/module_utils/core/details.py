"""The base class for a kind's typed fields, which a Resource carries in `details`."""

from __future__ import annotations

from typing import TypeVar

from .model import Resource

D = TypeVar("D", bound="Details")


class Details:
    @classmethod
    def of(cls: type[D], resource: Resource) -> D:
        """Returns the resource's details with their type, as in `VmDetails.of(vm).bios_uuid`."""
        if not isinstance(resource.details, cls):
            raise TypeError(f"{resource.label} has no {cls.__name__}")
        return resource.details
