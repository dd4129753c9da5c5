"""Glance, with the public image `lab-image`."""

from __future__ import annotations

from tests.lab.openstack.lab import Lab
from tests.lab.openstack.rest import Rest
from tests.lab.openstack.services.base import Service


def settings(lab: Lab) -> dict[str, dict]:
    folder = lab.state / "glance"
    return {
        "DEFAULT": {"enabled_backends": "file:file", "enabled_import_methods": "[glance-direct]"},
        "paste_deploy": {"flavor": "keystone", "config_file": lab.etc / "glance/glance-api-paste.ini"},
        "glance_store": {"default_backend": "file"},
        "file": {"filesystem_store_datadir": folder / "images"},
        "os_glance_staging_store": {"filesystem_store_datadir": folder / "staging"},
        "os_glance_tasks_store": {"filesystem_store_datadir": folder / "tasks"},
    }


def seed(lab: Lab) -> None:
    for user, fields in (
        ("admin", {"name": "lab-image", "visibility": "public", "os_distro": "ubuntu"}),
        ("service", {"name": "amphora", "tags": ["amphora"]}),
    ):
        owner = Rest(lab, user, user)
        found = owner.list("glance", f"/v2/images?name={fields['name']}", "images")
        formats = {"disk_format": "raw", "container_format": "bare"}
        image = found[0] if found else owner.post("glance", "/v2/images", {**formats, **fields})
        if image["status"] == "queued":
            owner.put("glance", f"/v2/images/{image['id']}/file", bytes(1 << 20))
        (lab.state / "glance" / f"{fields['name']}.id").write_text(image["id"])


SERVICE = Service("glance", "image", settings, ("glance-manage db sync",), seed=seed)
