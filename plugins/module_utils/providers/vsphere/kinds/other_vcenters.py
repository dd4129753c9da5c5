"""Guards an OpenShift install that spans several vCenters, since a run sees only one of them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ....core.discovery.kind import Kind
from ....core.errors import CloudError
from ....core.model import Resource
from ....core.text import printable, some
from ....domain.vsphere.names import CATEGORY, OTHER_VCENTER, POLICY, TAG, VOLUME
from ....makers.openshift.metadata import OpenShiftMetadata
from ..client.vcenter import VCenterClient


class OtherVCenters(Kind):
    """The listing fails on purpose for such an install.

    The run is then incomplete, and keeps what the VMs in the other vCenters may need.
    """

    name = OTHER_VCENTER
    holds_marks = False
    # Linked vCenters share their tags, and a datastore can be mounted in both.
    protects = frozenset({TAG, CATEGORY, POLICY, VOLUME})

    def __init__(self, client: VCenterClient) -> None:
        self.client = client

    def list(self) -> Iterable[Resource]:
        hosts = self.client.context.request.settings.of(OpenShiftMetadata).vcenters
        if len(hosts) > 1:
            raise CloudError(
                printable(
                    f"cluster_metadata names the vCenters {some(hosts)}, and a run sees only one. Run against each "
                    f"to delete its VMs, then against each again with skip_kinds={OTHER_VCENTER}"
                )
            )
        return ()

    def reread(self, resources: Sequence[Resource]) -> Iterable[Resource]:
        return resources

    def delete(self, resource: Resource) -> None:
        raise CloudError(f"a {self.name.replace('_', ' ')} cannot be deleted by a teardown")
