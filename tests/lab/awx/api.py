"""A stand-in for AWX's REST API. It stores what awx.awx sends and gives it back; it validates nothing."""

from __future__ import annotations

import itertools
import json
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from werkzeug import Request, Response
from werkzeug.serving import make_server

ASSOCIATIONS = ("credentials", "success_nodes", "failure_nodes", "always_nodes")
PREFIX = "/api/v2/"


class Api:
    def __init__(self) -> None:
        self.url = ""
        self.objects: dict[int, dict] = {}
        self.surveys: dict[int, dict] = defaultdict(dict)
        self.links: dict[tuple[int, str], list[int]] = defaultdict(list)
        self._ids = itertools.count(1)

    def add(self, collection: str, **fields: object) -> dict:
        number = next(self._ids)
        url = f"{PREFIX}{collection}/{number}/"
        related = {name: f"{url}{name}/" for name in ("survey_spec", *ASSOCIATIONS)}
        own = {"id": number, "type": collection[:-1], "url": url, "related": related, "summary_fields": {}}
        self.objects[number] = {**({"scm_revision": ""} if collection == "projects" else {}), **fields, **own}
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

    def _answer(self, request: Request) -> tuple[int, object]:
        collection, *rest = request.path.removeprefix(PREFIX).strip("/").split("/")
        body = request.get_json(silent=True) or {}
        if not rest and request.method == "POST":
            return 201, self.add(collection, **body)
        if not rest:
            return 200, _page(self.find(collection, **request.args))
        found = self.objects[int(rest[0])]
        if len(rest) == 1:
            found.update(body)
            return 200, found
        if rest[1] == "survey_spec":
            self.surveys[found["id"]].update(body)
            return 200, self.surveys[found["id"]]
        if rest[1] == "create_approval_template":
            approval = self.add("workflow_approval_templates", **body)
            found["unified_job_template"], found["related"]["unified_job_template"] = approval["id"], approval["url"]
            return 201, approval
        if request.method == "GET":
            return 200, _page(self.linked(found, rest[1]))
        links = self.links[found["id"], rest[1]]
        (links.remove if body.get("disassociate") else links.append)(body["id"])
        return 204, {}

    @contextmanager
    def serving(self) -> Iterator[Api]:
        @Request.application
        def application(request: Request) -> Response:
            status, document = self._answer(request)
            return Response(json.dumps(document), status, mimetype="application/json")

        server = make_server("127.0.0.1", 0, application)
        self.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield self
        finally:
            server.shutdown()


def _page(results: list[dict]) -> dict:
    return {"count": len(results), "next": None, "results": results}
