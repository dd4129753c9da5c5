"""Uses Google's discovery document to route the stand-in's requests, and to validate every request and reply."""

from __future__ import annotations

import json
import re
from functools import cache
from importlib.resources import files
from typing import Any
from urllib.parse import unquote

from jsonschema import Draft7Validator

DOCUMENT = json.loads((files("googleapiclient") / "discovery_cache/documents/dns.v1.json").read_text())
METHODS = {
    method["id"].removeprefix("dns."): method
    for resource in DOCUMENT["resources"].values()
    for method in resource.get("methods", {}).values()
}


def _pattern(template: str) -> re.Pattern[str]:
    parts = re.split(r"\{(\+?\w+)\}", "/" + template)
    parts[::2] = map(re.escape, parts[::2])
    parts[1::2] = [f"(?P<{name[1:]}>.+)" if name[0] == "+" else f"(?P<{name}>[^/]+)" for name in parts[1::2]]
    return re.compile("".join(parts))


# A path with {+name} matches anything, so those are tried last.
_ROUTES = [
    (name, method["httpMethod"], _pattern(method["path"]))
    for name, method in sorted(METHODS.items(), key=lambda item: "{+" in item[1]["path"])
    if name.split(".")[0] in ("changes", "managedZones", "projects", "resourceRecordSets")
]


def route(verb: str, path: str) -> tuple[str, dict[str, str]] | None:
    for name, method_verb, pattern in _ROUTES:
        if verb == method_verb and (match := pattern.fullmatch(path)):
            return name, {key: unquote(value) for key, value in match.groupdict().items()}
    return None


def _strict(schema: dict[str, Any]) -> dict[str, Any]:
    """A discovery schema as a JSON schema that allows no unknown field."""
    if "$ref" in schema:
        return _strict(DOCUMENT["schemas"][schema["$ref"]])
    result = {key: schema[key] for key in ("type", "enum") if schema.get(key, "any") != "any"}
    if "properties" in schema:
        result["properties"] = {name: _strict(field) for name, field in schema["properties"].items()}
        result["additionalProperties"] = False
    for key in ("items", "additionalProperties"):
        if key in schema:
            result[key] = _strict(schema[key])
    return result


@cache
def _validator(schema: str) -> Draft7Validator:
    return Draft7Validator(_strict({"$ref": schema}))


def body_faults(method: str, direction: str, body: Any) -> list[str]:
    """What is wrong with a method's `request` or `response` body."""
    schema = METHODS[method].get(direction)
    if schema is None:
        return [] if body is None else [f"{method} has no {direction} body"]
    return [f"{method} {direction}: {error.message}" for error in _validator(schema["$ref"]).iter_errors(body)]


def query_faults(method: str, query: dict[str, str]) -> list[str]:
    known = {**DOCUMENT["parameters"], **METHODS[method]["parameters"]}
    return [f"{method} has no query parameter {key}" for key in query if known.get(key, {}).get("location") != "query"]
