"""A stand-in for AWX's REST API. It stores what awx.awx sends, and refuses what AWX 24.6.1 was seen to refuse.

It stores roles but has no logins, so only tests/live_awx shows that AWX enforces them.
"""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from werkzeug import Request

from tests.lab.awx import surveys
from tests.lab.awx.surveys import Refused
from tests.lab.json_server import serving_json

PREFIX = "/api/v2/"
NOTIFICATIONS = ("notification_templates_error", "notification_templates_success", "notification_templates_started")
# The URLs under each type of object. Any other answers 404.
RELATED = {
    "job_templates": ("survey_spec", "credentials", *NOTIFICATIONS),
    "workflow_job_templates": ("survey_spec", "notification_templates_approvals", *NOTIFICATIONS),
    "workflow_job_template_nodes": ("success_nodes", "failure_nodes", "always_nodes", "create_approval_template"),
    "inventory_sources": NOTIFICATIONS,
    "projects": ("update", *NOTIFICATIONS),
    "roles": ("teams", "users"),
}
ROLES = {
    "job_templates": ("admin", "execute", "read"),
    "workflow_job_templates": ("admin", "execute", "read", "approval"),
    "projects": ("admin", "use", "update", "read"),
    "teams": ("admin", "member", "read"),
}
DONE = {"status": "successful", "finished": "2030-01-01T00:00:00Z", "failed": False, "event_processing_finished": True}


class Api:
    def __init__(self) -> None:
        self.url = ""
        self.objects: dict[int, dict] = {}
        self.surveys: dict[int, dict] = defaultdict(dict)
        self.links: dict[tuple[int, str], list[int]] = defaultdict(list)
        self._ids = itertools.count(1)

    @property
    def login(self) -> dict[str, str]:
        return {"CONTROLLER_HOST": self.url, "CONTROLLER_OAUTH_TOKEN": "lab-token"}

    def add(self, collection: str, **fields: object) -> dict:
        number = next(self._ids)
        url = f"{PREFIX}{collection}/{number}/"
        related = {name: f"{url}{name}/" for name in RELATED.get(collection, ())}
        roles = {f"{name}_role": self.add("roles", name=name, on=number) for name in ROLES.get(collection, ())}
        own = {"id": number, "type": collection[:-1], "url": url, "related": related}
        self.objects[number] = {"scm_revision": "1", **fields, **own, "summary_fields": {"object_roles": roles}}
        return self.objects[number]

    def find(self, collection: str, **wanted: object) -> list[dict]:
        kinds = (
            ("job_template", "workflow_job_template") if collection == "unified_job_templates" else (collection[:-1],)
        )
        return [
            found
            for found in self.objects.values()
            if found["type"] in kinds and all(str(found.get(key)) == str(value) for key, value in wanted.items())
        ]

    def one(self, collection: str, **wanted: object) -> dict:
        (found,) = self.find(collection, **wanted)
        return found

    def linked(self, source: dict, association: str) -> list[dict]:
        return [self.objects[number] for number in self.links[source["id"], association]]

    def questions(self, template: dict) -> list[dict]:
        return self.surveys[template["id"]].get("spec", []) if template.get("survey_enabled") else []

    def answers(self, template: dict, given: Mapping[str, object]) -> dict:
        """What a launch with these variables adds to the template's own. Raises Refused where AWX answers 400."""
        questions = self.questions(template)
        passed = surveys.accepted(questions, given, bool(template.get("ask_variables_on_launch")))
        # A job template ignores a variable that it does not ask for. A workflow refuses it.
        if template["type"] == "workflow_job_template":
            _refuse_unasked(given, passed)
        return {**surveys.defaults(questions), **passed}

    def _check(self, collection: str, fields: dict) -> None:
        if collection == "schedules":
            given = fields.get("extra_data", {})
            _refuse_unasked(given, self.answers(self.objects[fields["unified_job_template"]], given))

    def _answer(self, request: Request) -> tuple[int, object]:
        collection, *rest = request.path.removeprefix(PREFIX).strip("/").split("/")
        body = request.get_json(silent=True) or {}
        if not rest and request.method == "POST":
            self._check(collection, body)
            return 201, self.add(collection, **body)
        if not rest:
            return 200, _page(self.find(collection, **request.args))
        found = self.objects[int(rest[0])]
        if len(rest) == 1:
            self._check(collection, {**found, **body})
            found.update(body)
            return 200, found
        if rest[1] not in RELATED.get(collection, ()):
            raise Refused(404, {"detail": "The requested resource could not be found."})
        return self._related(found, rest[1], request.method, body)

    def _related(self, found: dict, name: str, method: str, body: dict) -> tuple[int, object]:
        if name == "survey_spec":
            if method == "POST":
                surveys.check_questions(body["spec"])
                self.surveys[found["id"]] = body
            return 200, self.surveys[found["id"]]
        if name == "update":
            return 202, self.add("project_updates", **DONE, elapsed=0, started=DONE["finished"])
        if name == "create_approval_template":
            approval = self.add("workflow_approval_templates", **body)
            found["unified_job_template"], found["related"]["unified_job_template"] = approval["id"], approval["url"]
            return 201, approval
        if method == "GET":
            return 200, _page(self.linked(found, name))
        links = self.links[found["id"], name]
        (links.remove if body.get("disassociate") else links.append)(body["id"])
        return 204, {}

    @contextmanager
    def serving(self) -> Iterator[Api]:
        def answer(request: Request) -> tuple[int, object]:
            try:
                return self._answer(request)
            except Refused as refusal:
                return refusal.status, refusal.document

        with serving_json(answer) as self.url:
            yield self


def _page(results: list[dict]) -> dict:
    return {"count": len(results), "next": None, "results": results}


def _refuse_unasked(given: Mapping[str, object], passed: Mapping[str, object]) -> None:
    if unasked := sorted(given.keys() - passed.keys()):
        raise Refused(400, {"extra_vars": [f"{', '.join(unasked)} are not allowed on launch."]})
