"""Finds the volume that a server boots from."""

from __future__ import annotations

from ...core.model import Resource
from .details import VolumeDetails


def root_disk(server: Resource, volumes: list[Resource]) -> Resource | None:
    for volume in volumes:
        devices = [each.device for each in VolumeDetails.of(volume).attachments if each.server_id == server.id]
        if any(device.endswith(("/vda", "/sda", "/xvda", "/hda")) for device in devices):
            return volume
    return None
