"""The playbook on a whole cluster, beside neighbours with names like its own."""

import pytest

from tests.integration.teardown.runs import delete, full, preview
from tests.lab.clusters.capo import capo
from tests.lab.clusters.made import together
from tests.lab.clusters.workloads import csi_volume, ingress, service


def neighbour(build, name, **options):
    made = capo(build, name, **options)
    made.update(service(build, name, made.subnet, node_ports=[made.cp_0_port]).prefixed("web"))
    made["volume"] = csi_volume(build, name)
    return made


def three_clusters(build):
    prod, *_ = together(
        lambda: full(build), lambda: neighbour(build, "prod-2"), lambda: neighbour(build, "my-prod", old_ports=True)
    )
    return prod


def run(playbook, project, **options):
    return playbook("delete_cluster.yml", env=project.env, openstack_cloud="lab", cluster_name="prod", **options)


def outcomes(run):
    return {entry["id"]: entry["outcome"] for entry in run.report["resources"]}


def test_the_preview_predicts_a_run_that_takes_the_cluster_and_nothing_else(project, build, playbook):
    prod = three_clusters(build)
    before = project.snapshot()

    planned = run(playbook, project, check=True, diff=True, delete_volumes="Yes")

    assert (planned.rc, planned.changed) == (0, 1)
    assert project.writes() == []
    assert project.snapshot() == before
    assert "- server prod-cp-0 with 1 port, 1 trunk, 1 volume" in planned.text
    assert "the server behind port prod-cp-0-0" in planned.entry(prod.cp_0)["evidence"]
    assert "delete, or release if forbidden" in planned.text
    assert "Retain policy cannot be seen" in planned.text
    assert f"-server prod-cp-0 ({prod.cp_0})" in planned.output

    done = run(playbook, project, delete_volumes="Yes")

    assert (done.rc, done.changed) == (0, 1)
    assert project.snapshot().without([prod.web_floating_ip]) == before.without(prod.ids)
    assert done.outcome(prod.web_floating_ip) == "released"
    assert outcomes(done) == outcomes(planned)
    assert prod.ids - outcomes(done).keys() == {prod.dhcp_port}
    assert done.report["cluster"] == {"name": "prod", "namespace": "default", "maker": "capo"}
    assert "] deleted server prod-cp-0" in done.output
    assert '"evidence"' not in done.output

    assert delete(floating_ip_mode="delete").outcomes == {prod.web_floating_ip: "deleted"}
    again = run(playbook, project, delete_volumes="Yes")

    assert (again.rc, again.changed) == (0, 0)
    assert "Near names: default/my-prod, default/prod-2" in again.text


@pytest.mark.long
@pytest.mark.exclusive
def test_under_the_admin_only_policy_every_address_is_released_after_one_refusal(project, build, playbook):
    prod = three_clusters(build)
    addresses = {prod.api_floating_ip, prod.web_floating_ip, prod.bastion_floating_ip}
    before = project.snapshot()

    with project.cloud.admin_only_floating_ip_delete():
        done = run(playbook, project, delete_volumes=True)
        again = run(playbook, project, delete_volumes=True)

    after = project.snapshot()
    assert (done.rc, again.rc, again.changed) == (0, 0, 0)
    assert after.without(addresses) == before.without(prod.ids)
    for address in addresses:
        assert after[address]["port_id"] is None
        assert set(after[address]["tags"]) == {"cluster-released=prod", "cluster-released-by=default:prod"}
        assert done.outcome(address) == again.outcome(address) == "released"
        deletes = [r.status for r in project.writes() if r.method == "DELETE" and r.path.endswith(address)]
        assert deletes == ([] if address == prod.web_floating_ip else [403])
    assert done.entry(prod.api_floating_ip)["reason"] == "policy forbids delete_floatingip; disassociated instead"


@pytest.mark.long
def test_an_amphora_an_ingress_and_every_page(project, build, proxy):
    prod = capo(build, "prod", provider="amphora", servers=False, workers=1, old_ports=True)
    shop = ingress(build, "prod", prod.subnet, node_ports=[prod.worker_0_port])
    forwarder = build.floating_ip(tags=["cluster-owner=prod"])
    forwarding = build.port_forwarding(forwarder, prod.worker_0_port)
    proxy.page_size(1)

    planned, done = preview(), delete()

    left = project.snapshot()
    assert done.complete
    assert done.outcomes == planned.outcomes
    assert done.outcomes[forwarding] == "deleted"
    assert left.keys() == {shop.floating_ip}
    assert left[shop.floating_ip]["port_id"] is None
    assert "ingress controller" in done.reason(shop.floating_ip)
