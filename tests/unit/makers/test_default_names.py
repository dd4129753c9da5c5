"""An installer's default name identifies no cluster (docs/safety.md, rule 2)."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.model import Ref, Resource
from ansible_collections.clusterops.teardown.plugins.module_utils.core.ownership.evidence import Evidence
from ansible_collections.clusterops.teardown.plugins.module_utils.core.ownership.owners import Ownership
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.core.resource_graph import ResourceGraph
from ansible_collections.clusterops.teardown.plugins.module_utils.domain.vsphere.details import CnsVolumeDetails
from ansible_collections.clusterops.teardown.plugins.module_utils.makers.workloads import vsphere_csi


@pytest.mark.parametrize(("name", "clusters"), [("kubernetes-cluster-id", []), ("cluster.local", []), ("elm", ["elm"])])
def test_a_detached_vsphere_volume_that_names_kubesprays_default_is_no_clusters(name, clusters):
    volume = Resource("vsphere", Ref("cns_volume", "1"), details=CnsVolumeDetails((name,)))

    assert list(Ownership(Evidence(ResourceGraph([volume]), [vsphere_csi.read], Request())).clusters) == clusters
