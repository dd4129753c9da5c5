"""Nodes that found no host, are still building, or have lost their port."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.create.clusters import PRIVATE, PUBLIC_KEY, create
from tests.integration.teardown.runs import delete, preview, small
from tests.lab.clusters import broken, stranded
from tests.lab.clusters.capo import description
from tests.lab.clusters.magnum import magnum, read
from tests.lab.clusters.openshift import openshift

pytestmark = pytest.mark.fast_tier

NO_API = {"api_load_balancer": False, "api_floating_ip": False, "router": False, "security_groups": False}


def building(build, name, ports=(), **fields):
    """Nova binds a server's ports only after it has found a host."""
    server = build.server(name, **fields)
    broken.set_state(build, "server", server, "building")
    return server


def lost_its_port(build, name, ports, **fields):
    server = build.server(name, ports, **fields)
    stranded.detach_port(build, server, ports[0])
    return server


every_way = pytest.mark.parametrize("strand", [stranded.without_a_host, building, lost_its_port])


def goes_whole(project, name, server, **options):
    planned, run = preview(name, **options), delete(name, **options)
    assert run.complete
    assert run.outcomes[server] == "deleted"
    assert planned.outcomes == run.outcomes
    assert project.snapshot().names() == []
    return run


@every_way
def test_a_cluster_api_node_goes_by_the_port_that_was_made_for_it(project, build, strand):
    prod = small(build, workers=1)
    worker = strand(build, "prod-md-0-0", [prod.worker_0_port])

    assert prod.worker_0_port in goes_whole(project, "prod", worker).entries[worker].evidence


@pytest.mark.parametrize("driver", ["capi", "helm"])
def test_a_magnum_node_that_found_no_host_goes(project, build, driver):
    coe = magnum(build, "coe", driver, servers=False, **NO_API)
    stack_id = read(build, coe.magnum_cluster)["stack_id"]

    goes_whole(project, "coe", stranded.without_a_host(build, f"{stack_id}-cp-0", [coe.cp_0_port]))


def test_a_magnum_node_whose_port_is_gone_goes_by_its_server_group_or_is_unproven(project, build):
    coe = magnum(build, "coe", "capi", servers=False, **NO_API)
    stack_id = read(build, coe.magnum_cluster)["stack_id"]
    member = stranded.without_a_host(build, f"{stack_id}-default-worker-x7k2p", group=coe.server_group)
    alike = stranded.without_a_host(build, f"{stack_id}-default-worker-b4n9z")

    run = delete("coe")

    assert (run.outcomes[member], run.outcomes[alike]) == ("deleted", "unproven")
    assert set(project.snapshot()) == {alike}


def test_magnum_is_refused_because_it_would_delete_a_retained_node_without_a_port(fast):
    coe = magnum(fast.build, "coe", servers=False, **NO_API)
    node = stranded.without_a_host(fast.build, f"{fast.record(coe.magnum_cluster)['stack_id']}-cp-0", tags=["retain"])

    with pytest.raises(Refusal, match=node):
        delete("coe")
    assert fast.writes() == []


def test_a_heat_node_goes_with_its_stack_and_one_that_heat_has_lost_is_unproven(fast):
    heat = fast.load("magnum_heat")
    stranded.detach_port(fast.build, heat.master, heat.master_port)
    broken.server_in_error(fast.build, heat.master)
    alike = stranded.without_a_host(fast.build, fast.record(heat.master)["name"].replace("master", "node"))

    run = delete("heat")

    assert (run.complete, run.outcomes[heat.master], run.outcomes[alike]) == (True, "deleted", "unproven")
    assert fast.ids() == {alike}


@every_way
def test_an_openshift_node_goes_by_its_own_mark(project, build, strand):
    site = build.network("ocp-x7k2p-net", router=False, tags=["openshiftClusterID=ocp-x7k2p"])
    port = build.port(site.network, "ocp-x7k2p-worker-0-b4n9z-0", tags=["openshiftClusterID=ocp-x7k2p"])
    worker = strand(build, "ocp-x7k2p-worker-0-b4n9z", [port], metadata={"openshiftClusterID": "ocp-x7k2p"})

    goes_whole(project, "ocp", worker)


@every_way
def test_a_user_provisioned_openshift_node_goes_by_its_port(project, build, strand):
    site = build.network("ocp-x7k2p-network", router=False, tags=["openshiftClusterID=ocp-x7k2p"])
    port = build.port(site.network, "ocp-x7k2p-worker-port-1", tags=["openshiftClusterID=ocp-x7k2p"])

    goes_whole(project, "ocp", strand(build, "ocp-x7k2p-worker-1", [port]))


