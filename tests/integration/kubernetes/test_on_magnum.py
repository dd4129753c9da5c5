"""magnum_cluster reads the keep marks of a real workload cluster."""

from tests.integration.magnum.product import outcomes, remove
from tests.lab.clusters import magnum
from tests.lab.clusters.workloads import csi_volume


def test_state_absent_keeps_a_volume_whose_reclaim_policy_is_retain(fast, workload):
    made = magnum.magnum(fast.build, "prod")
    volumes = {policy: csi_volume(fast.build, made.magnum_cluster) for policy in ("Retain", "Delete")}
    for policy, volume in volumes.items():
        spec = {"capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"]}
        spec |= {"persistentVolumeReclaimPolicy": policy}
        spec |= {"csi": {"driver": "cinder.csi.openstack.org", "volumeHandle": volume}}
        workload.create("PersistentVolume", None, policy.lower(), spec=spec)
    workload.create("Node", None, "worker", spec={"providerID": f"openstack:///{made.cp_0}"})

    report = remove(delete_volumes=True, workload_kubeconfig=workload.kubeconfig())

    assert report.complete and outcomes(report)[volumes["Retain"]] == "retained"
    assert fast.ids() & {*volumes.values(), made.magnum_cluster} == {volumes["Retain"]}
