"""Creates and deletes a cluster with ansible-playbook."""

from __future__ import annotations

import json
import subprocess

import pytest

from tests.integration.create.clusters import LEAST, PRIVATE, servers
from tests.support.environment import BIN, ROOT, clean_environment


@pytest.mark.long
@pytest.mark.parametrize("variant", ["load_balancer", "no_load_balancer", "own_network"])
def test_molecule_creates_passes_idempotence_and_deletes_to_the_project_as_it_was(
    project, build, molecule, tmp_path, variant
):
    if variant == "own_network":
        build.network("mine")
    before = project.snapshot()

    run = molecule("create_cluster", env={**project.env, "OS_CLOUD": "lab", "CLUSTER_VARIANT": variant})

    assert run.rc == 0
    made = [request.path for request in project.writes() if request.method == "POST"]
    assert any(path.endswith("/servers") for path in made)
    assert any(path.endswith("/loadbalancers") for path in made) == (variant != "no_load_balancer")
    assert any(path.endswith("/networks") for path in made) == (variant != "own_network")
    assert project.snapshot() == before


@pytest.mark.fast_tier
def test_a_later_play_sees_the_hosts_and_ansible_reads_the_inventory(project, playbook, tmp_path):
    token = "join-token-0123456789"
    template = {**LEAST, **PRIVATE, "flavor": "medium", "node_groups": [{"name": "edge", "user_data": token}]}
    seen = "{{ {'groups': groups, 'host': hostvars['prod-edge-0'].ansible_host} | to_json }}"
    note = {"ansible.builtin.copy": {"dest": str(tmp_path / "seen.json"), "content": seen}}
    site = [
        {"ansible.builtin.import_playbook": str(ROOT / "playbooks/create_cluster.yml")},
        {"hosts": "localhost", "gather_facts": False, "tasks": [note]},
    ]
    (tmp_path / "site.yml").write_text(json.dumps(site))
    variables = {"cluster_name": "prod", "openstack_cloud": "lab", "cluster_template": template, "flavor": "small"}

    run = playbook(tmp_path / "site.yml", env=project.env, cwd=tmp_path, verbosity=3, node_count="", **variables)

    assert run.rc == 0 and token not in run.output
    made = servers(project)
    assert {server["flavor"]["original_name"] for server in made.values()} == {"small"}
    ((address,),) = made["prod-edge-0"]["addresses"].values()
    in_run = json.loads((tmp_path / "seen.json").read_text())
    assert (in_run["host"], in_run["groups"]["kube_node"]) == (address["addr"], ["prod-edge-0"])
    argv = [BIN / "ansible-inventory", "-i", tmp_path / "prod-inventory.yml", "--list"]
    listed = subprocess.run(argv, env=clean_environment(tmp_path / "home"), input="", capture_output=True, text=True)
    inventory = json.loads(listed.stdout)
    assert inventory["etcd"]["hosts"] == ["prod-control-plane-0"]
    assert inventory["k8s_cluster"]["children"] == ["kube_control_plane", "kube_node"]
    assert inventory["_meta"]["hostvars"]["prod-edge-0"]["ip"] == address["addr"]


@pytest.mark.fast_tier
def test_a_preview_lists_what_would_be_made_and_writes_nothing(project, playbook, tmp_path):
    variables = {"cluster_name": "prod", "openstack_cloud": "lab", **LEAST}
    run = playbook(
        ROOT / "playbooks/create_cluster.yml", env=project.env, cwd=tmp_path, check=True, diff=True, **variables
    )
    assert (run.rc, run.changed) == (0, 1)
    assert "+server prod-worker-0: flavor small" in run.output and "+ load balancer prod-api with" in run.text
    assert project.writes() == [] and list(tmp_path.glob("prod-*")) == []


def test_molecule_spreads_scales_and_deletes_a_cluster_and_only_its_data_volumes_are_left(project, molecule, tmp_path):
    before, states = project.snapshot(), tmp_path / "states.jsonl"

    run = molecule("lasting_cluster", env={**project.env, "OS_CLOUD": "lab", "CLOUD_STATES": states})

    assert run.rc == 0
    created, smaller, larger = map(json.loads, states.read_text().splitlines())
    control_plane = {f"prod-control-plane-{n}": zone for n, zone in enumerate(["nova", "zone-b", "nova"])}
    assert created["zones"] == {**control_plane, "prod-db-0": "nova", "prod-db-1": "zone-b"}
    assert sorted(created["volumes"].values()) == [["prod-db-0"], ["prod-db-1"]]
    assert smaller["zones"] == {**control_plane, "prod-db-0": "nova"}
    assert smaller["volumes"] == {id: [n for n in on if n != "prod-db-1"] for id, on in created["volumes"].items()}
    assert larger == created
    left = project.snapshot().without(before)
    assert {id: (item["status"], item["metadata"]["team"]) for id, item in left.items()} == dict.fromkeys(
        created["volumes"], ("available", "payments")
    )
