"""What our owner mark does not cover on vSphere: a folder or disk not yet marked, and a clone of a marked VM."""

from __future__ import annotations

from collections.abc import Iterator

from ...core import marks
from ...core.cluster import Cluster
from ...core.model import LinkType
from ...core.ownership.findings import Claim, Finding, MakerInput, Unproven
from ...domain.vsphere.details import VmDetails
from ...domain.vsphere.names import DATA_VOLUME, FOLDER, VM, unmarked_folder_name


def read(maker_input: MakerInput) -> Iterator[Finding]:
    request = maker_input.request
    if not request.name:
        return
    key = request.wanted.key
    for folder in maker_input.graph.of_kind(FOLDER):
        if folder.name == unmarked_folder_name(key):
            yield Claim(folder.ref, Cluster.from_key(key), "it has the name under which the cluster's folder is made")
        for disk in maker_input.graph.sources(folder.ref, LinkType.USES, DATA_VOLUME):
            for owner in marks.values(folder, marks.OWNER):
                yield Claim(disk.ref, Cluster.from_key(owner), f"{folder.label} notes it as new and not yet tagged")
    keys = {key, *(cluster.key for cluster in maker_input.known.values() if cluster.name == request.name)}
    for vm in maker_input.graph.of_kind(VM):
        copied_from = VmDetails.of(vm).copied_from
        if copied_from in keys and not vm.outsider:
            evidence = f"marked {marks.OWNER}={copied_from}"
            yield Unproven(vm.ref, evidence, "the mark was written for another VM, of which this is a copy")
