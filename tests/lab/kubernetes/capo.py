"""Imitates Cluster API Provider OpenStack in the OpenStack lab: the objects that it writes, and how it deletes."""

from __future__ import annotations

import re
from typing import Any

from tests.lab.clusters.made import Made
from tests.lab.kubernetes.api import Object
from tests.lab.kubernetes.controller import CLUSTER_LABEL
from tests.lab.kubernetes.world import Management
from tests.lab.openstack.project import Project

CONTROL_PLANE = "cluster.x-k8s.io/control-plane"
GROUPS = {
    "controlplane_group": "controlPlaneSecurityGroup",
    "worker_group": "workerSecurityGroup",
    "bastion_group": "bastionSecurityGroup",
}
_MACHINE = re.compile(r"((?:cp|worker)_\d+)(?:_port)?")


class Capo:
    """Like the real CAPO, it ignores retain marks. `refused` holds each delete that failed, as (path, status)."""

    def __init__(self, management: Management, project: Project, version: str = "v0.12.2") -> None:
        self.management, self.project = management, project
        labels = {"cluster.x-k8s.io/provider": "infrastructure-openstack"}
        manager = {"name": "manager", "image": f"images.example.test/capi-openstack-controller:{version}"}
        template = {"metadata": {"labels": labels}, "spec": {"containers": [manager]}}
        spec = {"selector": {"matchLabels": labels}, "template": template}
        self.deployment = management.make("Deployment", management.namespace, "capo", {"labels": labels}, spec=spec)
        self.refused: list[tuple[str, int]] = []
        management.controller.cleanup.update(
            OpenStackMachine=self._delete_machine, OpenStackCluster=self._delete_cluster
        )

    def record(self, made: Made, namespace: str, name: str = "elm", **spec: Any) -> Object:
        """Creates the Cluster for the resources in `made`.

        As with a ClusterClass, its OpenStackCluster has another name.
        """
        address = {label: self._address(made.get(f"{label}_floating_ip")) for label in ("api", "bastion")}
        status = {
            "network": {"id": made.get("network"), "subnets": [{"id": made.get("subnet")}]},
            "router": {"id": made.get("router")},
            "bastion": {"id": made.get("bastion"), "floatingIP": address["bastion"]},
        }
        status["bastion"]["resources"] = {"ports": [{"id": made.bastion_port}] if "bastion_port" in made else []}
        status |= {field: {"id": made[label]} for label, field in GROUPS.items() if label in made}
        if "api_load_balancer" in made:
            status["apiServerLoadBalancer"] = {"id": made.api_load_balancer, "ip": address["api"]}
        endpoint = {"host": address["api"], "port": 6443}
        spec = {"managedSubnets": [{"cidr": "10.0.0.0/24"}], "controlPlaneEndpoint": endpoint, **spec}
        cluster = self.management.cluster(namespace, name)
        self.management.infrastructure(cluster, "OpenStackCluster", f"{name}-x7k2q", spec=spec, status=status)
        for label in sorted({match[1] for label in made if (match := _MACHINE.fullmatch(label))}):
            self._record_machine(cluster, made, label)
        return cluster

    def _record_machine(self, cluster: Object, made: Made, label: str) -> None:
        name = f"{cluster['metadata']['name']}-{label.replace('worker', 'md-0').replace('_', '-')}"
        machine = self.management.part(cluster, "Machine", name)
        if label.startswith("cp"):
            self.management.api.patch(machine, {"metadata": {"labels": {CONTROL_PLANE: ""}}})
        status = {"instanceID": made.get(label)}
        owner = self.management.part(cluster, "OpenStackMachine", name, machine, status=status)
        status["resources"] = {"ports": [{"id": made.get(f"{label}_port")}]}
        self.management.part(cluster, "OpenStackServer", name, owner, status=status)

    def reconcile(self, namespace: str) -> list[str]:
        """One pass over a running cluster, in which CAPO resets tags. Returns what it erased or failed on."""
        (cluster,) = self.management.api.list("OpenStackCluster", namespace)
        wanted, status = cluster["spec"].get("tags", []), cluster["status"]
        paths = [f"/v2.0/security-groups/{status[field]['id']}" for field in GROUPS.values() if field in status]
        # It leaves a port's tags alone when it wants none there.
        for server in self.management.api.list("OpenStackServer", namespace) if wanted else ():
            paths += [f"/v2.0/ports/{port['id']}" for port in server["status"]["resources"]["ports"]]
        harm = []
        for path in paths:
            (found,) = self.project.rest.get("neutron", path).values()
            if set(found["tags"]) != set(wanted) and wanted:
                self.project.rest.put("neutron", f"{path}/tags", {"tags": wanted})
                harm.append(f"erased {found['tags']} on {found['name']}")
            elif set(found["tags"]) != set(wanted):
                harm.append(f"Missing input for argument [Tags] on {found['name']}")
        return harm

    def _address(self, floating_ip: str | None) -> str | None:
        path = f"/v2.0/floatingips/{floating_ip}"
        return floating_ip and self.project.rest.get("neutron", path)["floatingip"]["floating_ip_address"]

    def _delete(self, service: str, collection: str, resource: str | None, query: str = "") -> bool:
        """Deletes a resource, and returns whether it is gone."""
        path = f"{collection}/{resource}"
        if not resource or self.project.rest.request(service, "GET", path).status_code == 404:
            return True
        reply = self.project.rest.request(service, "DELETE", path + query)
        if not reply.ok:
            self.refused.append((path, reply.status_code))
        return False

    def _delete_named(self, service: str, collection: str, name: str) -> bool:
        """CAPO looks these up by name, so once its own has gone it finds another cluster's."""
        found = self.project.rest.list(service, f"{collection}?name={name}", collection.rpartition("/")[2])
        query = "?cascade=true" if service == "octavia" else ""
        return all(self._delete(service, collection, each["id"], query) for each in found)

    def _delete_addresses(self, query: str, spared: str | None) -> bool:
        found = self.project.rest.list("neutron", f"/v2.0/floatingips?{query}", "floatingips")
        doomed = [address for address in found if address["floating_ip_address"] != spared]
        return all(self._delete("neutron", "/v2.0/floatingips", address["id"]) for address in doomed)

    def _delete_machine(self, machine: Object) -> bool:
        api, address = self.management.api, (machine["metadata"]["namespace"], machine["metadata"]["name"])
        status = (api.get("OpenStackServer", *address) or {}).get("status")
        cluster = machine["metadata"]["labels"][CLUSTER_LABEL]
        owner = api.get("OpenStackCluster", address[0], f"{cluster}-x7k2q")
        if not (status and owner):
            return True
        port = status["resources"]["ports"][0].get("id")
        is_control_plane = CONTROL_PLANE in (api.get("Machine", *address) or machine)["metadata"]["labels"]
        holds_api = port and is_control_plane and "apiServerLoadBalancer" not in owner["status"]
        return (
            (not holds_api or self._delete_addresses(f"port_id={port}", owner["spec"].get("apiServerFloatingIP")))
            and self._delete("nova", "/v2.1/servers", status.get("instanceID"))
            and self._delete("neutron", "/v2.0/ports", port)
        )

    def _delete_cluster(self, cluster: Object) -> bool:
        spec, status = cluster["spec"], cluster["status"]
        balancer, metadata = status.get("apiServerLoadBalancer", {}), cluster["metadata"]
        name = f"k8s-clusterapi-cluster-{metadata['namespace']}-{metadata['labels'][CLUSTER_LABEL]}"
        in_use = [
            (status["bastion"].get("floatingIP"), spec.get("bastion", {}).get("floatingIP")),
            (balancer.get("ip"), spec.get("apiServerFloatingIP")),
        ]
        return (
            all(self._delete_addresses(f"floating_ip_address={used}", given) for used, given in in_use if used)
            and self._delete("nova", "/v2.1/servers", status["bastion"].get("id"))
            and all(
                self._delete("neutron", "/v2.0/ports", port["id"]) for port in status["bastion"]["resources"]["ports"]
            )
            and self._delete("octavia", "/v2/lbaas/loadbalancers", balancer.get("id"), "?cascade=true")
            and (not balancer or self._delete_named("octavia", "/v2/lbaas/loadbalancers", f"{name}-kubeapi"))
            and (not spec["managedSubnets"] or self._delete_network(status))
            and (not spec["managedSubnets"] or self._delete_named("neutron", "/v2.0/networks", name))
            and all(
                self._delete("neutron", "/v2.0/security-groups", status[field]["id"])
                for field in GROUPS.values()
                if field in status
            )
        )

    def _delete_network(self, status: Object) -> bool:
        router, network = status["router"].get("id"), status["network"]
        if router:
            body = {"subnet_id": network["subnets"][0]["id"]}
            self.project.rest.request("neutron", "PUT", f"/v2.0/routers/{router}/remove_router_interface", body)
        return self._delete("neutron", "/v2.0/routers", router) and self._delete(
            "neutron", "/v2.0/networks", network.get("id")
        )
