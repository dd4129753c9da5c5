"""A Keystone project of one test's own, seen through one of its users."""

from __future__ import annotations

import contextlib
import json
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from tests.lab.openstack import config, snapshot
from tests.lab.openstack.lab import Lab
from tests.lab.openstack.rest import Rest
from tests.lab.openstack.services.keystone import REGULATED


@dataclass(frozen=True)
class Request:
    time: float
    service: str
    method: str
    path: str
    status: int
    milliseconds: int
    caller: str  # "client", "observer" for the tests' own requests, or the service that called

    @property
    def writes(self) -> bool:
        return self.method not in ("GET", "HEAD") and not self.path.startswith("/v3/auth/tokens")


class Cloud:
    """The running lab, as its administrator."""

    def __init__(self, lab: Lab, folder: Path) -> None:
        self.lab = lab
        self.folder = folder
        self.admin = Rest(lab, "admin", "admin")
        self.roles = {role["name"]: role["id"] for role in self.admin.list("keystone", "/v3/roles", "roles")}
        self.public_network_id = (lab.state / "neutron/public.id").read_text()
        self.image_id = (lab.state / "glance/lab-image.id").read_text()

    def new_project(self, roles: Sequence[str] = ("member",)) -> Project:
        fields = {"name": f"project-{secrets.token_hex(5)}", "domain_id": "default"}
        made = self.admin.post("keystone", "/v3/projects", {"project": fields})["project"]
        return Project(self, made["id"], made["name"], roles)

    @contextlib.contextmanager
    def admin_only_floating_ip_delete(self) -> Iterator[None]:
        """Load a policy that lets only admins delete floating IPs.

        It affects every project, so mark the test `exclusive`.
        """
        path = self.lab.etc / "neutron/policy.yaml"  # Neutron rereads it at the next request
        before = path.read_text()
        config.replace(path, json.dumps({**json.loads(before), "delete_floatingip": "rule:admin_only"}))
        try:
            yield
        finally:
            config.replace(path, before)


class Project:
    """Makes a new user with these roles in the project."""

    cloud_name = "lab"  # the one entry of its clouds.yaml

    def __init__(self, cloud: Cloud, project_id: str, name: str, roles: Sequence[str]) -> None:
        self.cloud, self.lab = cloud, cloud.lab
        self.id, self.name = project_id, name
        self.user_name, self.password = f"user-{secrets.token_hex(5)}", self.lab.password
        fields = {"name": self.user_name, "password": self.password, "domain_id": "default"}
        self.user_id = cloud.admin.post("keystone", "/v3/users", {"user": fields})["user"]["id"]
        for role in roles:
            self.grant(role)
        self.cloud_entry = self.lab.cloud_entry(self.user_name, name)
        self.clouds_yaml = cloud.folder / f"{self.user_name}-clouds.yaml"
        self.clouds_yaml.write_text(json.dumps({"clouds": {self.cloud_name: self.cloud_entry}}, indent=2))
        self.env = {"OS_CLIENT_CONFIG_FILE": str(self.clouds_yaml)}

    def grant(self, role: str) -> None:
        path = f"/v3/projects/{self.id}/users/{self.user_id}/roles/{self.cloud.roles[role]}"
        self.cloud.admin.put("keystone", path)

    def new_user(self, roles: Sequence[str] = ("member",)) -> Project:
        """The same project, as another user."""
        return Project(self.cloud, self.id, self.name, roles)

    def forbid_floating_ip_delete(self) -> None:
        """From this user's next login on, Neutron applies rule:admin_only to delete_floatingip."""
        self.grant(REGULATED)
        for session in ("rest", "sdk"):
            self.__dict__.pop(session, None)

    def soft_delete_servers(self) -> None:
        """From now on Nova only soft-deletes this project's servers, and never reclaims them."""
        folder = self.lab.state / "nova/soft-delete"
        folder.mkdir(exist_ok=True)
        (folder / self.id).touch()

    @cached_property
    def rest(self) -> Rest:
        return Rest(self.lab, self.user_name, self.name)

    @cached_property
    def sdk(self) -> Any:
        """A plain openstacksdk connection. Like `rest`, it is left out of `requests()`."""
        import openstack

        connection = openstack.connect(load_yaml_config=False, load_envvars=False, **self.cloud_entry)
        connection.session.additional_headers["X-Lab-Caller"] = "observer"
        connection.session.session.trust_env = False
        return connection

    def snapshot(self, *kinds: str) -> snapshot.Snapshot:
        """Every resource of these kinds, or of all, with all its fields, by id."""
        return snapshot.take(self.rest, self.id, self.user_id, kinds)

    def requests(self, since: float = 0, caller: str | None = "client") -> list[Request]:
        """What the services logged under this project's tokens since a `time.time()`, in order."""
        log = self.lab.logs / "requests" / self.id
        rows = [line.split(" ") for line in log.read_text().splitlines()] if log.exists() else []
        found = [Request(float(row[0]), *row[1:4], int(row[4]), int(row[5]), row[6]) for row in rows]
        return sorted((r for r in found if r.time >= since and caller in (None, r.caller)), key=lambda r: r.time)

    def writes(self, since: float = 0) -> list[Request]:
        """The clients' requests other than reads and logins."""
        return [request for request in self.requests(since) if request.writes]
