"""Placement, which Nova needs."""

from __future__ import annotations

from tests.lab.openstack.lab import Lab
from tests.lab.openstack.services.base import Service, database


def settings(lab: Lab) -> dict[str, dict]:
    return {"placement_database": database(lab, "placement")}


SERVICE = Service("placement", "placement", settings, ("placement-manage db sync",))
