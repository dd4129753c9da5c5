"""A cluster for each maker, and the outcome that a teardown must have."""

from collections.abc import Callable
from typing import NamedTuple

from tests.lab.clusters import extras, workloads
from tests.lab.clusters.gardener import gardener
from tests.lab.clusters.kubespray import kubespray
from tests.lab.clusters.made import Made
from tests.lab.clusters.tagged import tagged
from tests.lab.fast.states import STATES


class Scene(NamedTuple):
    cluster_name: str
    build: Callable  # takes the fast tier, and gives the labels of all that it made
    # By label, the outcome of each resource that stays although delete_volumes is true.
    stays: dict[str, str]
    owner_tags: str | None = None


def recorded(state, **stays):
    return Scene(STATES[state][0], lambda fast: fast.load(state), stays)


def leftovers(fast):
    """Builds what an interrupted teardown left of `default/old`. Only marks still identify these resources."""
    build, stamp = fast.build, "cluster-owner=default/old"
    made = Made(group=build.security_group("no-name", tags=[stamp]))
    zone = extras.zone(build, "public")
    made["address"] = build.floating_ip(tags=[stamp])
    made["shared_volume"] = workloads.csi_volume(build, "old", metadata={"kubernetes.io/cluster/old": "shared"})
    made["volume"] = workloads.csi_volume(build, "old")
    mark = '"heritage=external-dns,external-dns/owner=old"'
    made["record"] = extras.recordset(build, zone, "shop", "A", build.address(made.address))
    made["record_mark"] = extras.recordset(build, zone, "a-shop", "TXT", mark)
    made["container"] = extras.container(build, "old", {"cluster-owner": "default/old"})
    made["segments"] = extras.container(build, "old_segments")
    return made


ON_OPENSTACK = {
    "capo": recorded("capo", web_floating_ip="released"),
    # The ingress controller describes a user's own address as it does one that it made.
    "add_ons": recorded("add_ons", ingress_floating_ip="retained"),
    **{state: recorded(state) for state in ("kops", "openshift", "magnum_capi", "magnum_helm", "magnum_heat")},
    "kubespray": Scene(
        "spray", lambda fast: kubespray(fast.build, "spray", ["node"]), {"node_floating_ip": "unproven"}
    ),
    "gardener": Scene("leaf", lambda fast: gardener(fast.build, "shoot--dev--leaf", boot_volume=True), {}),
    "tagged": Scene("shop", lambda fast: tagged(fast.build, "shop"), {}, "cluster=shop"),
    "leftovers": Scene("old", leftovers, {"shared_volume": "retained", "segments": "unproven"}),
}
# tests/integration/lab/test_recorded_listings.py builds these in their labs, and records what the product lists.
ELSEWHERE = {
    "openshift_vsphere": {
        "tag_category openshift-elm-x7k2q": "owned",
        "vsphere_tag elm-x7k2q": "owned",
        "folder elm-x7k2q": "owned",
        "vm elm-x7k2q-master-0": "owned",
        "vm elm-x7k2q-rhcos": "owned",
        "storage_policy openshift-storage-policy-elm-x7k2q": "owned",
        "cns_volume pvc-of-elm": "owned",
    },
    "our_own_vsphere": {"vm elm-0": "owned", "vm copy-of-elm-0": "unproven"},
    "vsphere_folder": {"folder elm": "unproven", "vm elm-cp-0": "unproven"},
    "cluster_api": {
        "capi_cluster elm": "owned",
        "helm_chart_proxy cluster-autoscaler-elm": "owned",
        "server unmarked-node": "owned",
        "port unmarked-port": "owned",
        "volume pvc-delete": "owned",
        "volume pvc-retain": "retained",
    },
}
