"""A resource with a keep mark stays, and so does all that it needs (docs/safety.md, rules 3, 4 and 5)."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.teardown.runs import delete, full, hashed, preview, release, small
from tests.lab.clusters.workloads import csi_snapshot, csi_volume

pytestmark = pytest.mark.fast_tier

NETWORK = {"network", "subnet"}
WAY_OUT = {*NETWORK, "router", "router_port"}
# Each of these groups has a rule that names the other. Deleting one would remove the other's rule, so both stay.
NODE_GROUPS = {"controlplane_group", "worker_group"}
API = {
    *WAY_OUT,
    *(
        f"api_{part}"
        for part in ["load_balancer", "vip_port", "listener", "pool", "monitor", "member_0", "floating_ip"]
    ),
}
WEB = {
    *WAY_OUT,
    *(f"web_{part}" for part in ["load_balancer", "vip_port", "listener", "pool", "monitor", "floating_ip"]),
}
WEB |= {"web_member_0", "web_member_1"}
CP_PORT = {*WAY_OUT, *NODE_GROUPS, "web_security_group", "cp_0_port"}
WORKER_PORT = {*WAY_OUT, *NODE_GROUPS, "web_security_group", "worker_0_port"}
BASTION_PORT = {*WAY_OUT, "bastion_group", "bastion_port", "bastion_floating_ip"}
# For each resource, the other resources that must stay when it is retained.
NEEDS = {
    **dict.fromkeys(API - WAY_OUT - {"api_floating_ip"}, API),
    **dict.fromkeys(WEB - WAY_OUT - {"web_floating_ip"}, WEB),
    **dict.fromkeys(["network", "subnet", "dhcp_port"], NETWORK),
    **dict.fromkeys(NODE_GROUPS, NODE_GROUPS),
    **dict.fromkeys(["cp_0_port", "cp_0_trunk"], CP_PORT),
    **dict.fromkeys(["worker_0_port", "worker_0_trunk"], WORKER_PORT),
    **dict.fromkeys(["bastion_port", "bastion_trunk"], BASTION_PORT),
    "router_port": WAY_OUT,
    "cp_0": {*CP_PORT, "cp_0_trunk", "cp_0_root"},
    "worker_0": {*WORKER_PORT, "worker_0_trunk", "worker_0_root", "volume"},
    "bastion": {*BASTION_PORT, "bastion_trunk", "bastion_root"},
    "snapshot": {"volume"},
}
# Each way to retain: the mark, and the options that go with it.
WAYS = [
    ("retain", {}),
    ("Retain=audit", {}),
    ("retain-until=2999-01-01", {}),
    ("retain-until=next spring", {}),
    ("janitor.capi.azimuth-cloud.com/keep=true", {}),
    ("kubernetes.io/cluster/prod=shared", {}),
    ("Team-Keep=YES", {"retain_tags": "other, team-keep=yes"}),
]
NEUTRON = {"floating_ip": "floatingips", "security_group": "security-groups"}
OCTAVIA = {"load_balancer": "loadbalancer", "listener": "listener", "pool": "pool", "health_monitor": "healthmonitor"}


def set_mark(build, cluster, record, mark):
    """Replaces the resource's test mark; None takes it off."""
    kind, key, rest = record["kind"], record["id"], build.rest
    tags = [*record.get("tags", []), *([mark] if mark else [])]
    name, _, value = (mark or "").partition("=")
    metadata = {"metadata": {**record.get("metadata", {}), **({name: value} if mark else {})}}
    if kind == "server":
        rest.put("nova", f"/v2.1/servers/{key}/metadata", metadata)
    elif kind == "volume":
        rest.put("cinder", f"/v3/volumes/{key}/metadata", metadata)
    elif kind == "snapshot":  # its CSI key holds a slash, which Cinder takes only as the snapshot is made
        path = f"/v3/snapshots/{key}/metadata"
        for old in rest.get("cinder", path)["metadata"].keys() - record["metadata"].keys():
            rest.delete("cinder", f"{path}/{old}")
        if mark:
            rest.post("cinder", path, {"metadata": {name: value}})
    elif kind == "image":
        patch = [{"op": "replace", "path": "/tags", "value": tags}]
        headers = {"Content-Type": "application/openstack-images-v2.1-json-patch"}
        build.project.sdk.image.patch(f"/images/{key}", json=patch, headers=headers).raise_for_status()
    elif kind == "member" or kind in OCTAVIA:
        prefix = next(label for label, value in cluster.items() if value == key).partition("_")[0]
        path = f"pools/{cluster[f'{prefix}_pool']}/members" if kind == "member" else f"{OCTAVIA[kind]}s"
        rest.put("octavia", f"/v2/lbaas/{path}/{key}", {OCTAVIA.get(kind, kind): {"tags": tags or [""]}})
        build.settle(cluster[f"{prefix}_load_balancer"])
    else:
        rest.put("neutron", f"/v2.0/{NEUTRON.get(kind, f'{kind}s')}/{key}/tags", {"tags": tags})


