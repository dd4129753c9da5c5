"""A Cluster object whose resources are in the real OpenStack lab."""

from __future__ import annotations

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.kubernetes.runs import entry, outcome, tear_down
from tests.lab.clusters import capo as built
from tests.lab.clusters.made import Made
from tests.lab.clusters.workloads import csi_snapshot, csi_volume, service
from tests.lab.kubernetes.capo import Capo
from tests.support.processes import wait_until

pytestmark = pytest.mark.fast_tier

BARE = {"servers": False, "security_groups": False}


@pytest.fixture
def team(management):
    return management.new_namespace("team-")


@pytest.fixture
def options(management, project):
    return management.options | {"openstack_cloud": project.cloud_name}


@pytest.fixture
def capo(management, project):
    return Capo(management, project)


@pytest.mark.real_services
def test_a_cluster_stuck_on_neutrons_403_is_gone_after_one_run(management, project, build, team, playbook, google):
    """The same run also deletes DNS records, and does exactly what its preview listed."""
    made = built.capo(build, "elm", team, api_load_balancer=False, **BARE)
    address = build.address(made.api_floating_ip)
    zone = google.project.add_zone("example", "example.org.")
    for name, value in (("api.elm", address), ("www", "198.51.100.9")):
        zone.put({"name": f"{name}.example.org.", "type": "A", "ttl": 60, "rrdatas": [value]})
    project.forbid_floating_ip_delete()
    controllers_user = project.new_user()
    controllers_user.forbid_floating_ip_delete()
    capo = Capo(management, controllers_user)
    cluster = capo.record(made, team)
    addon = management.helm_autoscaler("cluster-autoscaler-elm", team)
    management.api.delete(cluster)
    wait_until(lambda: (f"/v2.0/floatingips/{made.api_floating_ip}", 403) in capo.refused, "the controller's 403")
    variables = {**management.options, **google.variables, "openstack_cloud": project.cloud_name}
    variables |= {"cluster_name": "elm", "cluster_domain": "elm.example.org"}

    preview = tear_down(variables, check=True)
    assert management.writes() == project.writes() == []
    run = playbook("delete_cluster.yml", env=project.env, controller_timeout=10, **variables)

    assert run.rc == 0
    assert not management.exists(cluster)
    assert not management.exists(addon)
    left = project.snapshot()
    assert list(left) == [made.api_floating_ip]
    assert left[made.api_floating_ip]["port_id"] is None
    assert run.outcome(made.api_floating_ip) == "released"
    assert [name for name, type in zone.rrsets if type == "A"] == ["www.example.org."]
    assert {line["provider"] for line in run.report["resources"]} == {"openstack", "clouddns", "kubernetes"}
    assert {line["id"] for line in run.report["resources"]} == {line.id for line in preview.entries}


def test_the_clusters_name_finds_everything_and_its_retained_address_survives(
    management, project, build, team, capo, options
):
    made = built.capo(build, "elm", team, **BARE)
    service(build, "elm", made.subnet, floating_ip=False)
    build.tag("floatingips", made.api_floating_ip, "retain")
    cluster = capo.record(made, team)

    report = tear_down(options)

    assert report.complete
    assert list(project.snapshot()) == [made.api_floating_ip]
    assert not management.exists(cluster)
    assert management.api.list("OpenStackCluster") == []
    assert not tear_down(options).changed


@pytest.mark.real_services
def test_a_bastions_address_is_written_into_the_spec_so_that_the_controller_lets_go(management, project, build, team):
    """CAPO deletes the bastion's floating IP by address, so disassociating it would not save it or unblock CAPO."""
    address = build.floating_ip(description=built.description(f"{team}-elm"))
    controllers_user = project.new_user()
    controllers_user.forbid_floating_ip_delete()
    capo = Capo(management, controllers_user)
    cluster = capo.record(Made(bastion_floating_ip=address), team)
    management.api.delete(cluster)
    wait_until(lambda: capo.refused, "the controller's 403")
    management.grant(None, ["get", "list", "delete"], ["*"])
    options = management.options | {"openstack_cloud": project.cloud_name, "floating_ip_mode": "disassociate"}

    unable = tear_down(options, management_kubeconfig=management.api.kubeconfig("limited"))
    assert f"would delete {build.address(address)}, which must stay" in entry(unable, cluster).reason

    assert outcome(tear_down(options), address) == "released"
    assert not management.exists(cluster)
    assert list(project.snapshot()) == [address]


