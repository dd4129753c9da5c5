"""Keep marks that exist only inside the cluster: `keep-floatingip` annotations and `Retain` policies."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from ...core.model import Resource
from ...core.ownership.findings import Caveat, Finding, Keep, MakerInput
from ...domain.capi import names
from ...domain.capi.details import KeepMarkDetails
from ...domain.openstack.details import VolumeCopyDetails


def _names_of(resource: Resource) -> set[str]:
    """The names by which a keep mark can refer to a resource. Keeping a volume also keeps its snapshots and backups."""
    source = [resource.details.volume_id] if isinstance(resource.details, VolumeCopyDetails) else []
    return {resource.id, *source, *resource.handles}


def workload_keeps(maker_input: MakerInput) -> Iterator[Finding]:
    records = [*maker_input.graph.of_kind(names.WORKLOAD_SERVICE), *maker_input.graph.of_kind(names.WORKLOAD_VOLUME)]
    if not records:
        return
    by_handle = defaultdict(list)
    for resource in maker_input.graph:
        if resource.releasable or resource.holds_data:
            for handle in _names_of(resource):
                by_handle[handle].append(resource.ref)
    for record in records:
        details = KeepMarkDetails.of(record)
        if details.unread_warning:
            yield Caveat(details.unread_warning)
        for handle in details.keeps:
            for ref in by_handle.get(handle, ()):
                yield Keep(ref, details.reason, remember=True)
                if not maker_input.graph[ref].markable:
                    label = maker_input.graph.label(ref)
                    yield Caveat(f"The {label} cannot hold a retain mark: in later runs, name it in retain_ids.")
