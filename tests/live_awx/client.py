"""One user's view of a running AWX, through its REST API."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

import requests

ENDED = ("successful", "failed", "error", "canceled")


def until(found: Callable[[], Any], seconds: float = 600) -> Any:
    deadline = time.monotonic() + seconds
    while not (result := found()):
        assert time.monotonic() < deadline, "AWX did not get there in time."
        time.sleep(2)
    return result


class User:
    def __init__(self, host: str, name: str, password: str) -> None:
        self.host, self.name = host.rstrip("/"), name
        self.session = requests.Session()
        self.session.auth = (name, password)

    def send(self, method: str, path: str, body: object = None, **query: object) -> requests.Response:
        url = self.host + (path if path.startswith("/") else f"/api/v2/{path}")
        return self.session.request(method, url, json=body, params=query, timeout=120)

    def get(self, path: str, **query: object) -> dict:
        reply = self.send("GET", path, **query)
        assert reply.ok, reply.text
        return reply.json()

    def post(self, path: str, **body: object) -> dict:
        reply = self.send("POST", path, body)
        assert reply.ok, reply.text
        return reply.json() if reply.content else {}

    def all(self, path: str, **query: object) -> list[dict]:
        return self.get(path, page_size=200, **query)["results"]

    def one(self, path: str, **query: object) -> dict:
        (found,) = self.all(path, **query)
        return found

    def try_launch(self, template: dict, **answers: object) -> requests.Response:
        return self.send("POST", template["related"]["launch"], {"extra_vars": answers})

    def launch(self, template: dict, **answers: object) -> dict:
        return self.post(template["related"]["launch"], extra_vars=answers)

    def ended(self, job: dict) -> dict:
        def now() -> dict | None:
            found = self.get(job["url"])
            return found if found["status"] in ENDED and found.get("event_processing_finished", True) else None

        return until(now)

    def run(self, template: dict, **answers: object) -> dict:
        return self.ended(self.launch(template, **answers))

    def output(self, job: dict) -> str:
        """What the job's page shows: the list of events, in which AWX cuts each event's text."""
        events = self.all(job["related"]["job_events"], order_by="counter")
        text = "\n".join(event["stdout"] for event in events if event["stdout"])
        print(text)
        return text

    def steps(self, workflow: dict) -> dict[str, dict]:
        """The jobs that a workflow has started, by node."""
        nodes = self.all(workflow["related"]["workflow_nodes"])
        return {node["identifier"]: {"url": node["related"]["job"]} for node in nodes if node["job"]}

    def slice_outputs(self, sliced: dict) -> list[str]:
        nodes = self.all(sliced["related"]["workflow_nodes"])
        return [self.output(self.ended({"url": node["related"]["job"]})) for node in nodes]

    def waiting_approval(self, workflow: dict) -> dict:
        until(lambda: "approve" in self.steps(workflow) or self.get(workflow["url"])["status"] in ENDED)
        steps = self.steps(workflow)
        assert "approve" in steps, self.output(self.ended(steps["preview"]))
        return self.get(steps["approve"]["url"])
