"""The separate access lists, the user's own security groups, and allowed address pairs."""

from __future__ import annotations

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.create.clusters import PRIVATE, attempt, create, delete, ingress, named, state

pytestmark = pytest.mark.fast_tier
OFFICE, VPN, ANYONE, SUBNET, PODS = "198.51.100.0/24", "192.0.2.7/32", "0.0.0.0/0", "10.6.0.0/24", "10.233.64.0/18"


def openings(project):
    """The outside ranges that reach SSH, the API, the listener and the node ports."""
    made = state(project)
    rules = {rule for group in made.of("security_group") for rule in ingress(group) if "/" in rule[0]}
    ssh, api, node_ports = ({source for source, _, first in rules if first == port} for port in (22, 6443, 30000))
    assert all(set(listener["allowed_cidrs"]) == api for listener in made.of("listener"))
    return [sorted(sources - {SUBNET}) for sources in (ssh, api, node_ports)]


def test_a_separate_list_is_never_widened_by_a_later_allowed_cidrs(project):
    create(node_count=0, allowed_cidrs=[OFFICE], ssh_allowed_cidrs=[VPN])
    assert openings(project) == [[VPN], [OFFICE], [OFFICE]]
    assert not create().changed and not create(allowed_cidrs=[OFFICE]).changed

    create(node_port_allowed_cidrs=[])
    wider = create(allowed_cidrs=[ANYONE])
    assert openings(project) == [[VPN], [ANYONE], []]
    assert f"It stays at {VPN}. To change it, give ssh_allowed_cidrs" in " ".join(wider.warnings)

    create(api_allowed_cidrs=[OFFICE], bastion_enabled=True)
    assert not create(allowed_cidrs=[ANYONE]).changed
    assert openings(project) == [[VPN], [OFFICE], []]
    with pytest.raises(Refusal, match="api_allowed_cidrs in cluster_template would remove"):
        attempt(cluster_template={"api_allowed_cidrs": [VPN]})


def test_own_groups_and_pairs_come_and_go_and_those_of_the_cloud_controller_stay(project):
    def group(name):
        body = {"security_group": {"name": name}}
        return project.rest.post("neutron", "/v2.0/security-groups", body)["security_group"]["id"]

    def port(name):
        made = state(project)
        found = named(made, "port", name)
        names = {made[id]["name"] for id in found["security_groups"]}
        return found, names, {pair["ip_address"] for pair in found["allowed_address_pairs"]}

    monitoring, backup, controllers = group("monitoring"), group("backup"), group("lb-sg")
    before = state(project)
    create(**PRIVATE, security_groups=["monitoring"], allowed_address_pairs=[PODS, "10.6.0.250"])
    first, *had = port("prod-control-plane-0")
    assert had == [{"prod-nodes", "prod-control-plane", "monitoring"}, {PODS, "10.6.0.250/32"}]
    added = {
        "security_groups": [*first["security_groups"], controllers],
        "allowed_address_pairs": [*first["allowed_address_pairs"], {"ip_address": "10.244.0.0/24"}],
    }
    project.rest.put("neutron", f"/v2.0/ports/{first['id']}", {"port": added})
    assert not create(**PRIVATE).changed

    changed = {**PRIVATE, "security_groups": [backup], "allowed_address_pairs": [PODS]}
    create(**changed)

    assert port("prod-control-plane-0")[1:] == (
        {"prod-nodes", "prod-control-plane", "backup", "lb-sg"},
        {PODS, "10.244.0.0/24"},
    )
    assert not create(**changed).changed
    delete()
    assert state(project) == before and monitoring in before


def test_a_new_node_gets_its_groups_security_groups_and_the_pairs_when_they_are_left_out(project):
    mine = project.rest.post("neutron", "/v2.0/security-groups", {"security_group": {"name": "web"}})["security_group"]
    create(**PRIVATE, node_groups=[{"name": "edge", "security_groups": ["web"]}], allowed_address_pairs=PODS)

    create(**PRIVATE, node_groups=[{"name": "edge", "count": 2}])

    new, master = (named(state(project), "port", name) for name in ("prod-edge-1", "prod-control-plane-0"))
    assert mine["id"] in new["security_groups"] and mine["id"] not in master["security_groups"]
    assert [pair["ip_address"] for pair in new["allowed_address_pairs"]] == [PODS]
    with pytest.raises(Refusal, match="one of the cluster's own groups"):
        attempt(**PRIVATE, security_groups="prod-control-plane")


def test_forgetting_a_groups_own_security_groups_does_not_give_it_the_common_ones(fast):
    web = fast.project.rest.post("neutron", "/v2.0/security-groups", {"security_group": {"name": "web"}})
    create(**PRIVATE, master_security_groups=[], node_groups=[{"name": "db"}])
    common = {**PRIVATE, "node_count": 1, "security_groups": ["web"]}

    forgetful = create(**common)

    ports = state(fast.project).of("port")
    assert [p["name"] for p in ports if web["security_group"]["id"] in p["security_groups"]] == ["prod-worker-0"]
    warnings = " ".join(forgetful.warnings)
    assert "give master_security_groups" in warnings and "security_groups does not reach the node group db" in warnings
    assert not create(**common).changed


@pytest.mark.long
@pytest.mark.real_services
def test_neutron_refuses_an_eleventh_pair_before_anything_else_is_changed(project):
    refuses_too_many_pairs(project)


def test_too_many_pairs_stop_the_run_before_anything_else_is_changed(fast):
    refuses_too_many_pairs(fast.project)


def refuses_too_many_pairs(project):
    create(**PRIVATE)
    before = state(project)
    pairs = [f"10.233.{number}.0/24" for number in range(11)]

    outcome = attempt(**{**PRIVATE, "node_count": 1}, allowed_address_pairs=pairs, allowed_cidrs=[OFFICE])

    assert "exceeds the maximum 10" in " ".join(outcome.failures)
    assert state(project).keys() == before.keys() and openings(project) == [[], [], []]