def test_a_retained_bastion_address_is_refused_under_a_capo_that_would_delete_it(
    management, project, build, team, options
):
    address = build.floating_ip(description=built.description(f"{team}-elm"), tags=["retain"])
    capo = Capo(management, project, version="v0.12.1")
    capo.record(Made(bastion_floating_ip=address), team)

    with pytest.raises(Refusal, match=rf"{build.address(address)}.*it is v0\.12\.1"):
        tear_down(options)
    management.api.purge(capo.deployment)
    with pytest.raises(Refusal, match="its version is unknown"):
        tear_down(options)

    assert management.writes() == project.writes() == []


@pytest.mark.parametrize(
    ("device", "spec"),
    [("root", {"rootVolume": {"sizeGiB": 1}}), ("etcd", {"additionalBlockDevices": [{"name": "etcd"}]})],
)
def test_a_retained_volume_that_capo_deletes_by_name_is_refused_until_renamed(
    management, project, build, team, capo, options, device, spec
):
    volume = build.volume(f"elm-cp-0-{device}", metadata={"retain": "true", "cluster-owner": f"{team}/elm"})
    management.part(capo.record(Made(), team), "OpenStackServer", "elm-cp-0", spec=spec)

    with pytest.raises(Refusal, match=f"by name.*volume elm-cp-0-{device}.*marked retain"):
        tear_down(options)
    assert management.writes() == project.writes() == []

    project.rest.put("cinder", f"/v3/volumes/{volume}", {"volume": {"name": f"elm-cp-0-{device}-kept"}})
    assert outcome(tear_down(options, check=True), volume) == "retained"


def test_another_clusters_kubeconfig_costs_no_volume_and_no_address(project, build, workload):
    ours, theirs = (build.server(name, metadata={"cluster-owner": name}) for name in ("elm", "oak"))
    volume = csi_volume(build, "elm")
    build.floating_ip(description="Floating IP for Kubernetes external service default/web from cluster elm")
    workload.create("Node", None, "oak-0", spec={"providerID": f"openstack:///{theirs}"})
    options = {"openstack_cloud": project.cloud_name, "workload_kubeconfig": workload.kubeconfig()}

    with pytest.raises(Refusal, match="leads to cluster oak"):
        tear_down(options, delete_volumes=True)
    assert project.writes() == []

    workload.purge(workload.get("Node", None, "oak-0"))
    workload.create("Node", None, "elm-0", spec={"providerID": f"openstack://RegionOne/{ours}"})
    assert outcome(tear_down(options, delete_volumes=True, check=True), volume) == "deleted"


def test_what_the_user_supplied_stays_even_with_capos_description(project, build, team, capo, options):
    network = build.network("shared", router=False, dhcp=False)
    address = build.floating_ip(description=built.description(f"{team}-elm"))
    made = Made(network, cp_0_port=build.port(network.network, "no-mark"))
    capo.record(made, team, managedSubnets=[], apiServerFloatingIP=build.address(address))

    first, second = tear_down(options), tear_down(options, cluster_namespace=team)

    assert set(project.snapshot()) == {*network.ids, address}
    assert [outcome(first, id) for id in (network.network, address, made.cp_0_port)] == ["retained"] * 2 + ["deleted"]
    assert not second.changed


def test_what_cannot_be_saved_from_the_controllers_is_named_and_refused(
    management, project, build, team, capo, options
):
    network = build.network("own", router=False, dhcp=False)
    made = Made(network, cp_0_port=build.port(network.network, "elm-cp-0-0", tags=["retain"]))
    capo.record(made, team)

    with pytest.raises(Refusal, match=f"cannot be saved from them: port elm-cp-0-0 .{made.cp_0_port}. .marked retain"):
        tear_down(options)
    project.rest.delete("neutron", f"/v2.0/ports/{made.cp_0_port}/tags/retain")
    build.port(network.network, "strangers")
    with pytest.raises(Refusal, match="port strangers"):
        tear_down(options)

    assert management.writes() == project.writes() == []


