"""What the product listed in the Kubernetes and vSphere labs, kept so that their makers can run without a lab."""

from __future__ import annotations

import dataclasses
import importlib
import json
from collections.abc import Mapping, Sequence
from enum import Enum
from typing import Any, NamedTuple

from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.discover import focus_on_name
from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.provider import Context
from ansible_collections.clusterops.teardown.plugins.module_utils.core.ownership.evidence import Evidence
from ansible_collections.clusterops.teardown.plugins.module_utils.core.planning.retention import Retention
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.core.resource_graph import ResourceGraph
from ansible_collections.clusterops.teardown.plugins.module_utils.makers.registry import MAKERS
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.teardown import tear_down
from tests.lab.fast.recordings import FOLDER
from tests.support.roles import ROLES

PACKAGE = "ansible_collections.clusterops.teardown.plugins.module_utils."


class Listed(NamedTuple):
    cluster_name: str
    kinds: list[str]
    resources: list
    links: list
    owner_tags: str | None = None


def list_for(cluster_name: str, options: Mapping[str, Any]) -> Listed:
    """Runs a preview, and returns the resources and links that it listed."""
    surveys: list = []
    request = Request.parse({"cluster_name": cluster_name, **options}, True)
    tear_down(Context.start(request), approve=surveys.append)
    (discovery,) = surveys
    assert not discovery.listing_failures
    graph = discovery.graph
    links = {link: None for r in graph for link in (*graph.links_from(r.ref), *graph.links_to(r.ref))}
    in_resources = {link for resource in graph for link in resource.links}
    further = [link for link in links if link not in in_resources]
    return Listed(
        cluster_name, sorted(kind for _, kind in discovery.kinds), [*graph], further, options.get("owner_tags")
    )


def decisions(listed: Listed, makers: Sequence = MAKERS) -> dict[str, str]:
    """The decision for each of the cluster's resources, such as {"vm elm-0": "owned"}. Names omit the namespace."""
    graph, request = (
        ResourceGraph(listed.resources, listed.links, ROLES),
        Request.parse({"cluster_name": listed.cluster_name, "owner_tags": listed.owner_tags}),
    )
    evidence = Evidence(graph, makers, request, listed=frozenset(listed.kinds))
    cluster_resources, retention = focus_on_name(request, None, evidence)[2], Retention(evidence, request)
    parts = {
        "supplied": cluster_resources.user_provided,
        "unproven": cluster_resources.unproven | cluster_resources.shared,
        "owned": cluster_resources.owned,
    }
    found = {ref: verdict for verdict, refs in parts.items() for ref in refs if not graph[ref].incidental}
    found.update({ref: "released" for ref in found if ref in evidence.releases and evidence.releases[ref].reason})
    found.update({ref: "retained" for ref in found if retention.keep_reason(graph[ref])})
    return {f"{ref.kind} {graph[ref].name.rpartition('/')[2] or ref.id}": verdict for ref, verdict in found.items()}


def save(name: str, listed: Listed) -> None:
    rows = [[listed.cluster_name, listed.kinds, listed.links], *listed.resources]
    text = "".join(json.dumps(_encoded(row), separators=(",", ":")) + "\n" for row in rows)
    (FOLDER / f"listed_{name}.jsonl").write_text(text)


def load(name: str) -> Listed:
    lines = (FOLDER / f"listed_{name}.jsonl").read_text().splitlines()
    (cluster_name, kinds, links), *resources = (json.loads(line, object_hook=_decoded) for line in lines)
    return Listed(cluster_name, kinds, resources, links)


def _encoded(value: Any) -> Any:
    """A value of one of the product's classes becomes {"@module:Class": arguments}."""
    name = f"@{type(value).__module__.removeprefix(PACKAGE)}:{type(value).__name__}"
    if type(value).__module__.startswith("pyVmomi"):
        return type(value).__name__  # kinds use these objects, and makers do not
    if dataclasses.is_dataclass(value):
        given = [field.name for field in dataclasses.fields(value) if getattr(value, field.name) != field.default]
        return {name: {field: _encoded(getattr(value, field)) for field in given}}
    if isinstance(value, Enum):
        return {name: [value.value]}
    if hasattr(value, "_fields"):
        return {name: [*map(_encoded, value)]}
    if isinstance(value, (tuple, frozenset, set)):
        return {name: [[*map(_encoded, value)]]}
    if isinstance(value, Mapping):
        return {key: _encoded(inner) for key, inner in value.items()}
    return [*map(_encoded, value)] if isinstance(value, list) else value


def _decoded(value: dict) -> Any:
    name = next(iter(value), "")
    if not name.startswith("@"):
        return value
    module, _, kind = name[1:].partition(":")
    make = getattr(importlib.import_module(module if module == "builtins" else PACKAGE + module), kind)
    return make(**value[name]) if isinstance(value[name], dict) else make(*value[name])