@every_way
def test_a_kops_node_goes_by_its_own_mark(project, build, strand):
    name = "dev.k8s.local"
    site = build.network(name, tags=[name], router=False, subnet_fields={"name": f"nova.{name}"})
    port = build.port(
        site.network, "port-nodes-1-x4k9zq", tags=[f"KubernetesCluster={name}", "KopsInstanceGroup=nodes"]
    )

    goes_whole(
        project, name, strand(build, "nodes-h2m7wd", [port], metadata={"k8s": name, "KopsInstanceGroup": "nodes"})
    )


def test_our_own_node_goes_in_error_and_without_its_port(project, build):
    create(**PRIVATE, ssh_public_key=PUBLIC_KEY)
    (server,) = project.snapshot("server")
    (port,) = (key for key, port in project.snapshot("port").items() if port["device_id"] == server)
    stranded.detach_port(build, server, port)
    broken.server_in_error(build, server)

    goes_whole(project, "prod", server)


def test_a_node_whose_port_is_gone_is_unproven_and_can_be_claimed_afterwards(project, build):
    small(build)
    worker = stranded.without_a_host(build, "prod-md-0-x7k2p")

    assert delete().outcomes[worker] == "unproven"
    assert set(project.snapshot()) == {worker}
    assert delete(claim_ids=worker).outcomes == {worker: "deleted"}
    assert not project.snapshot()


def twin(fast):
    small(fast.build)
    return [stranded.without_a_host(fast.build, "prod-cp-0") for _ in range(2)]


def older_than_the_port(fast):
    server = stranded.without_a_host(fast.build, "prod-cp-0")
    fast.edit(server, created="2020-01-01T00:00:00Z")
    small(fast.build)
    return [server]


def running_and_never_attached(fast):
    small(fast.build)
    return [fast.build.server("prod-cp-0")]


def running_and_the_port_was_only_marked(fast):
    prod = small(fast.build)
    server = fast.build.server("prod-cp-0")
    fast.edit(prod.cp_0_port, tags=["cluster-owner=default:prod"], updated_at="2099-01-01T00:00:00Z")
    return [server]


def the_port_has_its_server(fast):
    small(fast.build, servers=True)
    return [stranded.without_a_host(fast.build, "prod-cp-0")]


def a_namesake_has_such_a_port_too(fast):
    small(fast.build), small(fast.build, namespace="staging")
    return [stranded.without_a_host(fast.build, "prod-cp-0")]


def on_another_network(fast):
    small(fast.build)
    server = fast.build.server("prod-cp-0", network=fast.build.network("office", router=False).network)
    broken.server_in_error(fast.build, server)
    return [server]


@pytest.mark.parametrize(
    "look_alikes",
    [
        *(twin, older_than_the_port, running_and_never_attached, running_and_the_port_was_only_marked),
        *(the_port_has_its_server, a_namesake_has_such_a_port_too, on_another_network),
    ],
)
def test_a_server_that_only_resembles_a_node_is_unproven(fast, look_alikes):
    servers = look_alikes(fast)

    run = delete(cluster_namespace="default")

    assert run.having("unproven") == set(servers) <= fast.ids()


def test_a_neighbours_stranded_nodes_are_not_mentioned(fast):
    prod, neighbour = small(fast.build), small(fast.build, "prod-2")
    fast.build.port(neighbour.network, "prod-2-md-0-0-0", description=description("prod-2"))
    theirs = {stranded.without_a_host(fast.build, name) for name in ("prod-2-md-0-0", "prod-2-md-0-1", "product-1")}

    assert set(delete().outcomes) <= prod.ids
    assert theirs <= fast.ids()


def test_a_stranded_node_is_deleted_before_its_port_so_that_a_second_run_finds_it(fast):
    prod = small(fast.build)
    server = stranded.without_a_host(fast.build, "prod-cp-0")
    refusal = fast.on("nova", "DELETE").answer(403)

    assert not delete().complete
    assert {server, prod.cp_0_port} <= fast.ids()
    refusal.remove()
    assert delete().complete and not fast.ids()


def test_an_openshift_server_without_any_mark_goes_by_its_server_group(fast):
    ocp = openshift(fast.build, "ocp-x7k2p")
    master = stranded.without_a_host(fast.build, "ocp-x7k2p-master-1", group=ocp.server_group)

    goes_whole(fast.project, "ocp", master)
