from __future__ import annotations

import json
from collections import Counter
from datetime import timedelta
from functools import partial

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.fleet.product import EXPIRED, UNEXPIRED, by_key, capo, find, network, ours
from tests.lab.clusters import magnum
from tests.lab.clusters.build import Build
from tests.lab.clusters.made import together
from tests.lab.clusters.workloads import csi_volume, service
from tests.lab.openstack.proxy import CloudProxy
from tests.lab.vsphere.clusters import openshift
from tests.support.doc_examples import run_example

pytestmark = pytest.mark.fast_tier


def openshift_network(build, infra_id):
    network(build, f"{infra_id}-openshift", f"openshiftClusterID={infra_id}")


def kops_port(build, name):
    tags = [f"KubernetesCluster={name}", "KopsInstanceGroup=nodes", "KopsName=port-nodes-1"]
    build.port(network(build, name, name), "port-nodes-1-x4k9zq", tags=tags, port_security_enabled=False)


def test_twenty_clusters_of_mixed_makers_take_as_many_requests_as_two(project, build, playbook, tmp_path):
    def listing():
        before = len(project.requests())
        run = playbook("find_clusters.yml", env=project.env, report_path=tmp_path / "fleet.json")
        assert (run.rc, run.changed) == (0, 0)
        requests = Counter((each.service, each.method, each.path) for each in project.requests()[before:])
        return {key: cluster["maker"] for key, cluster in by_key(run.report).items()}, requests

    ours(build, "own0"), capo(build, "team0", "prod")
    two, requests_for_two = listing()
    address = "Floating IP for Kubernetes external service default/web from cluster {}".format
    together(
        *(partial(ours, build, f"own{n}") for n in (1, 2, 3)),
        *(partial(capo, build, f"team{n}", "prod") for n in (1, 2, 3)),
        *(partial(openshift_network, build, f"shift{n}-x7k2p") for n in range(2)),
        *(partial(kops_port, build, f"k{n}.example.test") for n in range(4)),
        *(partial(csi_volume, build, f"lost{n}") for n in (0, 1)),
        *(partial(build.floating_ip, description=address(f"lost{n}")) for n in (2, 3)),
    )
    in_magnum = [magnum.record(build, f"mag{n}", labels={"lab_stack_id": f"kube-abcd{n}"}) for n in range(2)]
    # These resources must not be listed as clusters.
    network(build, "shared", "prod", "retain"), build.volume("own1-backup"), csi_volume(build, "kubernetes")
    build.floating_ip(tags=["cluster-released=gone"])

    twenty, requests_for_twenty = listing()

    assert two == {"own0": "clusterops", "team0/prod": "capo"}
    assert twenty == {
        **{f"own{n}": "clusterops" for n in range(4)},
        **{f"team{n}/prod": "capo" for n in range(4)},
        **{f"shift{n}@shift{n}-x7k2p": "openshift" for n in range(2)},
        **{f"mag{n}@{uuid}": "magnum" for n, uuid in enumerate(in_magnum)},
        **{f"@kops/k{n}.example.test": "kops" for n in range(4)},
        **{f"lost{n}": "unknown" for n in range(4)},
    }
    assert find()[f"mag0@{in_magnum[0]}"]["state"] == "active"
    assert requests_for_twenty == requests_for_two != Counter()
    assert [stray["kind"] for stray in json.loads((tmp_path / "fleet.json").read_text())["unattributed"]] == ["volume"]


@pytest.mark.real_services
def test_it_tells_what_each_holds_and_flags_remnants(project, build, playbook, tmp_path):
    ours(build, "live", UNEXPIRED), ours(build, "safe", EXPIRED, "cluster-protected"), ours(build, "kept", "retain")
    site = build.network("shared", router=False, dhcp=False)
    together(
        lambda: build.server("live-0", metadata={"cluster-owner": "live"}),
        lambda: build.volume("data", size=3, metadata={"cluster-owner": "live"}),
        lambda: build.floating_ip(tags=["cluster-owner=live", EXPIRED]),
        lambda: service(build, "lost", site.subnet, floating_ip=False),
    )
    cores = project.rest.get("nova", "/v2.1/flavors/small")["flavor"]["vcpus"]

    found = find(later=timedelta(days=3))

    states = {key: cluster["state"] for key, cluster in found.items()}
    assert states == {"live": "active", "safe": "protected", "kept": "retained", "lost": "remnant"}
    assert found["live"]["holds"] == {"servers": 1, "cores": cores, "addresses": 1, "load_balancers": 0, "gigabytes": 3}
    assert (found["live"]["expires_at"], found["live"]["age_seconds"] // 86400) == ("2999-01-01T00:00:00Z", 3)
    run = run_example(playbook, "fleet.md", "fleet.html", env=project.env)
    assert "Fleet: 4 clusters. 1 active, 1 remnant, 1 retained, 1 protected." in run.text
    assert "1 load balancer" in (tmp_path / "fleet.html").read_text()


def test_a_failed_listing_fails_the_play_and_makes_no_remnant(proxy, build, playbook, tmp_path):
    ours(build, "prod")
    proxy.on("nova", "GET", "/servers").answer(403, {})

    run = playbook("find_clusters.yml", env=proxy.env, report_path=tmp_path / "fleet.json")

    assert run.rc != 0
    assert "skip_kinds=server" in run.text
    assert (run.report["complete"], by_key(run.report)["prod"]["remnant"]) == (False, False)


def test_an_admin_sees_other_projects_and_deleted_ones_only_when_asking(project, build, new_project):
    admin = new_project(roles=["admin"])
    ours(build, "theirs"), ours(Build(admin), "mine"), csi_volume(build, "lost")

    deleted = new_project()
    ours(Build(deleted), "orphan")
    project.cloud.admin.delete("keystone", f"/v3/projects/{deleted.id}")

    def only_these_two(page):  # the lab holds every other test's project too
        return {**page, "projects": [each for each in page["projects"] if each["id"] in (project.id, admin.id)]}

    with CloudProxy(admin) as proxy:
        proxy.on("keystone", "GET", "/projects$").edit_json(only_these_two)
        proxy.on("keystone", "GET", f"/projects/(?!{deleted.id})").answer(403)
        assert set(find(openstack_cloud=proxy.cloud_entry)) == {"mine"}
        found = find(openstack_cloud=proxy.cloud_entry, all_projects=True)

    homes = {key: cluster["project_id"] for key, cluster in found.items()}
    assert homes == {"mine": admin.id, "theirs": project.id, "lost": project.id, "orphan": deleted.id}
    with pytest.raises(Refusal, match="needs the admin role"):
        find(all_projects=True)


def test_it_finds_vspheres_clusters_and_an_addon_whose_cluster_is_gone(vcenter, management):
    openshift(vcenter, "elm-x7k2p", nodes=2)
    namespace = management.new_namespace()
    management.helm_autoscaler("cluster-autoscaler-gone", namespace)

    found = find(openstack_cloud=None, **vcenter.options, **management.options)

    assert (found["elm@elm-x7k2p"]["state"], found["elm@elm-x7k2p"]["holds"]["servers"]) == ("active", 2)
    assert found[f"{namespace}/gone"]["state"] == "remnant"
