"""Swift."""

from __future__ import annotations

import hashlib

from tests.lab.fast.services.base import Answer, Call, Collection, NotModelled, Refuse

PREFIX = "x-container-meta-"


def _page(items: list[dict], call: Call) -> Answer:
    later = [item for item in sorted(items, key=lambda item: item["name"]) if item["name"] > call.one("marker")]
    return Answer(200, later[: int(call.one("limit") or 10000)])


class Containers(Collection):
    kind, service, path = "container", "swift", "/v1/AUTH_[^/]+"

    def answer(self, call: Call, parts: list[str]) -> Answer:
        if not parts:
            return _page([{"name": record["id"]} for record in self.listed(call)], call)
        if call.method == "PUT" and len(parts) == 1 and not self.store.get(self.kind, parts[0]):
            self.store.new(self.kind, id=parts[0])
        record = self.need(parts[0])
        if len(parts) > 1:
            return self._object(record, "/".join(parts[1:]), call)
        if call.method in ("PUT", "POST"):
            given = {name.title(): value for name, value in call.headers.items() if name.startswith(PREFIX)}
            record["metadata"] = {name: value for name, value in {**record["metadata"], **given}.items() if value}
            return Answer(201 if call.method == "PUT" else 204)
        if call.method == "DELETE":
            if record["objects"]:
                raise Refuse(409, "There was a conflict when trying to complete your request.")
            self.delete(record, call)
            return Answer(204)
        headers = {"X-Container-Object-Count": str(len(record["objects"])), **record["metadata"]}
        listing = Answer(204) if call.method == "HEAD" else _page(record["objects"], call)
        return listing._replace(headers=headers)

    def _object(self, container: dict, name: str, call: Call) -> Answer:
        others = [item for item in container["objects"] if item["name"] != name]
        if call.method not in ("PUT", "DELETE"):
            raise NotModelled
        if call.method == "DELETE" and others == container["objects"]:
            raise Refuse(404, "The resource could not be found.")
        container["objects"] = others
        if call.method == "DELETE":
            return Answer(204)
        content = {"bytes": len(call.body), "hash": hashlib.md5(call.body).hexdigest()}
        described = {"content_type": call.headers.get("content-type"), "last_modified": self.store.now().isoformat()}
        others.append({"name": name, **content, **described})
        return Answer(201)


COLLECTIONS = (Containers,)
