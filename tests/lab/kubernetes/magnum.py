"""What Magnum's Cluster API drivers put on their management cluster. test_real_magnum_drivers.py checks it."""

from __future__ import annotations

from tests.lab.kubernetes.api import Object
from tests.lab.kubernetes.controller import CLUSTER_LABEL
from tests.lab.kubernetes.world import Management

CERTIFICATES = ("ca", "etcd", "proxy", "sa")


def namespace(management: Management, driver: str, project_id: str) -> str:
    name = "magnum-system" if driver == "capi" else f"magnum-{project_id}"
    if not management.api.get("Namespace", None, name):
        management.api.create("Namespace", None, name)
    management.namespaces += [] if name in management.namespaces else [name]
    return name


def objects(management: Management, driver: str, where: str, uuid: str, stack_id: str) -> list[Object]:
    """Creates the driver's Secrets and ClusterResourceSets."""

    def secret(name: str, labels: dict[str, str]) -> Object:
        return management.make("Secret", where, name, {"labels": labels}, stringData={"key": "never-shown"})

    of_cluster = {CLUSTER_LABEL: stack_id}
    if driver == "helm":
        labels = {"magnum.openstack.org/cluster-uuid": uuid, **of_cluster}
        return [secret(f"{stack_id}-{part}", labels) for part in ("cloud-credentials", *CERTIFICATES)]
    made = [secret(f"{stack_id}-{part}", of_cluster) for part in CERTIFICATES]
    made.append(secret(f"{stack_id}-cloud-config", {"cluster-uuid": uuid}))
    for name in (uuid, f"{stack_id}-cloud-provider"):
        selector, listed = {"matchLabels": {"cluster-uuid": uuid}}, [{"kind": "Secret", "name": name}]
        spec = {"clusterSelector": selector, "resources": listed}
        made += [secret(name, {}), management.make("ClusterResourceSet", where, name, spec=spec)]
    return made
