"""Glance."""

from __future__ import annotations

from tests.lab.fast.recordings import url
from tests.lab.fast.services.base import Answer, Call, NotModelled, Refuse, WithTags


class Images(WithTags):
    kind, singular = "image", ""
    service, path, plural, project_field = "glance", "/v2/images", "images", "owner"
    filters = shows_admin_all = True
    tag_added = 204

    def is_visible(self, record: dict) -> bool:
        return super().is_visible(record) or record["visibility"] == "public"

    def listed(self, call: Call) -> list[dict]:
        hidden = call.one("os_hidden").lower() == "true"
        return [record for record in super().listed(call) if record["os_hidden"] == hidden]

    def with_next(self, link: str) -> dict:
        return {"next": link.removeprefix(url("glance"))}

    def check(self, record: dict, call: Call) -> None:
        if not super().is_visible(record):
            raise Refuse(403, "You are not authorized to complete this action.")

    def put_file(self, record: dict, call: Call) -> Answer:
        return Answer(204)

    def answer_for_one(self, record: dict, call: Call) -> Answer:
        if call.method != "PATCH":
            return super().answer_for_one(record, call)
        for change in call.body:
            name = change["path"][1:]
            if change["op"] != "add" and name not in record:
                raise Refuse(409, f"Property {name} does not exist.")
            if change["op"] == "remove":
                del record[name]
            else:
                record[name] = change["value"]
        return Answer(200, self.shown(record, call))

    def update(self, record: dict, fields: dict) -> None:
        raise NotModelled

    def delete(self, record: dict, call: Call) -> None:
        if record["protected"]:
            raise Refuse(403, f"Image {record['id']} is protected and cannot be deleted.")
        super().delete(record, call)


COLLECTIONS = (Images,)
