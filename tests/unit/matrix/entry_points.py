"""Every module that deletes on OpenStack, each with a function that builds a cloud for it to run on."""

from collections.abc import Callable
from typing import NamedTuple

from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.provider import Context
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.core.summary import summary_lines
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.address_release import release_addresses
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.dns import cluster_records
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.fleet.reaping import reap_clusters
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.teardown import tear_down
from tests.integration.create.clusters import PUBLIC_KEY, attempt
from tests.integration.magnum import product as magnum
from tests.integration.purge.product import purge
from tests.integration.teardown.runs import small
from tests.lab.clusters import extras, unmarked, workloads
from tests.lab.clusters.gardener import gardener
from tests.lab.clusters.kubespray import kubespray
from tests.lab.clusters.made import Made
from tests.lab.clusters.magnum import controller_name

TIMEOUT = 20
# With these options, a resource stays only if a mark or a lock keeps it.
EVERYTHING = {"delete_volumes": True, "floating_ip_mode": "delete"}


class Said(NamedTuple):
    complete: bool
    # Each resource's outcome, by id. Empty for a module that returns no report.
    outcomes: dict[str, str]


class EntryPoint(NamedTuple):
    module: str
    build: Callable  # takes the fast tier, and gives the state's labels
    run: Callable  # takes the fast tier and the labels, and gives what the run said
    # The resources that are marked and hidden in turn, each as "label" or "label:kind".
    subjects: str
    # Subjects that no other record names in this cloud. A run cannot notice when a listing omits one of them.
    unnamed: str = ""


def context(**options):
    return Context.start(
        Request.parse({"openstack_cloud": "lab", "teardown_timeout": TIMEOUT, **options}, False, False)
    )


def said(report):
    print(*summary_lines(report), sep="\n")
    return Said(report.complete, {entry.id: entry.outcome.value for entry in report.entries})


def recorded(state):
    return lambda fast: fast.load(state)


def teardown_of(name):
    return lambda fast, made: said(tear_down(context(cluster_name=name, **EVERYTHING)))


def with_l7_policy(fast):
    made = fast.load("capo")
    return Made(made, **extras.l7_policy(fast.build, made.web_load_balancer))


def with_secret_container(fast):
    made = fast.load("add_ons")
    return Made(made, secret_container=extras.secret_container(fast.build, "cluster-owner=shop"))


def with_rare_kinds(fast):
    made, owner = small(fast.build), "cluster-owner=default/prod"
    made.update({kind: fast.insert(kind, tags=[owner]) for kind in ("subnet_pool", "qos_policy")})
    fast.edit(made.subnet, subnetpool_id=made.subnet_pool)
    return Made(made, **unmarked.share_network(fast.build, made, description=owner))


def teardown_as_manager(fast, made):
    fast.project.grant("manager")
    fast.on("manila", "DELETE").after(lambda exchange: fast.remove(made.share_server_port))
    return teardown_of("prod")(fast, made)


def reap(fast, made):
    report = reap_clusters(context(reap=True, name_pattern=["prod"], older_than="30m", **EVERYTHING))
    entries = [entry for c in report["clusters"] if c["report"] for entry in c["report"]["resources"]]
    return Said(report["complete"], {entry["id"]: entry["outcome"] for entry in entries})


def leftovers(fast):
    """What a teardown left: addresses, data, and a load balancer and a port that retain_ids kept."""
    made = fast.load("capo")
    kept = [made.api_load_balancer, made.worker_0_trunk]
    assert tear_down(context(cluster_name="prod", floating_ip_mode="disassociate", retain_ids=kept)).complete
    return made


def purge_leftovers(fast, made):
    result = purge(teardown_timeout=TIMEOUT, delete_volumes=True, claim_ids=[made.router])
    return Said(result.complete, result.outcomes)


def resize(fast, workers):
    shape = {"node_count": workers, "root_volume_size": 1, "ssh_public_key": PUBLIC_KEY}
    return Said(not attempt(teardown_timeout=TIMEOUT, openstack_api_timeout=None, **shape).failures, {})


def our_own_cluster(fast):
    before = fast.ids()
    assert resize(fast, 1).complete
    new = [item for key, item in fast.snapshot().items() if key not in before]
    made = Made({item["kind"]: item["id"] for item in new})
    return Made(made, **{f"worker_{item['kind']}": item["id"] for item in new if "worker-0" in item.get("name", "")})


def release_by_cluster(fast, made):
    return said(release_addresses(context(cluster_name="prod", floating_ip_mode="delete")))


def release_by_server(fast, made):
    return said(release_addresses(context(server=[made.bastion], floating_ip_mode="delete")))


def with_records(fast):
    made = fast.load("capo")
    zone = extras.zone(fast.build, "prod", description="cluster-owner=default/prod")
    return Made(
        made,
        zone=zone,
        recordset=extras.recordset(fast.build, zone, "api", "A", fast.build.address(made.api_floating_ip)),
    )


def remove_records(fast, made):
    return said(cluster_records.remove(context(cluster_name="prod", cluster_domain=fast.record(made.zone)["name"])))


def magnum_with_service(state):
    def build(fast):
        made = fast.load(state)
        name = controller_name(fast.build, made)
        made.update(workloads.service(fast.build, name, made.subnet).prefixed("web"))
        return Made(made, volume=workloads.csi_volume(fast.build, name))

    return build


