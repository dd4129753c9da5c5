"""A stand-in for the four requests with which ansible-rulebook launches an AWX job template. It runs no job."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from werkzeug import Request

from tests.lab.json_server import serving_json

LAUNCH = "/api/v2/job_templates/1/launch/"


class Launches:
    def __init__(self, template: str) -> None:
        self.template, self.url = template, ""
        self.launched: list[dict] = []

    def _answer(self, request: Request) -> tuple[int, dict]:
        if request.path == LAUNCH and request.method == "POST":
            self.launched.append(request.get_json())
            return 201, {"id": 1, "url": "/api/v2/jobs/1/"}
        if request.path == "/api/v2/config/":
            return 200, {"version": "24.6.1"}
        if request.path == "/api/v2/unified_job_templates/":
            asks = {f"ask_{what}_on_launch": False for what in ("limit", "labels", "inventory", "variables")}
            template = {"id": 1, "type": "job_template", "name": self.template, "related": {"launch": LAUNCH}, **asks}
            return 200, {"next": None, "results": [template] if request.args["name"] == self.template else []}
        if request.path == "/api/v2/jobs/":
            return 200, {"next": None, "results": [{"id": 1, "status": "running"}]}
        return 404, {"detail": "Not found."}

    @contextmanager
    def serving(self) -> Iterator[Launches]:
        with serving_json(self._answer) as self.url:
            yield self