def assert_plan_keeps(plan, cluster, label):
    expected = {cluster[needed] for needed in {label, *NEEDS.get(label, ())}}
    assert plan.having("retained") & cluster.ids == expected, label
    assert plan.having("deleted") | plan.having("released") >= cluster.ids - expected - {cluster.dhcp_port}, label


# The long version makes hundreds of previews while other tests share the lab, so it needs more time.
@pytest.mark.parametrize("every_way", [False, pytest.param(True, marks=[pytest.mark.long, pytest.mark.timeout(2700)])])
def test_retaining_any_one_resource_plans_to_keep_it_and_what_it_needs(project, build, every_way):
    """The short version of this test tries each way of retaining on every third resource."""
    cluster = full(build)
    records = project.snapshot()
    for number, (label, key) in enumerate(sorted(cluster.items())[:: 1 if every_way else 3]):
        for turn in range(len(WAYS) + 1) if every_way else [number % (len(WAYS) + 1)]:
            if turn == len(WAYS):
                assert_plan_keeps(preview(delete_volumes=True, retain_ids=key), cluster, label)
                continue
            mark, options = WAYS[turn]
            if records[key]["kind"] in ("server", "snapshot") and "/" in mark:
                mark = "kubernetes-io-cluster-prod=shared"  # neither takes a slash
            set_mark(build, cluster, records[key], mark)
            plan = preview(delete_volumes=True, **options)
            set_mark(build, cluster, records[key], None)
            assert_plan_keeps(plan, cluster, label)

    # Now the real runs. Each stops retaining one more resource, and must keep only what the others need.
    kept = ["cp_0_root", "image", "snapshot", "router", "api_floating_ip", "network", "worker_group"]
    kept += ["worker_0_trunk", "web_listener", "bastion"]
    while kept:
        run = delete(delete_volumes=True, floating_ip_mode="delete", retain_ids=[cluster[label] for label in kept])
        expected = {cluster[needed] for label in kept for needed in {label, *NEEDS.get(label, ())}}
        assert run.complete
        assert project.snapshot().keys() - {cluster.dhcp_port} == expected, kept
        del kept[-1 if every_way else -5 :]


def test_marks_that_are_switched_off_or_have_run_out_keep_nothing(project, build):
    for mark in (
        "retain=false",
        "RETAIN=No",
        "retain=0",
        "retain-until=2020-02-29",
        "retainer",
        "cluster-protected=no",
    ):
        build.floating_ip(tags=["cluster-owner=prod", mark], description="no need to retain this")

    assert delete().complete
    assert project.snapshot("floating_ip") == {}


def test_data_stays_unless_asked_and_a_keep_mark_wins_even_then(project, build):
    kept = csi_volume(build, "elm", metadata={"janitor.capi.azimuth-cloud.com/keep": "true"})
    plain = csi_volume(build, "elm")
    snapshot = csi_snapshot(build, "elm", plain)

    assert delete("elm").having("retained") == {kept, plain, snapshot}
    assert project.writes() == []
    run = delete("elm", delete_volumes=True)

    assert project.snapshot().keys() == {kept}
    assert run.reason(kept) == "marked janitor.capi.azimuth-cloud.com/keep=true"


@pytest.mark.parametrize("old_nova", [False, True], ids=["flag cleared", "detached on an old cloud"])
@pytest.mark.real_services
def test_a_server_does_not_take_along_a_volume_that_stays(project, build, proxy, old_nova):
    foreign, data = build.volume("someone-elses"), csi_volume(build, "prod")
    server = build.server("node", tags=["cluster-owner=prod"])
    for volume in (foreign, data):
        build.attach(server, volume, delete_on_termination=True)
    if old_nova:
        proxy.on("nova", "PUT", "os-volume_attachments").answer(406, {"computeFault": {"message": "Version 2.85"}})

    assert delete().complete
    assert {key: volume["status"] for key, volume in project.snapshot().items()} == dict.fromkeys(
        [foreign, data], "available"
    )


