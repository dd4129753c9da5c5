"""Barbican."""

from __future__ import annotations

from typing import ClassVar

from tests.lab.fast.services.base import Answer, Call, Collection


class Barbican(Collection):
    service, singular = "barbican", ""

    def shown(self, record: dict, call: Call) -> dict:
        return {name: value for name, value in super().shown(record, call).items() if name != "id"}

    def with_next(self, link: str) -> dict:
        return {"next": link}

    def create(self, fields: dict, call: Call) -> dict:
        return super().create({name: value for name, value in fields.items() if "payload" not in name}, call)


class Secrets(Barbican):
    kind, path, plural = "secret", "/v1/secrets", "secrets"
    since: ClassVar = {"consumers": (1, 1)}

    def answer(self, call: Call, parts: list[str]) -> Answer:
        version = call.headers.get("openstack-api-version", "key-manager 1.0")
        call.microversion = (1, int(version[-1]))
        return super().answer(call, parts)._replace(headers={"OpenStack-API-Version": version})

    def derived(self, record: dict) -> dict:
        return {"consumers": []}

    def get_metadata(self, record: dict, call: Call) -> Answer:
        return Answer(200, {"metadata": record["_metadata"]})

    def put_metadata(self, record: dict, call: Call) -> Answer:
        record["_metadata"] = {key.lower(): value for key, value in call.body["metadata"].items()}
        return Answer(201, {"metadata_ref": f"{record['secret_ref']}/metadata"})


class SecretContainers(Barbican):
    kind, path, plural = "secret_container", "/v1/containers", "containers"


COLLECTIONS = (Secrets, SecretContainers)
