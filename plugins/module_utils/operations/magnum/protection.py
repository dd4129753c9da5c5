"""Plans the option protect. Magnum lets no label change and replaces nodes, so an empty security group has the mark."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from ...core import marks
from ...core.cluster import Cluster
from ...core.discovery.capabilities import Markable, capable
from ...core.discovery.clearance import clearance
from ...core.discovery.discover import Discoverer
from ...core.errors import Refusal
from ...core.marks import Mark
from ...core.model import Resource
from ...core.text import printable
from ...domain.create.backend import PlannedChange, Update
from ...domain.create.spec import ClusterSpec
from ...domain.openstack import kinds
from ...makers.registry import MAKERS
from ...providers.openstack.client.magnum import Magnum, Record
from ...providers.openstack.client.magnum_hidden import HIDDEN
from ...providers.openstack.kinds.security_groups import SecurityGroups
from ...providers.openstack.provider import OpenStack
from .removal import focused


def _holder_name(cluster: Record) -> str:
    return f"protects-{cluster['uuid']}"


def protecting(magnum: Magnum, cluster: Record, read: Callable[[], Record]) -> Iterator[PlannedChange]:
    """`cluster` is empty for a new cluster. `read` returns the record once the cluster exists."""
    kind = SecurityGroups(magnum.client)

    def holders(record: Record) -> list[Resource]:
        query = {"name": _holder_name(record), "project_id": magnum.client.project_id}
        return [*kind.resources(magnum.listing(kind.path, kind.collection, kind.service, **query))]

    def protect() -> None:
        record = read()
        if existing := holders(record):
            kind.mark(existing[0], [Mark(marks.PROTECTED)])
            return
        # The marks are in the description, because Neutron takes no tags in the request that creates a group.
        owner = Mark(marks.OWNER, Cluster(record["name"], id=record["uuid"]).key)
        fields = {"name": _holder_name(record), "description": f"{owner} {marks.PROTECTED}"}
        body = {kind.member: {**fields, "project_id": magnum.client.project_id}}
        magnum.client.request(kind.service, "POST", kind.path, body)

    found = holders(cluster) if cluster else []
    if not any(map(marks.is_protected, found)):
        name = _holder_name(cluster or {"uuid": "<uuid>"})
        detail = f"holds the mark {marks.PROTECTED}"
        yield PlannedChange("protect", "update" if found else "create", kind.name, name, protect, detail=detail)


def lifting(magnum: Magnum, spec: ClusterSpec, cluster: Record) -> Iterator[PlannedChange]:
    """Takes the mark off each of the cluster's resources, since any one of them protects the whole cluster."""
    context = focused(magnum.context, cluster)
    discoverer = Discoverer([OpenStack(context, magnum.client)], MAKERS, context)
    discovery = discoverer.discover()
    if not cluster.get(HIDDEN):
        clearance(discovery, protection_stops=False).require()
    for resource in filter(marks.is_protected, (discovery.graph[ref] for ref in discovery.cluster_resources.owned)):
        spec.require_lifting_allowed()
        if resource.kind == kinds.MAGNUM_CLUSTER:
            raise Refusal(
                printable(f"The {resource.label} has the label {marks.PROTECTED}, and Magnum lets no label change."),
                "Leave protect out. To delete the cluster, run `openstack coe cluster delete`.",
            )
        clear = partial(capable(discoverer.kind_of(resource), Markable).mark, resource, (), [marks.PROTECTED])
        updates = [Update("mark", marks.PROTECTED, "")]
        yield PlannedChange(resource.ref, "update", resource.kind, resource.name, clear, updates=updates)
