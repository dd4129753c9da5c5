"""Makes an add-on's objects in the management cluster, or brings them up to date."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple, TypeVar

from ....core import marks
from ....core.cluster import Cluster
from ....core.errors import Conflict, Gone, Refusal
from ....core.text import some
from ....core.timing import retrying
from ....domain.capi import names
from ....domain.capi.addon import CHART_PROXY, RESOURCE_SET, Addon
from ....domain.capi.fields import Object, dig
from ..client import api_types
from ..client.objects_api import KubernetesClient
from ..kinds.own_cluster import OwnCluster
from ..provider import Kubernetes

T = TypeVar("T")

_TYPES = {type.kind: type for type in (api_types.CHART_PROXY, api_types.RESOURCE_SET, api_types.CONFIG_MAP)}
_BODIES = ("spec", "data")
# Cluster API's webhook refuses a change to these fields of a ClusterResourceSet.
_IMMUTABLE = ("clusterSelector", "strategy")


class Installed(NamedTuple):
    changed: bool
    objects: list[Object]
    diff: Object


def install(provider: Kubernetes, addon: Addon) -> Installed:
    client, request = provider.management, provider.context.request
    if not client:
        raise Refusal("No management cluster is named.", "Set management_kubeconfig.")
    if not _with_retries(client, lambda: client.api_version(_TYPES[addon.kind])):
        raise Refusal(f"The management cluster has no {addon.kind} CRD.", "Install its provider, or set another kind.")
    provider.require_namespace("cluster_namespace", provider.cluster_namespace)
    clusters = _with_retries(client, lambda: client.everywhere(api_types.CLUSTER))
    cluster, owner = _workload_cluster(clusters, request.name, provider.cluster_namespace)
    namespace, selector = _host(provider, client, clusters, addon)
    wanted = addon.objects(cluster, namespace, selector, owner)
    rival = RESOURCE_SET if addon.kind == CHART_PROXY else CHART_PROXY
    if _with_retries(client, partial(_current, client, {**wanted[0], "kind": rival}, cluster)):
        raise Refusal(f"Add-on {addon.name} exists as a {rival}.", "Remove it with state: absent, then make it again.")
    found = [_with_retries(client, partial(_current, client, thing, cluster)) for thing in wanted]
    before, after = [_shown(old, new) for old, new in zip(found, wanted, strict=True)], [_shown(n, n) for n in wanted]
    for thing, old, new in zip(wanted, before, after, strict=True):
        if old != new and not request.check_mode:
            if old and thing["kind"] == RESOURCE_SET and any(old["spec"][k] != new["spec"][k] for k in _IMMUTABLE):
                _replace(client, thing, cluster)
            else:
                _with_retries(client, partial(_write, client, thing, cluster))
    listed = [{"kind": thing["kind"], "namespace": namespace, "name": thing["metadata"]["name"]} for thing in wanted]
    diff = {"before": {"objects": [*filter(None, before)]}, "after": {"objects": after}}
    return Installed(before != after, listed, diff)


def _with_retries(client: KubernetesClient, action: Callable[[], T]) -> T:
    return retrying(action, client.context.deadline)


def _workload_cluster(clusters: list[Object], name: str, namespace: str) -> tuple[Cluster, Object | None]:
    """Returns the workload cluster, and an owner reference to its Cluster object if that exists yet."""
    fitting = [c for c in clusters if c["metadata"]["name"] == name and namespace in ("", c["metadata"]["namespace"])]
    if len(fitting) > 1:
        namespaces = some(sorted(cluster["metadata"]["namespace"] for cluster in fitting))
        raise Refusal(f"Cluster '{name}' exists in several namespaces: {namespaces}.", "Set cluster_namespace.")
    if not fitting:
        if not namespace:
            raise Refusal(f"No Cluster is named '{name}', so its namespace is unknown.", "Set cluster_namespace.")
        return Cluster(name, namespace), None
    metadata = fitting[0]["metadata"]
    if "deletionTimestamp" in metadata:
        raise Refusal(f"Cluster {metadata['namespace']}/{name} is being deleted.", "Let that finish first.")
    reference = {"apiVersion": fitting[0]["apiVersion"], "kind": "Cluster", "name": name, "uid": metadata["uid"]}
    return Cluster(name, metadata["namespace"]), reference


def _host(
    provider: Kubernetes, client: KubernetesClient, clusters: list[Object], addon: Addon
) -> tuple[str, dict[str, str]]:
    """The namespace for the add-on, and the labels that select the management cluster there."""
    if provider.namespace and addon.selector:
        return provider.namespace, addon.selector
    uids = _with_retries(client, lambda: OwnCluster(client, provider.namespace).among(clusters))
    own = [c["metadata"] for c in clusters if c["metadata"]["uid"] in uids]
    own = [metadata for metadata in own if provider.namespace in ("", metadata["namespace"])]
    if len(own) != 1:
        where = f" in namespace {provider.namespace}" if provider.namespace else ""
        fix = "Set management_namespace and, if that holds several Clusters, cluster_selector."
        raise Refusal(f"The management cluster's own Cluster cannot be identified{where}.", fix)
    name, namespace = own[0]["name"], own[0]["namespace"]
    if not addon.selector and (own[0].get("labels") or {}).get(names.CLUSTER_LABEL) != name:
        fix = f"Label it {names.CLUSTER_LABEL}={name}, or set cluster_selector."
        raise Refusal(f"The management cluster's Cluster, {namespace}/{name}, has no label to select it by.", fix)
    return namespace, addon.selector or {names.CLUSTER_LABEL: name}


def _current(client: KubernetesClient, wanted: Object, cluster: Cluster) -> Object | None:
    namespace, name = wanted["metadata"]["namespace"], wanted["metadata"]["name"]
    found = client.get(_TYPES[wanted["kind"]], namespace, name)
    if found and (dig(found, "metadata.annotations") or {}).get(marks.OWNER) != cluster.key:
        raise Refusal(f"{wanted['kind']} {namespace}/{name} exists, and is not marked for {cluster.key}.", "Remove it.")
    if found and dig(found, "metadata.deletionTimestamp"):
        raise Refusal(f"{wanted['kind']} {namespace}/{name} is being deleted.", "Let that finish first.")
    return found


def _write(client: KubernetesClient, wanted: Object, cluster: Cluster) -> None:
    """Creates or patches an object. It reads the object first, since an earlier try may have succeeded unseen."""
    type, metadata = _TYPES[wanted["kind"]], wanted["metadata"]
    body = next(key for key in _BODIES if key in wanted)
    found = _current(client, wanted, cluster)
    if not found:
        client.create(type, {"metadata": metadata, body: {k: v for k, v in wanted[body].items() if v is not None}})
        return
    change = {key: _replacing(dig(found, body) and found[body].get(key), value) for key, value in wanted[body].items()}
    metadata = {**metadata, "resourceVersion": found["metadata"]["resourceVersion"]}
    client.patch(type, metadata["namespace"], metadata["name"], {"metadata": metadata, body: change})


def _replace(client: KubernetesClient, wanted: Object, cluster: Cluster) -> None:
    """Deletes a resource set and makes it again, with the labels and annotations that people had put on it."""
    address = api_types.RESOURCE_SET, wanted["metadata"]["namespace"], wanted["metadata"]["name"]
    old = (_with_retries(client, partial(_current, client, wanted, cluster)) or {}).get("metadata", {})

    def remove() -> None:
        found = client.get(*address)
        if found and found["metadata"]["uid"] == old.get("uid"):
            with suppress(Gone):
                # The set owns the ConfigMap that it lists, which must stay.
                client.delete(*address, {"uid": old["uid"]}, "Orphan")
            raise Conflict(f"the old {RESOURCE_SET} {address[1]}/{address[2]} is still being deleted")

    _with_retries(client, remove)
    carried = {key: (old.get(key) or {}) | wanted["metadata"][key] for key in ("labels", "annotations")}
    _with_retries(client, partial(_write, client, wanted | {"metadata": wanted["metadata"] | carried}, cluster))


def _replacing(old: object, new: object) -> object:
    """Builds a merge patch that turns `old` into `new`, by setting each key that `new` lacks to null."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return dict.fromkeys(old) | {key: _replacing(old.get(key), value) for key, value in new.items()}


def _shown(thing: Object | None, wanted: Object) -> Object:
    """Returns the fields that we manage, for the diff; fields added by webhooks are left out.

    Chart values and manifests may hold secrets, so only their digest is shown.
    """
    if not thing:
        return {}
    body = next(key for key in _BODIES if key in wanted)
    fields = {key: (thing.get(body) or {}).get(key) for key in wanted[body]}
    for key in fields.keys() & {"valuesTemplate", "manifests.yaml"}:
        fields[key] = "sha256:" + hashlib.sha256(json.dumps(fields[key]).encode()).hexdigest()[:16]
    return {"kind": wanted["kind"], "name": wanted["metadata"]["name"], body: fields}