def test_a_mark_set_after_planning_stops_the_clusters_delete(management, project, build, team, capo, options):
    made = build.network(f"k8s-clusterapi-cluster-{team}-elm", router=False, dhcp=False)
    cluster = capo.record(made, team)
    management.helm_autoscaler("cluster-autoscaler-elm", team)

    def mark_while_the_addon_goes(_):
        build.tag("networks", made.network, "retain")
        return True

    management.controller.cleanup["HelmChartProxy"] = mark_while_the_addon_goes

    report = tear_down(options)

    assert outcome(report, cluster) == "blocked"
    assert "deletionTimestamp" not in management.api.reread(cluster)["metadata"]
    assert set(project.snapshot()) == set(made.ids)


def test_finalizers_go_only_once_the_cloud_is_clean(management, project, build, team, capo, options):
    """The controller is not running, and only the OpenStackCluster's status links the network to the cluster."""
    made = build.network("unmarked", router=False, dhcp=False)
    cluster = capo.record(made, team)
    management.controller.cleanup["OpenStackCluster"] = lambda _: False
    management.api.delete(cluster)
    stranger = build.port(made.network, "strangers")
    options |= {"controller_timeout": 1, "remove_finalizers": True}

    held = tear_down(options)
    assert "not removed, because some of the cluster's resources are left" in entry(held, cluster).reason
    assert management.exists(cluster)

    project.rest.delete("neutron", f"/v2.0/ports/{stranger}")
    assert tear_down(options).complete
    assert not project.snapshot()
    assert not management.exists(cluster)


def test_a_machines_address_follows_its_pools_policy_and_an_api_address_cannot_be_saved(
    management, build, team, capo, options
):
    made = built.capo(build, "elm", team, api_load_balancer=False, api_floating_ip=False, **BARE)
    address = built.pool_floating_ip(build, "edge", made.cp_0_port)
    capo.record(made, team)
    pool = management.make("OpenStackFloatingIPPool", team, "edge", status={"claimedIPs": [build.address(address)]})

    for spec, expected in (
        ({"reclaimPolicy": "Retain"}, "retained"),
        ({"reclaimPolicy": "Delete"}, "deleted"),
        ({"preAllocatedFloatingIPs": [build.address(address)]}, "retained"),
    ):
        management.api.patch(pool, {"spec": spec})
        assert outcome(tear_down(options, check=True), address) == expected

    (infrastructure,) = management.api.list("OpenStackCluster")
    management.api.patch(infrastructure, {"spec": {"controlPlaneEndpoint": {"host": build.address(address)}}})
    with pytest.raises(Refusal, match=f"cannot be saved from them: floating ip {build.address(address)}"):
        tear_down(options)


def persistent_volume(project, workload, volume, policy):
    source = {"driver": "cinder.csi.openstack.org", "volumeHandle": volume}
    spec = {"capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"], "csi": source}
    name = project.rest.get("cinder", f"/v3/volumes/{volume}")["volume"]["name"]
    workload.create("PersistentVolume", None, name, spec=spec | {"persistentVolumeReclaimPolicy": policy})


def test_what_the_workload_cluster_keeps_stays_on_this_run_and_the_next(project, build, workload):
    kept, doomed = csi_volume(build, "elm"), csi_volume(build, "elm")
    persistent_volume(project, workload, kept, "Retain")
    persistent_volume(project, workload, doomed, "Delete")
    addresses = {}
    for keep in ("true", "false"):
        text = f"Floating IP for Kubernetes external service default/{keep} from cluster elm"
        addresses[keep] = build.floating_ip(description=text)
        metadata = {"annotations": {"loadbalancer.openstack.org/keep-floatingip": keep}}
        made = workload.create(
            "Service", "default", keep, metadata, spec={"type": "LoadBalancer", "ports": [{"port": 80}]}
        )
        workload.patch(
            made, {"status": {"loadBalancer": {"ingress": [{"ip": build.address(addresses[keep])}]}}}, "status"
        )
    options = {"openstack_cloud": project.cloud_name, "delete_volumes": True}

    first = tear_down(options, workload_kubeconfig=workload.kubeconfig())
    without_the_cluster = tear_down(options)
    locked_out = tear_down(options, workload_kubeconfig=workload.kubeconfig("limited"))

    assert set(project.snapshot()) == {kept, addresses["true"]}
    assert outcome(first, kept) == "retained"
    assert [(run.complete, run.changed) for run in (without_the_cluster, locked_out)] == [(True, False)] * 2