def test_a_server_is_held_back_when_its_retained_root_disk_cannot_be_saved(project, build, proxy):
    root = build.volume("root", bootable=True, metadata={"retain": "true"})
    server = build.server("node", root_volume=root, tags=["cluster-owner=prod"])
    proxy.on("nova", "PUT", "os-volume_attachments").answer(406, {"computeFault": {"message": "Version 2.85"}})

    run = delete()

    assert project.snapshot().keys() == {root, server}
    assert run.outcomes[server] == "blocked"
    assert root in run.reason(server)


def test_a_retained_port_that_nova_made_keeps_its_server(project, build):
    site = build.network("shared", router=False, dhcp=False)
    server = build.server("node", network=site.network, tags=["cluster-owner=prod"])
    (port,) = project.snapshot("port")
    build.tag("ports", port, "retain")

    assert delete().having("retained") == {server, port}
    assert project.writes() == []


def test_a_protected_cluster_is_refused_by_every_deleting_module(project, build, playbook):
    prod = small(build, api_floating_ip=True)
    build.tag("subnets", prod.subnet, "Cluster-Protected")
    direct = {"clusterops.teardown.cluster_teardown": {"openstack_cloud": "lab", "cluster_name": "prod"}}

    run = playbook.tasks([direct], env=project.env)

    assert run.rc != 0
    assert f"cluster-protected is set on subnet k8s-clusterapi-cluster-default-prod ({prod.subnet})" in run.text
    for choice in ({"cluster_name": "prod"}, {"id": prod.api_floating_ip}):
        with pytest.raises(Refusal, match="is protected"):
            release(**choice)
    assert project.writes() == []


def test_a_typo_in_retain_ids_is_refused(project, build):
    prod = small(build)

    with pytest.raises(Refusal, match=f"{prod.network[:-1]}, which matches no resource"):
        delete(retain_ids=f"{prod.subnet},\r\n{prod.network[:-1]}")
    with pytest.raises(Refusal, match=rf"That is the name of port prod-cp-0-0 \({prod.cp_0_port}\)"):
        delete(retain_ids="prod-cp-0-0")
    assert project.writes() == []


def test_a_keypair_and_a_server_group_are_retained_by_id(project, build):
    group, key = build.server_group(hashed(project, "prod", "nodes")), build.keypair(hashed(project, "prod", "key"))
    build.server("node", group=group, key_name=key, tags=["cluster-owner=prod"])

    assert delete(retain_ids=[group, key]).complete
    assert project.snapshot().keys() == {group, key}


@pytest.mark.real_services
def test_a_port_that_nova_made_keeps_its_server_once_it_is_named_and_marked(project, build):
    site = build.network("shared", router=False, dhcp=False)
    server = build.server("node", network=site.network, metadata={"cluster-owner": "prod"})
    (port,) = project.snapshot("port")

    for fields in ({"name": "keep-me", "description": "retain: yes"}, {"name": ""}):
        project.rest.put("neutron", f"/v2.0/ports/{port}", {"port": fields})
        assert preview().outcomes[server] == "retained"


def test_protection_on_an_unproven_node_refuses_the_run(project, build):
    prod = small(build, security_groups=True, control_planes=0)
    port = build.port(prod.network, "prod-cp-0-0", description="ours", security_groups=[prod.controlplane_group])
    build.server("prod-cp-0", [port], metadata={"cluster-protected": "true"})

    with pytest.raises(Refusal, match="is protected"):
        preview()


def test_a_retained_router_keeps_its_route_to_the_outside(project, build):
    router = build.router("edge", tags=["cluster-owner=prod", "retain"])
    (outside,) = project.snapshot("router")[router]["external_gateway_info"]["external_fixed_ips"]
    next_hop = outside["ip_address"].rsplit(".", 2)[0] + ".0.1"
    routes = [{"destination": "172.16.0.0/16", "nexthop": next_hop}]
    project.rest.put("neutron", f"/v2.0/routers/{router}/add_extraroutes", {"router": {"routes": routes}})

    assert set(preview().outcomes.values()) == {"retained"}
