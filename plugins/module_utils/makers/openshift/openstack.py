"""OpenShift on OpenStack. The installer tags resources with the infra id, and starts their names with it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from ...core.cluster import Cluster
from ...core.model import LinkType, Ref, Resource
from ...core.ownership.findings import Claim, Finding, Keep, MakerInput, NodeDisk, Unproven, UserProvided
from ...core.text import stems
from ...domain.evidence_source import evidence_source
from ...domain.installer_text import installer_text
from ...domain.openstack import kinds
from ..workloads import cinder_csi, manila_csi
from .install import install, stem_of_id, stem_of_name
from .user_provisioned import untagged_resources

KEY = "openshiftClusterID"

_BROUGHT = re.compile(r"(.+)-(?:primaryClusterNetwork|dual-stack-vips-port)")
_SERVER_GROUP = re.compile(r"(.+)-(?:master|worker)(?:-.+)?")
_ROLE = r"(?:master|worker|infra|bootstrap)"
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"


def read(maker_input: MakerInput) -> Iterator[Finding]:
    marked: dict[str, list[Resource]] = defaultdict(list)
    brought: dict[str, list[tuple[Resource, str]]] = defaultdict(list)
    for resource in maker_input.graph:
        if resource.provider == kinds.PROVIDER and not resource.outsider:
            own = _infra_ids(resource)
            for infra_id in own:
                marked[infra_id].append(resource)
            # The installer puts the primaryClusterNetwork tag on its own network too, not only on a user's.
            for tag in resource.seen_tags:
                if (match := _BROUGHT.fullmatch(tag)) and match[1] not in own:
                    brought[match[1]].append((resource, tag))
    named = [
        cluster.id for cluster in (*maker_input.known.values(), maker_input.request.wanted) if stem_of_id(cluster.id)
    ]
    evidence_sources = {infra_id: evidence_source(marked[infra_id]) for infra_id in (*marked, *brought, *named)}
    clusters = {
        infra_id: replace(install(infra_id, maker_input), via=via) for infra_id, via in evidence_sources.items()
    }
    for infra_id, cluster in clusters.items():
        yield cluster
        for resource in marked[infra_id]:
            yield Claim(resource.ref, cluster, f"marked {KEY}={infra_id}")
        for resource, tag in brought[infra_id]:
            groups = maker_input.graph.targets(resource.ref, LinkType.USES, kinds.SECURITY_GROUP)
            lets_go = tuple(group.ref for group in groups if infra_id in _infra_ids(group))
            yield UserProvided(resource.ref, f"marked {tag}", cluster=cluster, drop_tags=(tag,), lets_go=lets_go)
            yield Keep(resource.ref, f"marked {tag}: the user brought it to an OpenShift cluster")
        yield from untagged_resources(maker_input, cluster, marked[infra_id])
    yield from _server_groups(maker_input, clusters, evidence_sources)
    yield from _storage(maker_input, clusters, evidence_sources)


def _infra_ids(resource: Resource) -> set[str]:
    """The infra ids in the resource's tags and metadata. Keys match in any case, because Swift changes it."""
    # Where Octavia has no tags, a load balancer's description holds the tag.
    described = [installer_text(resource)] if resource.kind == kinds.LOAD_BALANCER else []
    tags = [*resource.seen_tags, *(text for text in described if re.fullmatch(rf"{KEY}=[\w-]+", text))]
    pairs = [*(tag.partition("=")[::2] for tag in tags), *resource.seen_metadata.items()]
    return {value for key, value in pairs if key.lower() == KEY.lower() and value}


def _begun_by(name: str, clusters: Mapping[str, Cluster]) -> str:
    """The infra id that `name` starts with. The longest wins, because one infra id can start with another."""
    return next((stem for stem in stems(name) if stem in clusters), "")


def _server_groups(
    maker_input: MakerInput, clusters: Mapping[str, Cluster], evidence_sources: Mapping[str, tuple[Ref, ...]]
) -> Iterator[Finding]:
    for group in maker_input.graph.of_kind(kinds.SERVER_GROUP):
        infra_id, match = _begun_by(group.name, clusters), _SERVER_GROUP.fullmatch(group.name)
        if infra_id and re.fullmatch(rf"-{_ROLE}(-.+)?", group.name.removeprefix(infra_id)):
            yield Claim(group.ref, clusters[infra_id], f"named for install {infra_id}", evidence_sources[infra_id])
        elif (
            match
            and not maker_input.request.cluster_id
            and stem_of_id(match[1]) == (stem_of_name(maker_input.request.name) or None)
        ):
            reason = f"nothing else shows that there was such an install; set cluster_id={match[1]} if there was"
            yield Unproven(group.ref, "it is named as OpenShift names a server group", reason)


def _storage(
    maker_input: MakerInput, clusters: Mapping[str, Cluster], evidence_sources: Mapping[str, tuple[Ref, ...]]
) -> Iterator[Finding]:
    """Claims volumes and shares for their install.

    The CSI drivers write only the infra id. A claim gets them an owner mark, so that a later run can find them by the
    cluster's name.
    """
    for kind in (kinds.VOLUME, kinds.SNAPSHOT, kinds.BACKUP, kinds.SHARE):
        for data in maker_input.graph.of_kind(kind):
            infra_id = (
                data.seen_metadata.get(cinder_csi.CLUSTER_KEY) or data.seen_metadata.get(manila_csi.CLUSTER_KEY) or ""
            )
            if infra_id in clusters:
                yield Claim(
                    data.ref, clusters[infra_id], f"CSI metadata names install {infra_id}", evidence_sources[infra_id]
                )
            elif kind == kinds.VOLUME and not infra_id and (infra_id := _begun_by(data.name, clusters)):
                yield from _named_volume(data, clusters[infra_id], evidence_sources[infra_id])


def _named_volume(volume: Resource, cluster: Cluster, via: tuple[Ref, ...]) -> Iterator[Finding]:
    rest, evidence = volume.name.removeprefix(f"{cluster.id}-"), f"named for install {cluster.id}"
    if installer_text(volume) == f"Root volume for {volume.name.removesuffix('-root')}" and re.match(
        rf"{_ROLE}\b", rest
    ):
        yield Claim(volume.ref, cluster, evidence, via)
        yield NodeDisk(volume.ref)
    # Names from the in-tree volume driver and from older installers.
    elif re.fullmatch(rf"dynamic-pvc-{_UUID}|master-\d+", rest):
        yield Claim(volume.ref, cluster, evidence, via)
    elif via:
        yield Unproven(
            volume.ref, f"its name begins with {cluster.id}", "OpenShift gives no volume such a name", via[0]
        )
