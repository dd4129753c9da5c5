"""Where a lab keeps its files, and which ports it uses."""

from __future__ import annotations

import json
import os
import secrets
from pathlib import Path

HERE = Path(__file__).resolve().parent
REGION = "RegionOne"
DEFAULT_PORT_BASE = 18100
# A service's port is the base port plus its index in this list.
PORTS = (
    *("keystone", "neutron", "glance", "placement", "nova", "octavia", "cinder", "magnum", "designate"),
    *("barbican", "heat", "manila", "swift"),
)


class LabError(Exception):
    """The lab cannot do what was asked; the message says why."""


def lab_directory() -> Path:
    return Path(os.environ.get("OPENSTACK_LAB_DIR") or HERE.parents[2] / "build/lab/openstack").resolve()


class Lab:
    def __init__(self) -> None:
        self.root = lab_directory()
        self.venv = self.root / "venv"
        self.etc = self.root / "etc"
        self.logs = self.root / "logs"
        self.run = self.root / "run"
        self.state = self.root / "state"
        self.blank = self.root / "blank"  # the state just after install
        self.clouds_yaml = self.root / "clouds.yaml"
        self.db_socket = self.run / "db.sock"
        try:
            settings = json.loads((self.root / "lab.json").read_text())
        except FileNotFoundError:
            raise LabError(f"No lab is in {self.root}. Run: python -m tests.lab.openstack install") from None
        self.port_base: int = settings["port_base"]
        self.password: str = settings["password"]

    @classmethod
    def create(cls) -> Lab:
        """The lab, with its folders made if they are missing."""
        root = lab_directory()
        wanted = os.environ.get("OPENSTACK_LAB_PORT_BASE", "").strip()
        if wanted and not (wanted.isdecimal() and 1024 <= int(wanted) <= 65536 - len(PORTS)):
            raise LabError(f"OPENSTACK_LAB_PORT_BASE is {wanted!r}. Give the first of {len(PORTS)} free ports.")
        if len(os.fsencode(root / "run/db.sock")) > 100:
            raise LabError(f"{root} is too long a path for a Unix socket. Set OPENSTACK_LAB_DIR to a shorter one.")
        if not (root / "lab.json").exists():
            if root.exists() and any(root.iterdir()):
                raise LabError(f"{root} is not empty and is not a lab. Set OPENSTACK_LAB_DIR to a new folder.")
            root.mkdir(parents=True, exist_ok=True)
            root.chmod(0o700)
            settings = {"port_base": int(wanted or DEFAULT_PORT_BASE), "password": secrets.token_hex(12)}
            (root / "lab.json").write_text(json.dumps(settings))
        lab = cls()
        if wanted and int(wanted) != lab.port_base:
            raise LabError(f"The lab in {root} was installed on port base {lab.port_base}. Remove it to change that.")
        for folder in (lab.etc, lab.logs / "requests", lab.run, lab.state):
            folder.mkdir(parents=True, exist_ok=True)
        return lab

    def port(self, service: str) -> int:
        return self.port_base + PORTS.index(service)

    def url(self, service: str) -> str:
        return f"http://127.0.0.1:{self.port(service)}"

    def conf(self, service: str) -> Path:
        if service == "barbican":
            return self.state / "barbican.conf"  # this program has no option for the path, and looks in its home folder
        return self.etc / service / ("glance-api.conf" if service == "glance" else f"{service}.conf")

    def cloud_entry(self, user: str, project: str) -> dict:
        """One entry of a clouds.yaml."""
        return {
            "region_name": REGION,
            "identity_api_version": 3,
            "auth": {
                "auth_url": self.url("keystone") + "/v3",
                "username": user,
                "password": self.password,
                "project_name": project,
                "user_domain_name": "Default",
                "project_domain_name": "Default",
            },
        }
