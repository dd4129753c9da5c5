"""The ports that Neutron's OVN driver and Octavia's OVN provider add, with their real names and owners.

The lab runs neither, so nothing removes these ports when their load balancer goes. To the product they look leaked.
"""

from __future__ import annotations

from tests.lab.clusters.build import Build
from tests.lab.clusters.made import Made


def _port(build: Build, subnet: str, name: str, **fields: object) -> str:
    network = build.rest.get("neutron", f"/v2.0/subnets/{subnet}")["subnet"]["network_id"]
    return build.port(network, name, fixed_ips=[{"subnet_id": subnet}], **fields)


def metadata_port(build: Build, network: str) -> str:
    """One for each network. Neutron deletes it with the network."""
    device = {"device_owner": "network:distributed", "device_id": f"ovnmeta-{network}"}
    return build.port(network, port_security_enabled=False, **device)


def health_monitor_port(build: Build, subnet: str) -> str:
    """One for each subnet that has monitored members. All load balancers share it."""
    name = f"ovn-lb-hm-{subnet}"
    return _port(build, subnet, name, device_owner="ovn-lb-hm:distributed", device_id=name, port_security_enabled=False)


def _vip_device(load_balancer: str, old: bool) -> dict[str, str]:
    return {"device_owner": "" if old else "ovn-lb:vip", "device_id": "" if old else f"lb-{load_balancer}"}


def vip_port(build: Build, load_balancer: str, subnet: str, *, old: bool = False) -> str:
    """A VIP port by itself, as a failed delete leaves it. An `old` provider gave its VIP ports no device."""
    return _port(build, subnet, f"ovn-lb-vip-{load_balancer}", **_vip_device(load_balancer, old))


def additional_vip_port(build: Build, load_balancer: str, subnet: str, number: int = 1, *, old: bool = False) -> str:
    return _port(build, subnet, f"ovn-lb-vip-additional-{number}-{load_balancer}", **_vip_device(load_balancer, old))


def add_ovn_ports(build: Build, cluster: Made) -> Made:
    """Gives a built cluster the ports that it would have on OVN, and returns the new ones.

    Each VIP port gets OVN's name. It keeps the owner `Octavia`, so that the lab's provider still deletes it.
    """
    held = build.project.snapshot("network", "load_balancer", "pool")
    made, monitored = Made(), set()
    for label, key in cluster.items():
        record = held.get(key, {"kind": ""})
        if record["kind"] == "network":
            made[f"{label}_metadata_port"] = metadata_port(build, key)
        elif record["kind"] == "load_balancer":
            build.rest.put("neutron", f"/v2.0/ports/{record['vip_port_id']}", {"port": {"name": f"ovn-lb-vip-{key}"}})
        elif record["kind"] == "pool" and record["healthmonitor_id"]:
            monitored |= {held[member["id"]]["subnet_id"] for member in record["members"]}
    for number, subnet in enumerate(sorted(monitored - {None})):
        made[f"health_monitor_port_{number}"] = health_monitor_port(build, subnet)
    return made
