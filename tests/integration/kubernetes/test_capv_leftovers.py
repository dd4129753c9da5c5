"""What CAPV's stock template and controller leave in the management cluster."""

from __future__ import annotations

import pytest

from tests.integration.kubernetes.runs import entry, outcome, remove_addons, tear_down
from tests.lab.kubernetes.api import owner_reference
from tests.lab.kubernetes.controller import CLUSTER_LABEL

STOCK = [
    ("Secret", "vsphere-config-secret"),
    ("Secret", "cloud-provider-vsphere-credentials"),
    ("ConfigMap", "csi-manifests"),
    ("ConfigMap", "cpi-manifests"),
]


@pytest.fixture
def team(management):
    return management.new_namespace()


def resource_set(management, team, name, listed=STOCK):
    labels = {CLUSTER_LABEL: name}
    spec = {"clusterSelector": {"matchLabels": labels}, "resources": [{"kind": k, "name": n} for k, n in listed]}
    return management.make("ClusterResourceSet", team, f"{name}-crs-0", {"labels": labels}, spec=spec)


def test_the_set_goes_with_its_cluster_and_the_passwords_go_with_the_last_one(management, team):
    stock = [management.make(kind, team, name) for kind, name in STOCK]
    users = management.make("Secret", team, "calico")
    management.cluster(team, "elm")
    elm, oak = (resource_set(management, team, name, [*STOCK, ("Secret", "calico")]) for name in ("elm", "oak"))
    assert not remove_addons(management.options).changed

    first = tear_down(management.options)
    assert first.complete and not management.exists(elm)
    assert "oak-crs-0 needs it too" in entry(first, stock[0]).evidence
    assert all(map(management.untouched, [*stock, oak]))

    second = tear_down(management.options, cluster_name="oak")
    assert second.complete and [outcome(second, thing) for thing in stock] == ["deleted"] * 4
    assert not any(map(management.exists, [*stock, oak])) and management.untouched(users)


def test_a_login_that_may_not_read_the_secrets_keeps_the_set_that_names_them(management, team):
    management.make("Secret", team, "vsphere-config-secret")
    elm = resource_set(management, team, "elm")
    readable = ["clusters", "machines", "configmaps", "nodes", "clusterresourcesets", "helmchartproxies"]
    readable += ["helmreleaseproxies", "openstackclusters", "openstackmachines", "openstackservers"]
    management.grant(None, ["*"], [*readable, "openstackfloatingippools", "vsphereclusters", "vspherevms"])

    report = tear_down(management.options, management_kubeconfig=management.api.kubeconfig("limited"))

    assert [failure.kind for failure in report.not_checked] == ["addon_secret"]
    assert management.untouched(elm)


def test_remove_finalizers_also_frees_the_identity_secret_and_the_address_claims(management, vcenter, team):
    cluster = management.cluster(team, "elm")
    identity = {"identityRef": {"kind": "Secret", "name": "elm"}}
    infrastructure = management.infrastructure(cluster, "VSphereCluster", "elm", spec=identity)
    vm = management.part(cluster, "VSphereVM", "elm-cp-0")
    management.controller.cleanup["VSphereVM"] = lambda _: False

    def held(kind, name, owner, *finalizers):
        metadata = {"ownerReferences": [owner_reference(owner)], "labels": {CLUSTER_LABEL: "elm"}}
        return management.make(kind, team, name, metadata | {"finalizers": finalizers})

    secret = held("Secret", "elm", infrastructure, "vspherecluster/infrastructure.cluster.x-k8s.io")
    protection, ipam = "vspherevm.infrastructure.cluster.x-k8s.io/ip-claim-protection", "ipam.cluster.x-k8s.io/Release"
    claim = held("IPAddressClaim", "elm-cp-0-0-0", vm, protection, ipam)
    strangers = held("IPAddressClaim", "other", management.make("ConfigMap", team, "other"), protection)

    report = tear_down(management.options | vcenter.options, controller_timeout=1, remove_finalizers=True)

    assert report.complete and "on Secret elm" in entry(report, cluster).reason
    assert not management.exists(secret) and management.untouched(strangers)
    left = management.api.reread(claim)["metadata"]
    assert left["finalizers"] == [ipam] and "deletionTimestamp" in left
