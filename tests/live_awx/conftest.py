"""Tests against a running AWX. `make awx` runs them; docs/awx.md says what they need."""

from __future__ import annotations

import json
import os
import secrets
import threading
from collections.abc import Iterator

import pytest
from werkzeug import Request, Response
from werkzeug.serving import make_server

from tests.lab.awx import collection
from tests.lab.openstack.project import Project
from tests.live_awx.client import User
from tests.support.environment import ROOT
from tests.support.playbooks import Playbooks, Run

LOGIN = ("CONTROLLER_HOST", "CONTROLLER_USERNAME", "CONTROLLER_PASSWORD")
TEAMS = ("requester", "approver", "administrator")


class Site:
    """A new organization in AWX, with three users and a credential for a project of the OpenStack lab."""

    def __init__(self, project: Project, playbook: Playbooks, webhook: str) -> None:
        if missing := [name for name in (*LOGIN, "AWX_SCM_URL") if not os.environ.get(name)]:
            pytest.fail(f"Set {', '.join(missing)}. See docs/awx.md.", pytrace=False)
        self.project, self.playbook, self.name = project, playbook, f"test-{secrets.token_hex(3)}"
        self.login = {name: os.environ[name] for name in LOGIN}
        self.root = User(*self.login.values())
        self.organization = self.root.post("organizations/", name=self.name)
        self.requester, self.approver, self.administrator = map(self._user, TEAMS)
        auth = project.cloud_entry["auth"]
        inputs = {"host": auth["auth_url"], "project": auth["project_name"], "username": auth["username"]}
        inputs |= {"password": auth["password"], "domain": "Default", "project_domain_name": "Default"}
        self._credential(self.name, "openstack", inputs)
        self._credential(f"{self.name}-registry", "registry", {"host": "localhost", "username": "a", "password": "b"})
        self.root.post(
            "notification_templates/",
            name=self.name,
            organization=self.organization["id"],
            notification_type="webhook",
            notification_configuration={"url": webhook, "http_method": "POST", "headers": {}},
        )
        self.variables = {
            "awx_scm_url": os.environ["AWX_SCM_URL"],
            "awx_scm_branch": os.environ.get("AWX_SCM_BRANCH", "main"),
            "awx_image": os.environ.get("AWX_IMAGE", "localhost/teardown"),
            "awx_reap_rrule": "DTSTART:20990101T030000Z RRULE:FREQ=DAILY;INTERVAL=1",
            **dict.fromkeys(
                ("awx_organization", "awx_prefix", "awx_credentials", "awx_inventory_credential"), self.name
            ),
        }

    def _user(self, team: str) -> User:
        name, password = f"{self.name}-{team}", secrets.token_hex()
        self.root.post(self.organization["related"]["users"], username=name, password=password)
        return User(self.root.host, name, password)

    def _credential(self, name: str, kind: str, inputs: dict) -> None:
        number = self.root.one("credential_types/", namespace=kind)["id"]
        self.root.post(self.organization["related"]["credentials"], name=name, credential_type=number, inputs=inputs)

    def configure(self, **more: object) -> Run:
        return self.playbook(
            "configure_awx.yml",
            env={**self.login, "ANSIBLE_COLLECTIONS_PATH": f"{ROOT}/playbooks/collections:{collection.install()}"},
            awx_notifications=self.name,
            awx_reconcile=True,
            awx_registry_credential=f"{self.name}-registry",
            **{f"awx_{team}s": f"{self.name}-{team}" for team in TEAMS},
            **self.variables,
            **more,
        )

    def template(self, name: str) -> dict:
        kind = "workflow_job_templates/" if name in ("delete", "purge") else "job_templates/"
        return self.root.one(kind, name=f"{self.name}: {name}")

    def remove(self) -> None:
        kinds = ("workflow_job_templates", "job_templates", "inventories", "projects", "execution_environments")
        for kind in (*kinds, "users"):
            for each in self.root.all(self.organization["related"][kind]):
                self.root.send("DELETE", each["url"])
        self.root.send("DELETE", self.organization["url"])


@pytest.fixture(scope="module")
def notifications() -> Iterator[tuple[str, list[str]]]:
    """A webhook's address, and what AWX has sent to it."""
    received: list[str] = []

    @Request.application
    def application(request: Request) -> Response:
        received.append(json.dumps(request.get_json(force=True)))
        return Response()

    server = make_server("127.0.0.1", 0, application)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}/", received
    server.shutdown()


@pytest.fixture(scope="module")
def site(new_project, module_playbook, notifications) -> Iterator[Site]:
    made = Site(new_project(), module_playbook, notifications[0])
    yield made
    made.remove()
