"""The real OpenTofu and its OpenStack provider, on the real lab."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.lab.clusters import workloads
from tests.lab.opentofu import Workspace
from tests.support.processes import wait_until


@pytest.fixture
def apply(project, tmp_path):
    def run(nodes):
        cloud = project.cloud
        variables = {"name": "shop", "nodes": nodes, "image": cloud.image_id, "public_network": cloud.public_network_id}
        workspace = Workspace.init(tmp_path / "tofu", Path(__file__).with_name("cluster.tf"), variables)
        workspace.run("apply", "-auto-approve", clouds_yaml=project.clouds_yaml)
        return workspace

    return run


def test_owner_tags_remove_an_opentofu_cluster_without_its_state_file(project, build, playbook, apply):
    build.network("shop-2-net", tags=["cluster=shop-2"], router=False)
    neighbour = project.snapshot()
    workspace = apply(nodes=1)
    made = workspace.outputs()
    shutil.rmtree(workspace.folder)
    workloads.service(build, "kubernetes", made["subnet"], node_ports=[made["port"]], floating_ip=False)
    kinds = {each["kind"] for each in project.snapshot().without(neighbour).values()}

    run = playbook(
        "delete_cluster.yml", env=project.env, openstack_cloud="lab", cluster_name="shop", owner_tags="cluster=shop"
    )

    assert kinds >= {"server", "server_group", "router", "floating_ip", "load_balancer"}
    assert run.rc == 0 and run.report["cluster"]["maker"] == "tagged"
    assert project.snapshot() == neighbour


def test_the_workloads_scope_lets_a_stuck_destroy_finish(project, build, playbook, apply):
    workspace = apply(nodes=0)
    made = workspace.outputs()
    variables = {"cluster_name": "shop", "owner_tags": "cluster=shop", "teardown_scope": "workloads"}
    web = workloads.service(build, "kubernetes", made["subnet"], node_ports=[made["port"]], floating_ip=False)

    def refusals():
        return [each for each in project.writes() if each.status == 409 and made["subnet"] in each.path]

    with ThreadPoolExecutor(1) as pool:
        destroy = pool.submit(workspace.run, "destroy", "-auto-approve", clouds_yaml=project.clouds_yaml)
        wait_until(lambda: destroy.done() or len(refusals()) > 1, "Neutron to refuse the subnet's delete twice")
        assert not destroy.done()
        run = playbook("delete_cluster.yml", env=project.env, openstack_cloud="lab", **variables)

        assert (
            run.rc == 0 and {each["id"] for each in run.report["resources"] if each["outcome"] == "deleted"} == web.ids
        )
        assert "Destroy complete! Resources: 4 destroyed." in destroy.result()
    assert project.snapshot().names() == []
