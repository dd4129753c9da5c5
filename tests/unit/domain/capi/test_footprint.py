"""Fields that Cluster API Provider OpenStack renamed in v1beta2. The lab serves only v1beta1."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.model import Ref, Resource
from ansible_collections.clusterops.teardown.plugins.module_utils.core.resource_graph import ResourceGraph
from ansible_collections.clusterops.teardown.plugins.module_utils.domain.capi import names
from ansible_collections.clusterops.teardown.plugins.module_utils.domain.capi.footprint import footprints
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.kubernetes.client import api_types
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.kubernetes.kinds.objects import as_resource

ADDRESS = Resource("openstack", Ref("floating_ip", "address"), handles=("203.0.113.7",))
VERSIONS = [
    ("v1beta1", "apiServerLoadBalancer", "apiServerFloatingIP", {"apiServerFloatingIP": "203.0.113.7"}),
    ("v1beta2", "apiServerManagedLoadBalancer", "apiServer.floatingIP", {"apiServer": {"floatingIP": "203.0.113.7"}}),
]


def read(version, spec, status):
    def thing(kind, type, **body):
        metadata = {"name": "elm", "namespace": "a", "uid": kind, "resourceVersion": "1"}
        metadata["labels"] = {names.CLUSTER_LABEL: "elm"}
        return as_resource(kind, type, {"apiVersion": f"{type.group}/{version}", "metadata": metadata, **body})

    infrastructure = thing(names.PART, api_types.OPENSTACK_CLUSTER, spec=spec, status=status)
    (found,) = footprints(ResourceGraph([thing(names.CLUSTER, api_types.CLUSTER), infrastructure, ADDRESS]))
    return found


@pytest.mark.parametrize(("version", "balancer", "field", "given"), VERSIONS)
def test_the_api_address_is_the_users_when_given_and_can_be_pinned_when_not(version, balancer, field, given):
    status = {balancer: {"id": "api", "ip": "203.0.113.7"}}

    user_provided, allocated = read(version, given, status), read(version, {}, status)

    assert user_provided.made.keys() == allocated.made.keys() == {Ref("load_balancer", "api")}
    assert (list(user_provided.user_provided), user_provided.pins) == ([ADDRESS.ref], [])
    assert (allocated.user_provided, [(pin.address, pin.path) for pin in allocated.pins]) == (
        {},
        [("203.0.113.7", field)],
    )
