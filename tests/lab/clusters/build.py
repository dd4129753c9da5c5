"""Single resources. Each method waits until its resource is usable; further keywords go into the request."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tests.lab.clusters.made import Made, together
from tests.lab.openstack.project import Project
from tests.lab.openstack.rest import Rest
from tests.support.processes import wait_until

# This key is only stored. The lab has no guest to log in to.
PUBLIC_KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8g"


class Build:
    def __init__(self, project: Project) -> None:
        self.project = project

    @property
    def rest(self) -> Rest:
        return self.project.rest

    def wait_for(self, service: str, path: str, key: str, status: str, field: str = "status") -> dict:
        def settled() -> dict | None:
            found = self.rest.get(service, path)[key]
            assert found[field].upper() not in ("ERROR", "CREATE_FAILED"), f"{path} failed: {found}"
            return found if found[field] == status else None

        return wait_until(settled, f"{path} to be {status}", timeout=600, pause=0.4)

    def tag(self, collection: str, resource: str, *tags: str) -> None:
        """Add tags to a Neutron resource: `tag("floatingips", id, "retain")`."""
        for tag in tags:
            self.rest.post("neutron", f"/v2.0/{collection}/{resource}/tags", {"tags": [tag]})

    def _neutron(self, kind: str, tags: Sequence[str], **fields: Any) -> str:
        collection = kind.replace("_", "-") + "s"
        made = self.rest.post("neutron", f"/v2.0/{collection}", {kind: fields})[kind]["id"]
        if tags:
            self.rest.put("neutron", f"/v2.0/{collection}/{made}/tags", {"tags": list(tags)})
        return made

    def network(
        self,
        name: str,
        *,
        description: str = "",
        tags: Sequence[str] = (),
        cidr: str = "10.6.0.0/24",
        dhcp: bool = True,
        router: bool | str = True,
        network_fields: dict | None = None,
        subnet_fields: dict | None = None,
        router_fields: dict | None = None,
    ) -> Made:
        """Returns the labels network, subnet, dhcp_port, router and router_port.

        `router` may be False, or the id of an existing router.
        """
        shared = {"name": name, "description": description, "tags": tags}
        made = Made()

        def make_network() -> None:
            made["network"] = self._neutron("network", **{**shared, **(network_fields or {})})
            subnet = {"network_id": made.network, "cidr": cidr, "ip_version": 4, "enable_dhcp": dhcp}
            made["subnet"] = self._neutron("subnet", **{**shared, **subnet, **(subnet_fields or {})})
            if dhcp:
                ports = self.rest.list("neutron", f"/v2.0/ports?network_id={made.network}&fields=id", "ports")
                made["dhcp_port"] = ports[0]["id"]

        def make_router() -> None:
            if router is True:
                made["router"] = self.router(**{**shared, **(router_fields or {})})

        together(make_network, make_router)
        if router:
            path = f"/v2.0/routers/{made.get('router', router)}/add_router_interface"
            made["router_port"] = self.rest.put("neutron", path, {"subnet_id": made.subnet})["port_id"]
        return made

    def router(self, name: str, *, tags: Sequence[str] = (), **fields: Any) -> str:
        fields.setdefault("external_gateway_info", {"network_id": self.project.cloud.public_network_id})
        return self._neutron("router", tags, name=name, **fields)

    def port(self, network: str, name: str = "", *, tags: Sequence[str] = (), **fields: Any) -> str:
        return self._neutron("port", tags, network_id=network, name=name, **fields)

    def fixed_address(self, port: str) -> str:
        return self.rest.get("neutron", f"/v2.0/ports/{port}")["port"]["fixed_ips"][0]["ip_address"]

    def trunk(
        self, port: str, name: str = "", *, subports: Sequence[str] = (), tags: Sequence[str] = (), **fields: Any
    ) -> str:
        children = [
            {"port_id": child, "segmentation_type": "vlan", "segmentation_id": number}
            for number, child in enumerate(subports, 100)
        ]
        return self._neutron("trunk", tags, port_id=port, name=name, sub_ports=children, **fields)

    def floating_ip(self, port: str | None = None, *, tags: Sequence[str] = (), **fields: Any) -> str:
        network = self.project.cloud.public_network_id
        return self._neutron("floatingip", tags, floating_network_id=network, port_id=port, **fields)

    def address(self, floating_ip: str) -> str:
        return self.rest.get("neutron", f"/v2.0/floatingips/{floating_ip}")["floatingip"]["floating_ip_address"]

    def associate(self, floating_ip: str, port: str | None) -> None:
        self.rest.put("neutron", f"/v2.0/floatingips/{floating_ip}", {"floatingip": {"port_id": port}})

    def wait_until_nova_shows(self, floating_ip: str, server: str) -> None:
        """Nova learns of a floating IP a moment later. An earlier snapshot would make the server look changed."""
        address, path = f"'{self.address(floating_ip)}'", f"/v2.1/servers/{server}"
        wait_until(
            lambda: address in str(self.rest.get("nova", path)), f"Nova to show {address}", timeout=60, pause=0.4
        )

    def port_forwarding(self, floating_ip: str, port: str, number: int = 22) -> str:
        inside = {"internal_port_id": port, "internal_ip_address": self.fixed_address(port), "internal_port": number}
        body = {"port_forwarding": {**inside, "external_port": number, "protocol": "tcp"}}
        reply = self.rest.post("neutron", f"/v2.0/floatingips/{floating_ip}/port_forwardings", body)
        return reply["port_forwarding"]["id"]

    def security_group(self, name: str, *, tags: Sequence[str] = (), **fields: Any) -> str:
        return self._neutron("security_group", tags, name=name, **fields)

    def admit(self, group: str, remote_group: str) -> str:
        """A rule in `group` that lets in the members of `remote_group`."""
        fields = {"security_group_id": group, "remote_group_id": remote_group, "direction": "ingress"}
        return self._neutron("security_group_rule", (), **fields)

    def server(
        self,
        name: str,
        ports: Sequence[str] = (),
        *,
        network: str | None = None,
        root_volume: str | None = None,
        volumes: Sequence[str] = (),
        delete_on_termination: bool = True,
        group: str | None = None,
        **fields: Any,
    ) -> str:
        """Creates a server on existing `ports`, on a new port in `network`, or with no network, which is quickest."""
        nics = [{"port": port} for port in ports] + ([{"uuid": network}] if network else [])
        body = {"name": name, "flavorRef": "small", "networks": nics or "none", **fields}
        disk = {"source_type": "volume", "destination_type": "volume", "delete_on_termination": delete_on_termination}
        disks = [{**disk, "uuid": volume, "boot_index": -1} for volume in volumes]
        if root_volume:
            disks.insert(0, {**disk, "uuid": root_volume, "boot_index": 0})
        else:
            body.setdefault("imageRef", self.project.cloud.image_id)
        if disks:
            body["block_device_mapping_v2"] = disks
        hints = {"os:scheduler_hints": {"group": group}} if group else {}
        made = self.rest.post("nova", "/v2.1/servers", {"server": body, **hints})["server"]["id"]
        self.wait_for("nova", f"/v2.1/servers/{made}", "server", "ACTIVE")
        return made

    def server_group(self, name: str) -> str:
        body = {"server_group": {"name": name, "policy": "soft-anti-affinity"}}  # the lab has one hypervisor
        return self.rest.post("nova", "/v2.1/os-server-groups", body)["server_group"]["id"]

    def keypair(self, name: str) -> str:
        self.rest.post("nova", "/v2.1/os-keypairs", {"keypair": {"name": name, "public_key": PUBLIC_KEY}})
        return name

    def volume(self, name: str, *, bootable: bool = False, **fields: Any) -> str:
        image = {"imageRef": self.project.cloud.image_id} if bootable else {}
        body = {"volume": {"name": name, "size": 1, **image, **fields}}
        made = self.rest.post("cinder", "/v3/volumes", body)["volume"]["id"]
        self.wait_for("cinder", f"/v3/volumes/{made}", "volume", "available")
        return made

    def attach(self, server: str, volume: str, *, delete_on_termination: bool = False) -> None:
        body = {"volumeAttachment": {"volumeId": volume, "delete_on_termination": delete_on_termination}}
        self.rest.post("nova", f"/v2.1/servers/{server}/os-volume_attachments", body)
        self.wait_for("cinder", f"/v3/volumes/{volume}", "volume", "in-use")

    def snapshot(self, volume: str, name: str, **fields: Any) -> str:
        body = {"snapshot": {"volume_id": volume, "name": name, "force": True, **fields}}
        made = self.rest.post("cinder", "/v3/snapshots", body)["snapshot"]["id"]
        self.wait_for("cinder", f"/v3/snapshots/{made}", "snapshot", "available")
        return made

    def image(self, name: str, **fields: Any) -> str:
        body = {"name": name, "disk_format": "raw", "container_format": "bare", **fields}
        made = self.rest.post("glance", "/v2/images", body)["id"]
        self.rest.put("glance", f"/v2/images/{made}/file", bytes(1024))
        return made

    def load_balancer(
        self,
        name: str,
        subnet: str,
        *,
        members: Sequence[str] = (),
        port: int | None = 443,
        listener_fields: dict | None = None,
        pool_fields: dict | None = None,
        monitor_fields: dict | None = None,
        **fields: Any,
    ) -> Made:
        """load_balancer, vip_port, listener, pool, monitor, member_0 and so on.

        `members` are addresses. With `port=None` it has no children. `provider="amphora"` boots a server for it.
        """
        body = {"name": name, "vip_subnet_id": subnet, **fields}
        if port:
            monitor = {"type": "TCP", "delay": 10, "timeout": 5, "max_retries": 3, **(monitor_fields or {})}
            targets = [{"address": address, "protocol_port": port, "subnet_id": subnet} for address in members]
            pool = {"name": name, "protocol": "TCP", "lb_algorithm": "ROUND_ROBIN", "members": targets}
            pool = {**pool, "healthmonitor": monitor, **(pool_fields or {})}
            listener = {"name": name, "protocol": "TCP", "protocol_port": port, "default_pool": pool}
            body["listeners"] = [{**listener, **(listener_fields or {})}]
        reply = self.rest.post("octavia", "/v2/lbaas/loadbalancers", {"loadbalancer": body})["loadbalancer"]
        made = Made(load_balancer=reply["id"], vip_port=reply["vip_port_id"])
        if port:
            pool = reply["pools"][0]
            made.update(listener=reply["listeners"][0]["id"], pool=pool["id"], monitor=pool["healthmonitor"]["id"])
            made.update({f"member_{number}": member["id"] for number, member in enumerate(pool["members"])})
        self.settle(made.load_balancer)
        return made

    def settle(self, load_balancer: str) -> dict:
        path = f"/v2/lbaas/loadbalancers/{load_balancer}"
        return self.wait_for("octavia", path, "loadbalancer", "ACTIVE", "provisioning_status")

    def update_load_balancer(self, load_balancer: str, **fields: Any) -> None:
        self.rest.put("octavia", f"/v2/lbaas/loadbalancers/{load_balancer}", {"loadbalancer": fields})
        self.settle(load_balancer)
