"""Parses an add-on's options and builds its Kubernetes objects. It makes no requests."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ...core import marks
from ...core.cluster import Cluster
from ...core.discovery.discover import Discovery
from ...core.errors import Refusal
from ...core.model import Resource
from ...core.text import clean, printable
from ..documents.reader import parse_documents
from . import autoscaler, capv, names
from .details import ObjectDetails
from .fields import Object

CHART_PROXY = "HelmChartProxy"
RESOURCE_SET = "ClusterResourceSet"
_ONLY_FOR = {CHART_PROXY: ("chart", "repo_url", "chart_values"), RESOURCE_SET: ("manifests",)}
_PREFIX = "addon-"
_REPOSITORY = re.compile(r"((?i:https)|oci)://[^/:?#\s]\S*$")
_NAME = re.compile(r"[a-z0-9]([-a-z0-9]{0,38}[a-z0-9])?")


def addon_name(value: object) -> str:
    name = clean(value)
    if name and not _NAME.fullmatch(name):
        fix = "Use at most 40 lower-case letters, digits and hyphens."
        raise Refusal(f"'{printable(name[:60])}' cannot name an add-on.", fix)
    return name


def object_name(addon: str, cluster: Cluster) -> str:
    """Returns the name of an add-on's objects, within Helm's limit of 53 characters.

    The hash separates clusters with the same name, and the prefix avoids the names that Nutanix uses.
    """
    readable = re.sub(r"[^a-z0-9]", "-", f"{_PREFIX}{cluster.name}-{addon}")[:40].rstrip("-")
    return f"{readable}-{marks.name_hash(addon, cluster.key)}"


def is_part_of(addon: str, resource: Resource, discovery: Discovery) -> bool:
    """Whether the resource belongs to the named add-on, or to any add-on when `addon` is empty."""
    if resource.kind not in names.ADDON_KINDS or capv.is_capv_default(resource):
        return False
    name = resource.seen_metadata.get(names.PROXY_LABEL) or ObjectDetails.of(resource).name
    if name.startswith((f"{names.AUTOSCALER}-", "ca-")):
        return addon in ("", names.AUTOSCALER)
    return not addon or (discovery.cluster is not None and name == object_name(addon, discovery.cluster))


@dataclass(frozen=True)
class AddonSelection:
    """The add-on that `state: absent` removes. An empty name selects all of the cluster's add-ons."""

    name: str

    @classmethod
    def parse(cls, options: Mapping[str, Any]) -> AddonSelection:
        name = options.get("name")
        if name is not None and not clean(name):
            raise Refusal(
                "name is empty.", "Name the add-on, or leave name out to remove all of the cluster's add-ons."
            )
        return cls(addon_name(name))


@dataclass(frozen=True)
class Addon:
    name: str
    kind: str
    chart: str
    repo_url: str
    version: str
    values: Object = field(repr=False)
    manifests: str = field(repr=False)
    selector: dict[str, str]

    @classmethod
    def parse(cls, options: Mapping[str, Any]) -> Addon:
        name = addon_name(options.get("name")) or names.AUTOSCALER
        kind = options.get("kind") or (RESOURCE_SET if options.get("manifests") else CHART_PROXY)
        for other, exclusive in _ONLY_FOR.items():
            for option in exclusive if other != kind else ():
                if options.get(option):
                    raise Refusal(
                        f"{option} is for a {other}, and add-on {name} is a {kind}.", "Leave one of them out."
                    )
        chart = clean(options.get("chart")) or name
        addon = cls(
            name,
            kind,
            chart,
            clean(options.get("repo_url")) or (autoscaler.REPOSITORY if chart == names.AUTOSCALER else ""),
            clean(options.get("version")),
            options.get("chart_values") or {},
            _checked_manifests(options.get("manifests") or ""),
            {key: _label(value) for key, value in (options.get("cluster_selector") or {}).items()},
        )
        if kind == CHART_PROXY and not addon.repo_url:
            raise Refusal(f"Add-on {name} has no chart repository.", "Set repo_url.")
        if kind == CHART_PROXY and not _REPOSITORY.match(addon.repo_url):
            raise Refusal(
                f"The repo_url of add-on {name} is not a URL that Cluster API's Helm provider accepts.",
                "Give one that starts with https:// or oci://, and has a host.",
            )
        if kind == RESOURCE_SET and not addon.manifests and not (name == names.AUTOSCALER and addon.version):
            fix = "Set manifests or, for cluster-autoscaler, a version such as v1.34.1."
            raise Refusal(f"Add-on {name} has nothing to apply.", fix)
        return addon

    def objects(
        self, cluster: Cluster, namespace: str, selector: Mapping[str, str], owner: Object | None
    ) -> list[Object]:
        """Returns the add-on's objects in the order to create them.

        They have no owner reference, because Kubernetes deletes an object whose owner is in another namespace.
        """
        name = object_name(self.name, cluster)
        metadata = {
            "name": name,
            "namespace": namespace,
            "labels": {names.ADDON_LABEL: self.name},
            "annotations": {marks.OWNER: cluster.key},
        }
        spec: Object = {"clusterSelector": {"matchLabels": dict(selector)}}
        if self.kind == CHART_PROXY:
            return [{"kind": CHART_PROXY, "metadata": metadata, "spec": spec | self._chart(name, cluster)}]
        spec |= {"strategy": "Reconcile", "resources": [{"kind": "ConfigMap", "name": name}]}
        text = self.manifests or self._autoscaler_manifests(name, cluster, owner)
        return [
            {"kind": "ConfigMap", "metadata": metadata, "data": {"manifests.yaml": text}},
            {"kind": RESOURCE_SET, "metadata": metadata, "spec": spec},
        ]

    def _chart(self, name: str, cluster: Cluster) -> Object:
        is_autoscaler = self.chart == names.AUTOSCALER
        defaults = autoscaler.chart_values(name, cluster.namespace, cluster.name) if is_autoscaler else {}
        values = _as_yaml([_merged(defaults, self.values)])
        return {
            "chartName": self.chart,
            "repoURL": self.repo_url,
            "version": self.version or None,
            "releaseName": name,
            "namespace": cluster.namespace,
            # valuesTemplate is a Go template, so escape any {{ in the user's values.
            "valuesTemplate": values.replace("{{", '{{"{{"}}'),
        }

    def _autoscaler_manifests(self, name: str, cluster: Cluster, owner: Object | None) -> str:
        image = f"{autoscaler.IMAGE}:v{self.version.removeprefix('v')}"
        return _as_yaml(autoscaler.manifests(name, cluster.namespace, cluster.name, image, [owner] if owner else []))


def _label(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else clean(value)


def _merged(defaults: Object, overrides: Object) -> Object:
    merged = dict(defaults)
    for key, value in overrides.items():
        both_maps = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = _merged(merged[key], value) if both_maps else value
    return merged


def _as_yaml(documents: list[Object]) -> str:
    import yaml

    # Going through JSON gives plain types, and copies shared objects that YAML would write as aliases.
    return yaml.safe_dump_all(json.loads(json.dumps(documents)), width=1 << 20)


def _checked_manifests(text: str) -> str:
    text = text.lstrip("\ufeff").replace("\r\n", "\n")
    documents = parse_documents(text, "manifests")
    if not all(isinstance(document, dict) and document.get("kind") for document in documents):
        raise Refusal("An entry of manifests is not a Kubernetes object.", "Give the YAML itself, not its path.")
    return text if documents else ""
