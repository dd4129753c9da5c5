"""One cluster with every part, through its whole life."""

from __future__ import annotations

import base64
import random
import stat
import time

import pytest
import yaml

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.create.clusters import LEAST, attempt, counts, create, delete, ingress, named, servers, state

pytestmark = pytest.mark.fast_tier
OFFICE, HOME = "198.51.100.0/24", "192.0.2.7/32"
GPU = {"name": "gpu", "flavor": "medium", "root_volume_size": 1, "user_data": "#cloud-config\nhostname: é\n"}
REFUSED = {
    "flavor": {"master_flavor": "medium"},
    "image": {"image": "another"},
    "user_data": {"master_user_data": "#!/bin/sh"},
    "root_volume_size": {"node_groups": [{**GPU, "root_volume_size": 2}]},
    "subnet_cidr": {"subnet_cidr": "10.9.0.0/24"},
    "api_port": {"api_port": 443},
    "master_lb_enabled": {"master_lb_enabled": False, "master_count": 1, "nodes_to_remove": "prod-control-plane-1"},
    "floating_ip_enabled": {"floating_ip_enabled": False},
    "api_floating_ip": {"api_floating_ip": "192.0.2.1"},
    "server_group_policy": {"server_group_policy": "anti-affinity"},
    "load_balancer_provider": {"load_balancer_provider": "amphora"},
    "keypair": {"keypair": "mine"},
    "fixed_network or fixed_subnet": {"fixed_network": "elsewhere"},
}


def test_a_cluster_is_previewed_built_changed_and_removed(project, build, proxy, tmp_path):
    build.network("elsewhere", router=False, dhcp=False)
    before = state(project)
    options = {"master_count": 2, "node_count": 0, "node_groups": [GPU], "bastion_enabled": True}
    options |= {"allowed_cidrs": [OFFICE], "inventory_path": str(tmp_path), "ssh_user": "ubuntu"}

    preview = create(check_mode=True, **options)
    assert preview.changed and project.writes() == [] and list(tmp_path.iterdir()) == []
    outcome = create(**options)
    assert {change.key for change in outcome.changes} == {change.key for change in preview.changes}
    made = state(project).without(before)
    _check_parts(project, made)
    sent = [each.json["server"] for each in proxy.writes() if each.path.endswith("/servers")]
    assert [base64.b64decode(s["user_data"]).decode() for s in sent if "user_data" in s] == [GPU["user_data"]]
    _check_openings(made, OFFICE)
    _check_inventory(made, tmp_path)

    since = time.time()
    assert not create(**options).changed
    for option, change in REFUSED.items():
        with pytest.raises(Refusal, match=f"^{option} cannot be changed in place"):
            attempt(**{**options, **change})
    _check_subsets_change_nothing({**LEAST, **options})
    with pytest.raises(Refusal, match="remove its etcd member first"):
        attempt(**{**options, "master_count": 1})
    with pytest.raises(Refusal, match=f"allowed_cidrs in cluster_template would remove the rule .* from {OFFICE}"):
        attempt(cluster_template={"allowed_cidrs": [HOME]})
    with pytest.raises(Refusal, match="A new node of gpu needs the user data"):
        attempt(node_groups=[{"name": "gpu", "count": 2}])
    assert project.writes(since) == []

    options |= {"allowed_cidrs": [HOME], "dns_nameservers": ["192.0.2.53"]}
    create(**options)
    made = state(project).without(before)
    _check_openings(made, HOME)
    assert made.of("subnet")[0]["dns_nameservers"] == ["192.0.2.53"]

    options |= {"master_count": 1, "node_groups": [], "bastion_enabled": False}
    options["nodes_to_remove"] = ["prod-control-plane-1"]
    create(**options)
    made = state(project).without(before)
    assert list(servers(project)) == ["prod-control-plane-0"]
    left = {kind: counts(made).get(kind, 0) for kind in ("member", "volume", "floating_ip", "server_group")}
    assert left == {"member": 1, "volume": 0, "floating_ip": 1, "server_group": 1}
    assert sorted(group["name"] for group in made.of("security_group")) == ["prod-control-plane", "prod-nodes"]
    assert not create(**options).changed

    delete()
    assert state(project) == before


