"""Checks the login's permissions with SelfSubjectAccessReviews, which change nothing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from ....core.discovery.provider import Rights
from ....core.timing import retrying
from ....domain.capi.fields import dig
from . import api_types
from .objects_api import KubernetesClient, Type


class Permission(NamedTuple):
    client: KubernetesClient
    verb: str
    type: Type
    # Empty for all namespaces.
    namespace: str = ""
    # Set for an optional permission: the feature that needs it, such as "making add-ons".
    purpose: str = ""


def management_needs(
    client: KubernetesClient, cluster_namespace: str, management_namespace: str, creates: bool
) -> Iterator[Permission]:
    addons = [api_types.CHART_PROXY, api_types.RELEASE_PROXY, api_types.RESOURCE_SET]
    if client.api_version(api_types.RESOURCE_SET):
        addons.append(api_types.CONFIG_MAP)
    for type in (api_types.CLUSTER, api_types.MACHINE, *api_types.BUILDERS, api_types.ADDRESS_POOL, *addons):
        for namespace in client.namespaces or ("",):
            yield Permission(client, "list", type, namespace)
    for verb in ("get", "delete"):
        yield Permission(client, verb, api_types.CLUSTER, cluster_namespace)
    for verb in ("get", "patch"):
        yield Permission(client, verb, api_types.OPENSTACK_CLUSTER, cluster_namespace)
    if api_types.CONFIG_MAP in addons:
        yield Permission(client, "get", api_types.CONFIG_MAP, cluster_namespace)
    yield Permission(client, "patch", api_types.CLUSTER, cluster_namespace, "remove_finalizers and cluster_retain")
    for type in addons:
        for verb in ("get", "patch", "delete"):
            yield Permission(client, verb, type, management_namespace)
        if type != api_types.RELEASE_PROXY:
            yield Permission(client, "create", type, management_namespace, "" if creates else "making add-ons")
    if client.api_version(api_types.CLUSTER):
        yield from _special_needs(client, cluster_namespace, management_namespace)


def _special_needs(client: KubernetesClient, cluster_namespace: str, management_namespace: str) -> Iterator[Permission]:
    """The permissions that only some teardowns need, and the listing of the records of namesakes."""
    if not client.api_version(api_types.RESOURCE_SET):
        yield from (Permission(client, "list", api_types.CONFIG_MAP, each) for each in client.namespaces or ("",))
    for verb in ("get", "create", "patch"):
        purpose = "deleting a cluster that has the same name and namespace as another"
        yield Permission(client, verb, api_types.CONFIG_MAP, management_namespace or cluster_namespace, purpose)
    yield Permission(client, "list", api_types.EXTENSION_CONFIG, "", "not waiting for deletion hooks that do not exist")
    for type in (api_types.MACHINE, *api_types.BUILDERS):
        if type != api_types.OPENSTACK_CLUSTER:
            yield Permission(client, "patch", type, cluster_namespace, "remove_finalizers and waking a controller")
    if client.api_version(api_types.VSPHERE_CLUSTER):
        for verb in ("get", "delete"):
            yield Permission(client, verb, api_types.SECRET, cluster_namespace, "deleting a CAPV cluster's Secrets")
        forcing = "remove_finalizers on a CAPV cluster"
        yield Permission(client, "get", api_types.VSPHERE_CLUSTER, cluster_namespace, forcing)
        yield Permission(client, "patch", api_types.SECRET, cluster_namespace, forcing)
        for verb in ("list", "patch", "delete"):
            yield Permission(client, verb, api_types.ADDRESS_CLAIM, cluster_namespace, forcing)
    if cluster_namespace.startswith("magnum-"):
        for verb in ("get", "list", "delete"):
            yield Permission(client, verb, api_types.SECRET, cluster_namespace, "a Magnum cluster whose record is gone")


def workload_needs(client: KubernetesClient) -> Iterator[Permission]:
    keeping = (api_types.SERVICE, api_types.INGRESS, api_types.PERSISTENT_VOLUME, api_types.SNAPSHOT_CONTENT)
    for type in (api_types.NODE, *keeping):
        yield Permission(client, "list", type)


def review(needs: Sequence[Permission], warnings: Sequence[str]) -> Rights:
    needs = [need for need in needs if need.client.api_version(need.type)]
    with ThreadPoolExecutor(8) as pool:
        answers = list(zip(needs, pool.map(_allowed, needs), strict=True))
    lacking = [need for need, allowed in answers if not allowed]
    return Rights(
        proved=tuple(dict.fromkeys(_words(need) for need, allowed in answers if allowed)),
        missing=tuple(_words(need) for need in lacking if not need.purpose),
        warnings=(
            *warnings,
            *(
                f"The login is not allowed to {_words(n)}, which is for {n.purpose}. Grant that if you need it."
                for n in lacking
                if n.purpose
            ),
        ),
    )


def _allowed(need: Permission) -> bool:
    asked = {"verb": need.verb, "group": need.type.group, "resource": need.type.plural, "namespace": need.namespace}
    reply = retrying(
        lambda: need.client.create(api_types.ACCESS_REVIEW, {"spec": {"resourceAttributes": asked}}),
        need.client.context.deadline,
    )
    return dig(reply, "status.allowed") is True


def _words(need: Permission) -> str:
    where = f"namespace {need.namespace}" if need.namespace else f"the {need.client.settings.role} cluster"
    return f"{need.verb} {need.type} in {where}"
