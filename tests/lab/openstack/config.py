"""Writes the services' configuration files, and the lab's own clouds.yaml."""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterable
from pathlib import Path

from tests.lab.openstack.lab import Lab
from tests.lab.openstack.services import Service
from tests.lab.openstack.services.base import database, login
from tests.lab.openstack.services.keystone import MEMBERS

ENTRY_POINTS = """\
[neutron.ml2.mechanism_drivers]
lab = lab_neutron_driver:Mechanism

[magnum.drivers]
lab = lab_magnum:Driver

[octavia.api.drivers]
lab = lab_octavia_driver:Provider
"""


def replace(path: Path, text: str) -> None:
    """Write in one step and only on a change: a service may be reading the file."""
    if not path.exists() or path.read_text() != text:
        draft = path.with_suffix(".draft")
        draft.write_text(text)
        draft.replace(path)


def _common(lab: Lab, service: Service) -> dict[str, dict]:
    name = service.name
    return {
        "DEFAULT": {
            "transport_url": "fake:/",
            "host": "lab",
            "my_ip": "127.0.0.1",
            "use_stderr": True,
            "state_path": lab.state / name,
            "log_options": False,
            "auth_strategy": "keystone",
        },
        "database": database(lab, name),
        "keystone_authtoken": login(
            lab,
            www_authenticate_uri=lab.url("keystone"),
            service_token_roles_required=True,
            service_type=service.type,  # without this, a credential with access rules gets 401
            token_cache_time=900,
        ),
        "oslo_concurrency": {"lock_path": lab.state / name},
        "oslo_messaging_notifications": {"driver": "noop"},
        "oslo_policy": {"policy_file": lab.etc / name / "policy.yaml"},
    }


def write(lab: Lab, services: Iterable[Service]) -> None:
    for service in services:
        folder = lab.etc / service.name
        folder.mkdir(parents=True, exist_ok=True)
        (lab.state / service.name).mkdir(exist_ok=True)
        for pattern in ("*paste.ini", "resource_filters.json"):
            for shipped in (lab.venv / "etc" / service.name).glob(pattern):
                shutil.copy(shipped, folder)
        replace(folder / "policy.yaml", json.dumps(service.policy))
        sections = _common(lab, service)
        for section, options in service.settings(lab).items():
            sections.setdefault(section, {}).update(options)
        lines = []
        for section, options in sections.items():
            lines += [f"[{section}]", *(f"{key} = {value}" for key, value in options.items()), ""]
        replace(lab.conf(service.name), "\n".join(lines))
    write_shared(lab)


def write_shared(lab: Lab) -> None:
    # A bare dist-info folder on PYTHONPATH is all that entry point discovery needs.
    info = lab.etc / "plugins/lab_drivers-0.dist-info"
    info.mkdir(parents=True, exist_ok=True)
    replace(info / "METADATA", "Metadata-Version: 2.1\nName: lab-drivers\nVersion: 0\n")
    replace(info / "entry_points.txt", ENTRY_POINTS)
    clouds = {name: lab.cloud_entry(name, name) for name in ("admin", *MEMBERS)}
    replace(lab.clouds_yaml, json.dumps({"clouds": clouds}, indent=2) + "\n")  # any YAML reader accepts JSON
