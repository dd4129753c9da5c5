"""Each maker's cluster, on each of the clouds in tests/lab/openstack/profiles.py."""

from types import SimpleNamespace

import pytest

from tests.integration.create.clusters import create
from tests.integration.teardown.runs import delete, preview, small
from tests.lab.clusters import magnum, workloads
from tests.lab.clusters.capo import capo
from tests.lab.clusters.gardener import gardener
from tests.lab.clusters.kops import kops
from tests.lab.clusters.kubespray import kubespray
from tests.lab.clusters.made import Made
from tests.lab.clusters.openshift import openshift
from tests.lab.fast.cloud import FastCloud
from tests.lab.kubernetes.capo import Capo
from tests.lab.openstack.profiles import PROFILES

pytestmark = pytest.mark.fast_tier


def our_own(site):
    before = site.project.snapshot()
    create(node_count=1, master_lb_enabled=site.balanced, teardown_timeout=700)
    return "prod", Made({key: key for key in site.project.snapshot().without(before)})


def cluster_api_without_its_management_cluster(site):
    build = site.build
    made = capo(build, "prod", workers=1, root_volumes=True, api_load_balancer=site.balanced)
    if site.balanced:
        made.update(workloads.service(build, "prod", made.subnet, node_ports=[made.worker_0_port]).prefixed("web"))
    made["volume"] = workloads.csi_volume(build, "prod", attached_to=made.worker_0)
    made["kept"] = workloads.csi_volume(build, "prod", metadata={"retain": "true"})
    build.attach(made.worker_0, made.kept, delete_on_termination=True)
    return "prod", made


def cluster_api(site):
    management = site.fixture("management")
    team = management.new_namespace()
    made = capo(site.build, "elm", team, api_load_balancer=site.balanced)
    Capo(management, site.project).record(made, team)
    site.options |= {**management.options, "cluster_namespace": team, "controller_timeout": 10}
    return "elm", made


def magnum_with(driver):
    def make(site):
        if driver == "heat" and site.fast:
            return "heat", site.fast.load("magnum_heat")  # the fast tier cannot create a stack with resources
        shape = {} if driver == "heat" else {"api_load_balancer": site.balanced}
        return driver, magnum.magnum(site.build, driver, driver, **shape)

    return make


MAKERS = {
    "clusterops": our_own,
    "capo": cluster_api_without_its_management_cluster,
    "capi": cluster_api,
    "openshift": lambda site: ("ocp-x7k2p", openshift(site.build, "ocp-x7k2p", bootstrap=True, root_volume=True)),
    "kops": lambda site: ("dev.k8s.local", kops(site.build, "dev.k8s.local", api_name="" if site.balanced else None)),
    "kubespray": lambda site: ("spray", kubespray(site.build, "spray", ["master_nf"], server_group=True)),
    "gardener": lambda site: ("leaf", gardener(site.build, "shoot--dev--leaf", boot_volume=True, server_groups=True)),
    **{f"magnum-{driver}": magnum_with(driver) for driver in ("capi", "helm", "heat")},
}
NEEDS = {"magnum-capi": ["magnum"], "magnum-helm": ["magnum"], "magnum-heat": ["magnum", "heat"]}


@pytest.fixture
def cloud(project, request):
    """The proxy that plays the profile. On the fast tier it is the stand-in itself, which is a proxy too."""
    return request.getfixturevalue("fast" if "fast" in request.fixturenames else "proxy")


@pytest.mark.parametrize("maker", MAKERS)
@pytest.mark.parametrize("name", PROFILES)
def test_a_cluster_is_torn_down_as_its_preview_says(name, maker, project, build, cloud, request):
    profile = PROFILES[name](project, cloud, NEEDS.get(maker, ()))
    site = SimpleNamespace(project=project, build=build, balanced=profile.has_load_balancers, options={})
    site.fast, site.fixture = cloud if isinstance(cloud, FastCloud) else None, request.getfixturevalue
    profile.adapt(small(build, "prod-2"))
    neighbour = project.snapshot()
    cluster, made = MAKERS[maker](site)
    made = profile.adapt(made)
    servers, kept = [record["id"] for record in project.snapshot("server").values()], made.get("kept")
    options = {"delete_volumes": True, "floating_ip_mode": "delete", **site.options}

    writes = len(cloud.writes())
    plan = preview(cluster, **options)
    assert plan.complete and len(cloud.writes()) == writes
    run = delete(cluster, **options)

    assert run.complete and run.outcomes == plan.outcomes
    left = project.snapshot()
    assert left.without([*neighbour, kept]).names() == []
    assert left.only(neighbour) == neighbour and (not kept or kept in left)
    # A listing hides a soft-deleted server, so ask for each by id.
    assert {project.rest.request("nova", "GET", f"/v2.1/servers/{key}").status_code for key in servers} == {404}
    profile.check()
