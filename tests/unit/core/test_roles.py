"""The safety rules find nodes and networks by role, so a kind that loses its role would escape them."""

from ansible_collections.clusterops.teardown.plugins.module_utils.core.model import Ref, Resource, Role
from ansible_collections.clusterops.teardown.plugins.module_utils.core.resource_graph import ResourceGraph
from tests.support.roles import ROLES


def test_each_role_has_the_kinds_that_the_safety_rules_expect():
    kinds = {role: {name for name in ROLES if ROLES[name] is role} for role in Role if role is not Role.OTHER}

    assert kinds == {
        Role.RECORD: {"capi_cluster", "magnum_cluster"},
        Role.NODE: {"server"},
        Role.PORTLESS_NODE: {"vm"},
        Role.VOLUME: {"volume", "backup"},
        Role.NETWORK: {"network"},
        Role.ROUTER: {"router"},
        Role.FIREWALL: {"security_group"},
        Role.SUBNET: {"subnet"},
        Role.LOAD_BALANCER: {"load_balancer"},
        Role.PORT: {"port"},
        Role.CONNECTOR: {"trunk", "router_interface", "listener", "pool", "member"},
        Role.FOLDER: {"folder"},
    }


def test_an_absent_resource_has_the_role_of_its_kind():
    assert ResourceGraph([], roles=ROLES).role(Ref("server", "gone")) is Role.NODE


def test_a_template_is_not_a_node():
    vm, template = (Resource("vsphere", Ref("vm", str(flag)), template=flag) for flag in (False, True))
    graph = ResourceGraph([vm, template], roles=ROLES)

    assert [graph.is_node(vm), graph.is_node(template)] == [True, False]