def test_an_ingress_keeps_its_address_and_a_snapshot_content_its_snapshot(project, build, workload):
    volume = csi_volume(build, "elm")
    snapshots = {policy: csi_snapshot(build, "elm", volume) for policy in ("Retain", "Delete")}
    for policy, snapshot in snapshots.items():
        body = {"spec": {"deletionPolicy": policy}, "status": {"snapshotHandle": snapshot}}
        workload.create("VolumeSnapshotContent", None, policy.lower(), **body)
    address, _ = (build.floating_ip(tags=["cluster-owner=elm"]) for _ in range(2))
    metadata = {"annotations": {"octavia.ingress.kubernetes.io/keep-floatingip": "true"}}
    backend = {"defaultBackend": {"service": {"name": "web", "port": {"number": 80}}}}
    ingress = workload.create("Ingress", "default", "web", metadata, spec=backend)
    workload.patch(ingress, {"status": {"loadBalancer": {"ingress": [{"ip": build.address(address)}]}}}, "status")
    options = {"openstack_cloud": project.cloud_name, "delete_volumes": True}

    first = tear_down(options, workload_kubeconfig=workload.kubeconfig())

    assert first.complete and "Ingress default/web" in entry(first, address).reason
    assert not tear_down(options).changed
    assert set(project.snapshot()) == {volume, snapshots["Retain"], address}


def test_a_workload_cluster_that_cannot_be_read_holds_back_what_it_could_keep(project, build, workload):
    volume = csi_volume(build, "elm")
    options = {"openstack_cloud": project.cloud_name, "workload_kubeconfig": workload.kubeconfig("limited")}

    harmless, risky = tear_down(options), tear_down(options, delete_volumes=True)

    assert harmless.complete
    assert "keep marks were not read" in " ".join(harmless.warnings)
    assert (outcome(risky, volume), [gap.kind for gap in risky.not_checked]) == ("blocked", ["workload_volume"])
    assert volume in project.snapshot("volume")


def test_records_go_before_the_cluster_and_so_before_its_address_is_released(management, build, team, options, google):
    cluster = management.cluster(team, "elm")
    address = build.address(build.floating_ip(tags=[f"cluster-owner={team}:elm"]))
    zone = google.project.add_zone("example", "example.org.")
    for name, value in (("api.elm", address), ("api.internal.elm", "10.0.0.5")):
        zone.put({"name": f"{name}.example.org.", "type": "A", "ttl": 60, "rrdatas": [value]})

    report = tear_down(options | google.variables, cluster_domain="elm.example.org", floating_ip_mode="disassociate")

    assert report.complete and not management.exists(cluster)
    assert [name for name, type in zone.rrsets if type == "A"] == []


def test_of_two_clusters_with_the_same_marks_the_status_picks_one(management, project, build, team, capo, options):
    plain = {"api_load_balancer": False, "api_floating_ip": False, "router": False, **BARE}
    ours, _ = (built.capo(build, "elm", team, **plain) for _ in range(2))
    cluster = capo.record(ours, team)
    before = project.snapshot()

    # CAPO goes on to the other network of that name, which Neutron refuses, so only remove_finalizers ends this.
    report = tear_down(options, remove_finalizers=True, controller_timeout=1)

    assert report.complete and "Another cluster has the same marks" in report.warnings[0]
    assert not management.exists(cluster)
    assert project.snapshot() == before.without(ours.ids)