def _check_subsets_change_nothing(options):
    rng, nothing = random.Random(1), dict.fromkeys(options)
    for kept in ([], *(rng.sample(sorted(options), len(options) // 2) for _ in range(3))):
        outcome = create(check_mode=True, **{**nothing, **{name: options[name] for name in kept}})
        assert (outcome.changes, outcome.removal) == ([], []), kept


def _address(made, name):
    return named(made, "port", name)["fixed_ips"][0]["ip_address"]


def _check_parts(project, made):
    by_name = servers(project)
    assert sorted(by_name) == ["prod-bastion-0", "prod-control-plane-0", "prod-control-plane-1", "prod-gpu-0"]
    assert {(s["status"], s["metadata"]["cluster-owner"]) for s in by_name.values()} == {("ACTIVE", "prod")}
    assert {s["key_name"] for s in by_name.values()} == {made.of("keypair")[0]["name"]}
    gpu = by_name["prod-gpu-0"]
    assert gpu["flavor"]["original_name"] == "medium"
    assert [a["server_id"] for a in named(made, "volume", "prod-gpu-0-root")["attachments"]] == [gpu["id"]]
    assert sorted(len(group["members"]) for group in made.of("server_group")) == [1, 2]
    assert {m["address"] for m in made.of("member")} == {_address(made, f"prod-control-plane-{n}") for n in (0, 1)}
    ends = {made.of("load_balancer")[0]["vip_port_id"], named(made, "port", "prod-bastion-0")["id"]}
    assert {address["port_id"] for address in made.of("floating_ip")} == ends
    for kind in ("network", "subnet", "router", "security_group", "floating_ip", "load_balancer"):
        assert all(
            "cluster-owner=prod" in r["tags"] and "cluster-owner=prod" in r["description"] for r in made.of(kind)
        )


def _check_openings(made, outside):
    nodes, api, bastion = (
        named(made, "security_group", f"prod-{role}") for role in ("nodes", "control-plane", "bastion")
    )
    subnet = made.of("subnet")[0]["cidr"]
    node_ports = {(source, protocol, 30000) for source in (outside, subnet) for protocol in ("tcp", "udp")}
    assert ingress(nodes) == {(nodes["id"], None, None), (bastion["id"], "tcp", 22), *node_ports}
    assert ingress(api) == {(outside, "tcp", 6443), (subnet, "tcp", 6443)}
    assert ingress(bastion) == {(outside, "tcp", 22)}
    assert set(made.of("listener")[0]["allowed_cidrs"]) == {outside, subnet}


def _check_inventory(made, folder):
    inventory = yaml.safe_load((folder / "prod-inventory.yml").read_text())["all"]
    members = {name: sorted(group.get("hosts", ())) for name, group in inventory["children"].items()}
    assert members["kube_control_plane"] == members["etcd"] == ["prod-control-plane-0", "prod-control-plane-1"]
    assert members["kube_node"] == members["node_group_gpu"] == ["prod-gpu-0"]
    node, bastion = inventory["hosts"]["prod-gpu-0"], inventory["hosts"]["prod-bastion-0"]
    assert (node["cluster_name"], node["dns_domain"]) == ("prod", "cluster.local")
    assert node["ansible_host"] == node["ip"] == _address(made, "prod-gpu-0")
    assert node["loadbalancer_apiserver"] == {"address": made.of("load_balancer")[0]["vip_address"], "port": 6443}
    assert f"ubuntu@{bastion['ansible_host']}" in node["ansible_ssh_common_args"]
    assert bastion["ansible_host"] in [address["floating_ip_address"] for address in made.of("floating_ip")]
    assert node["ansible_ssh_private_key_file"] == "{{ inventory_dir }}/prod-ssh-key"
    assert stat.S_IMODE((folder / "prod-ssh-key").stat().st_mode) == 0o600
