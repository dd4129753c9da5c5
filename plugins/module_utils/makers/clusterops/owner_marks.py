"""Reads this collection's own marks: `cluster-owner`, and the hash in the name of a keypair or a server group."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import unquote

from ...core import marks
from ...core.cluster import OUR_MAKER, Cluster
from ...core.model import LinkType, Resource
from ...core.ownership.findings import Claim, Finding, MakerInput, NameMatch, NodeDisk, PossibleMakers
from ...domain.openstack import kinds
from ...domain.openstack.details import ProjectDetails

# On one of these kinds, a bare name such as `cluster-owner=prod` defines a cluster. On another kind, such as
# a DNS record or an image, it may only add the resource to the `prod` that another installer made.
_FOUNDING_KINDS = frozenset({"network", kinds.ROUTER, kinds.SERVER, "vm", "folder"})
_HASH_NAMED_KINDS = (kinds.KEYPAIR, kinds.SERVER_GROUP)


def _owner_keys(resource: Resource, wanted: Cluster) -> list[str]:
    """The cluster keys in the resource's owner marks.

    A key that was shortened to fit a tag is expanded, if it matches another mark on the resource or the requested
    cluster.
    """
    values = [value.replace(":", "/") for value in marks.values(resource, marks.OWNER) if value]
    if not any("~" in value for value in values):
        return list(dict.fromkeys(values))
    wholes = (wanted.key, Cluster(wanted.name).key, *values)
    whole_of = {spelling: whole for whole in wholes for spelling in marks.spellings(whole) - {whole}}
    return list(dict.fromkeys(whole_of.get(value, value) for value in values))


def _is_bare(key: str) -> bool:
    return "/" not in key and "@" not in key


def read_full_keys(maker_input: MakerInput) -> Iterator[Finding]:
    """Reads owner marks with a full key, such as `default/prod`. Later makers use the clusters that they name."""
    yield PossibleMakers(with_id=("magnum", "openshift"), with_namespace=("capo", "capi"))
    wanted = maker_input.request.wanted
    for resource in maker_input.graph:
        for key in _owner_keys(resource, wanted):
            if not _is_bare(key):
                cluster = replace(Cluster.from_key(key), via=(resource.ref,))
                # The key may be the Cluster API name of a Magnum or OpenShift cluster. That cluster is then the owner.
                hosts = iter(maker_input.known.by_capi_name[f"{cluster.namespace}-{cluster.name}"])
                yield Claim(resource.ref, next(hosts, cluster), f"marked {marks.OWNER}={key}", stamped=True)


def read_bare_names(maker_input: MakerInput) -> Iterator[Finding]:
    """Reads owner marks with a bare name, such as `prod`.

    It runs after the installers' makers, whose clusters the name may refer to.
    """
    wanted = maker_input.request.wanted
    marked = [
        (resource, key, f"marked {marks.OWNER}={key}")
        for resource in maker_input.graph
        for key in _owner_keys(resource, wanted)
        if _is_bare(key)
    ]
    standing = {key for resource, key, _ in marked if _founds_a_cluster(resource, maker_input)}
    keys = {*maker_input.known, *(key for _, key, _ in marked), wanted.key, Cluster(wanted.name).key}
    for resource, key, evidence in [*marked, *_hash_named(maker_input, keys)]:
        if not _is_bare(key) or (key in standing and resource.ref not in maker_input.spoken_for):
            yield Claim(resource.ref, Cluster.from_key(key), evidence, stamped=True)
        else:
            yield NameMatch(resource.ref, unquote(key), evidence, by_name=True, maker=OUR_MAKER)
    for volume in maker_input.graph.of_kind(kinds.VOLUME):
        if is_node_disk(volume):
            yield NodeDisk(volume.ref)


def is_node_disk(volume: Resource) -> bool:
    """Whether the volume is marked as a disk that goes with its node.

    A data volume has that mark too, until create attaches it. Someone else may have filled it by then, so there the
    mark counts only if Cinder failed to make the volume.
    """
    roles = marks.values(volume, marks.ROLE)
    if marks.NODE_DISK in roles and any(role.startswith("data.") for role in roles):
        return volume.state == "error" and not any(link.source.kind == kinds.SERVER for link in volume.links)
    return marks.NODE_DISK in roles


def _founds_a_cluster(resource: Resource, maker_input: MakerInput) -> bool:
    if resource.outsider or resource.ref in maker_input.spoken_for:
        return False
    if marks.values(resource, marks.ROLE):
        return True
    ports = maker_input.graph.targets(resource.ref, LinkType.USES, kinds.PORT)
    networks = [
        network for port in ports for network in maker_input.graph.targets(port.ref, LinkType.USES, kinds.NETWORK)
    ]
    return resource.kind in _FOUNDING_KINDS and not any(network.ref in maker_input.spoken_for for network in networks)


def _hash_named(maker_input: MakerInput, keys: set[str]) -> Iterator[tuple[Resource, str, str]]:
    hashes: dict[str, dict[str, str]] = {}
    for kind in _HASH_NAMED_KINDS:
        for resource in maker_input.graph.of_kind(kind):
            project = ProjectDetails.of(resource).project_id
            if project not in hashes:
                hashes[project] = {marks.name_hash(project, key): key for key in keys if key}
            if key := hashes[project].get(resource.name.rpartition("-")[2]):
                yield resource, key, f"its name ends in the hash of this project and cluster {key}"
