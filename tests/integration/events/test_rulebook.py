"""The real ansible-rulebook, with the installed collection and only the shipped RBAC."""

from __future__ import annotations

import pytest

from tests.lab.clusters.workloads import service
from tests.lab.rulebook import access
from tests.lab.rulebook.launches import Launches

pytestmark = pytest.mark.fast_tier


@pytest.mark.real_services
def test_deleting_a_labelled_cluster_finishes_under_the_admin_only_policy(
    management, project, build, tenant, rulebook, may_read_secrets, molecule
):
    """The molecule scenario only labels and deletes the Cluster, as kubectl would. The login is the cluster's own."""
    cluster, made = tenant.cluster(labelled=False, api_load_balancer=False)
    service(build, "elm", made.subnet, floating_ip=False)
    addon = management.helm_autoscaler("cluster-autoscaler-elm", tenant.namespace)
    others = set(project.snapshot())
    unlabelled, _ = tenant.cluster("oak", labelled=False, api_load_balancer=False, api_floating_ip=False, router=False)
    its_addon = management.helm_autoscaler("cluster-autoscaler-oak", tenant.namespace)
    its_resources = {id: fields for id, fields in project.snapshot().items() if id not in others}
    project.forbid_floating_ip_delete()
    controllers_user = project.new_user()
    controllers_user.forbid_floating_ip_delete()
    tenant.capo.project = controllers_user
    secret = tenant.login()
    rulebook.start(openstack_credentials_from_cluster=True, controller_timeout=10)
    lab = {"LAB_HOST": management.api.url, "LAB_TOKEN": management.api.tokens["admin"]}

    run = molecule("events", env=lab | {"LAB_CA_CERT": management.api.ca_file, "LAB_NAMESPACE": tenant.namespace})

    assert run.rc == 0
    assert (f"/v2.0/floatingips/{made.api_floating_ip}", 403) in tenant.capo.refused
    assert not management.exists(cluster) and not management.exists(addon)
    left = project.snapshot()
    assert left.pop(made.api_floating_ip)["port_id"] is None
    assert left == its_resources
    assert management.untouched(unlabelled) and management.untouched(its_addon)
    assert tenant.events(unlabelled) == {}
    assert "Released: floating_ip" in tenant.events(cluster)["TeardownComplete"]["message"]
    rulebook.wait_until(lambda: not tenant.is_held(secret) and not tenant.lease(cluster), "the cleanup")
    assert project.password not in rulebook.output


@pytest.mark.long
@pytest.mark.parametrize("opted_in_earlier", [True, False])
def test_ten_deletes_at_once_all_finish_although_the_rulebook_is_killed_halfway(
    management, project, build, tenant, rulebook, opted_in_earlier
):
    """The long form also saves each Cluster first, and its playbooks survive the kill."""
    # A template would read some of these names as numbers or booleans.
    names = ["1e5", "007", "true", "1.10", *(f"c{number}" for number in range(6))]
    clusters, addresses, addons = [], set(), []
    for name in names:
        cluster, made = tenant.cluster(name, api_load_balancer=False)
        service(build, name, made.subnet, floating_ip=False)
        addons.append(management.helm_autoscaler(f"cluster-autoscaler-{name}", tenant.namespace))
        clusters.append(cluster)
        addresses.add(made.api_floating_ip)
    project.forbid_floating_ip_delete()
    settings = {"env": project.env, "openstack_cloud": project.cloud_name, "controller_timeout": 10}
    settings["source"] = {"max_runs": 2 if opted_in_earlier else 5}
    for cluster in clusters if opted_in_earlier else ():
        tenant.management.hold(cluster)
    if not opted_in_earlier:
        rulebook.start(**settings)
        rulebook.wait_until(lambda: all(map(tenant.events, clusters)), "the first saves")
    for cluster in clusters:
        management.api.delete(cluster)
    if opted_in_earlier:
        rulebook.start(**settings)

    def is_half_done(cluster, addon):
        return not management.exists(addon) and management.exists(cluster) and tenant.lease(cluster)

    def halfway():
        return not all(map(management.exists, clusters)) and any(map(is_half_done, clusters, addons))

    rulebook.wait_until(halfway, "one delete to end while another is half done")
    rulebook.kill(with_playbooks=opted_in_earlier)
    assert any(lease["spec"].get("holderIdentity") for lease in access.leases(management.api).values())
    assert sum(map(management.exists, clusters)) > 1
    rulebook.start(**settings | {"source": {}})
    rulebook.wait_until(lambda: not any(map(management.exists, clusters)), "all Clusters to go")

    left = project.snapshot()
    assert {id: fields["port_id"] for id, fields in left.items()} == dict.fromkeys(addresses)
    assert not any(map(management.exists, addons))
    rulebook.wait_until(lambda: not access.leases(management.api), "the Leases to go")


def test_the_awx_rulebook_launches_the_job_template_with_the_event(management, rulebook):
    cluster = management.cluster(management.new_namespace(), "1e5")
    management.api.patch(cluster, {"metadata": {"labels": {"clusterops.io/teardown": "true"}}})

    with Launches("Clusters: reconcile").serving() as awx:
        rulebook.start("teardown_awx", env={"EDA_CONTROLLER_URL": awx.url, "EDA_CONTROLLER_TOKEN": "lab"})
        (launch,) = rulebook.wait_until(lambda: awx.launched, "a job")

    namespace, uid = cluster["metadata"]["namespace"], cluster["metadata"]["uid"]
    assert launch["extra_vars"] == {"cluster_ref": f"{namespace}/1e5/{uid}/{access.NAMESPACE}"}