def remove_magnum_cluster(fast, made):
    report = magnum.remove(fast.record(made.magnum_cluster)["name"], wait_timeout=TIMEOUT, **EVERYTHING)
    return said(report) if report else Said(True, {})


def with_node_group(fast):
    """The group `extra` has one node, with a root disk."""
    made, build = fast.load("magnum_capi"), fast.build
    stack = fast.record(made.magnum_cluster)["stack_id"]
    fast.rest.post("magnum", f"/v1/clusters/{made.magnum_cluster}/nodegroups", {"name": "extra", "node_count": 1})
    name = f"{stack}-extra-x7k2p"
    made["node_port"] = build.port(made.network, f"{name}-0", description=fast.record(made.cp_0_port)["description"])
    made["node_root"] = build.volume(f"{name}-root", description=f"Root volume for {name}", bootable=True)
    return Made(made, node=build.server(name, [made.node_port], root_volume=made.node_root))


def change_node_group(**options):
    def run(fast, made):
        def as_a_driver_does(exchange):
            fast.rest.request("nova", "DELETE", f"/v2.1/servers/{made.node}")
            fast.rest.request("neutron", "DELETE", f"/v2.0/ports/{made.node_port}")

        fast.on("magnum", where=lambda exchange: exchange.writes).after(as_a_driver_does)
        return Said(not magnum.nodegroup(cluster_name="coe", wait_timeout=TIMEOUT, **options).get("failed"), {})

    return run


NODE = "node:server node_root:volume node_port:port network magnum_cluster"
ENTRY_POINTS = {
    "teardown_capo": EntryPoint(
        "cluster_teardown",
        with_l7_policy,
        teardown_of("prod"),
        "worker_0:server worker_0_port:port worker_0_trunk:trunk worker_0_root:volume worker_group:security_group "
        "network subnet router router_port:port web_floating_ip:floating_ip web_load_balancer:load_balancer "
        "web_listener:listener web_pool:pool web_member_0:member web_monitor:health_monitor l7_policy l7_rule "
        "snapshot image",
        "router_port",
    ),
    "teardown_add_ons": EntryPoint(
        "cluster_teardown",
        with_secret_container,
        teardown_of("shop"),
        "server_port:port forwarding:port_forwarding backup share share_snapshot container secret secret_container",
        "server_port",
    ),
    "teardown_rare_kinds": EntryPoint(
        "cluster_teardown", with_rare_kinds, teardown_as_manager, "subnet_pool qos_policy share_network"
    ),
    "teardown_kops": EntryPoint(
        "cluster_teardown", recorded("kops"), teardown_of("dev.k8s.local"), "master:server keypair server_group"
    ),
    "teardown_kubespray": EntryPoint(
        "cluster_teardown",
        lambda fast: kubespray(fast.build, "spray", ["master_nf"], server_group=True),
        teardown_of("spray"),
        "master_nf:server",
    ),
    "teardown_gardener": EntryPoint(
        "cluster_teardown",
        lambda fast: gardener(fast.build, "shoot--dev--leaf", boot_volume=True),
        teardown_of("leaf"),
        "worker:server",
    ),
    "teardown_openshift": EntryPoint(
        "cluster_teardown",
        recorded("openshift"),
        teardown_of("ocp-x7k2p"),
        "master:server master_port:port",
        "master_port",
    ),
    "reap": EntryPoint(
        "cluster_reap",
        recorded("capo"),
        reap,
        "worker_0:server worker_0_port:port worker_0_root:volume network api_load_balancer:load_balancer",
    ),
    "purge": EntryPoint(
        "cluster_purge",
        leftovers,
        purge_leftovers,
        "bastion_floating_ip:floating_ip volume snapshot network worker_0_port:port api_load_balancer:load_balancer",
    ),
    "scale_down": EntryPoint(
        "cluster_infrastructure",
        our_own_cluster,
        lambda fast, made: resize(fast, 0),
        "worker_server:server worker_port:port worker_volume:volume network load_balancer",
        "worker_port",
    ),
    "release_by_cluster": EntryPoint(
        "floating_ip_release",
        recorded("capo"),
        release_by_cluster,
        "web_floating_ip:floating_ip web_load_balancer:load_balancer bastion:server network",
    ),
    "release_by_server": EntryPoint(
        "floating_ip_release",
        recorded("capo"),
        release_by_server,
        "bastion_floating_ip:floating_ip bastion_port:port bastion:server",
    ),
    "dns": EntryPoint(
        "dns_cluster_records", with_records, remove_records, "zone recordset api_floating_ip:floating_ip cp_0:server"
    ),
    "magnum_capi": EntryPoint(
        "magnum_cluster",
        magnum_with_service("magnum_capi"),
        remove_magnum_cluster,
        "magnum_cluster cp_0:server web_load_balancer:load_balancer web_floating_ip:floating_ip "
        "credential:application_credential",
    ),
    "magnum_helm": EntryPoint(
        "magnum_cluster", magnum_with_service("magnum_helm"), remove_magnum_cluster, "volume", "volume"
    ),
    "magnum_heat": EntryPoint(
        "magnum_cluster",
        recorded("magnum_heat"),
        remove_magnum_cluster,
        "stack master:server master_port:port api_floating_ip:floating_ip",
    ),
    "remove_node_group": EntryPoint(
        "magnum_nodegroup", with_node_group, change_node_group(state="absent"), NODE, "node_port"
    ),
    "shrink_node_group": EntryPoint(
        "magnum_nodegroup", with_node_group, change_node_group(node_count=0), "node:server node_root:volume"
    ),
}
