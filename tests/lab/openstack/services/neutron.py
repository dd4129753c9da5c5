"""Neutron, with the external network `public`."""

from __future__ import annotations

from tests.lab.openstack.lab import Lab
from tests.lab.openstack.rest import Rest
from tests.lab.openstack.services.base import Service, login
from tests.lab.openstack.services.keystone import REGULATED

QUOTAS = ("network", "subnet", "port", "router", "floatingip", "security_group", "security_group_rule")
# Neutron's default policy, but users with one special role may not delete. One lab can then test both policies.
POLICY = {
    "delete_floatingip": f"rule:admin_only or (role:member and project_id:%(project_id)s and not role:{REGULATED})"
}


def settings(lab: Lab) -> dict[str, dict]:
    return {
        "DEFAULT": {
            "core_plugin": "ml2",
            "service_plugins": "router,trunk,port_forwarding,qos",
            "api_paste_config": lab.etc / "neutron/api-paste.ini",
            "dhcp_agent_notification": False,
            "router_auto_schedule": False,
            "network_auto_schedule": False,
            "send_events_interval": 1,
        },
        "ml2": {
            "type_drivers": "flat,vxlan",
            "tenant_network_types": "vxlan",
            "project_network_types": "vxlan",
            "mechanism_drivers": "lab",
            "extension_drivers": "port_security,qos",
        },
        "ml2_type_vxlan": {"vni_ranges": "1:8000"},
        "quotas": {f"quota_{kind}": -1 for kind in QUOTAS},
        "nova": login(lab),
        "placement": login(lab),
    }


def seed(lab: Lab) -> None:
    # These addresses exist only as database rows; nothing is ever sent to them.
    external = {"router:external": True, "provider:network_type": "flat", "provider:physical_network": "public"}
    for user, name, cidr, more in (
        ("admin", "public", "198.18.0.0/16", external),
        ("service", "lb-mgmt", "198.19.0.0/16", {}),
    ):
        owner = Rest(lab, user, user)
        network = owner.ensure("neutron", "/v2.0/networks", "network", name=name, **more)
        subnet = {"name": name, "network_id": network, "cidr": cidr, "ip_version": 4, "enable_dhcp": False}
        owner.ensure("neutron", "/v2.0/subnets", "subnet", **subnet)
        (lab.state / "neutron" / f"{name}.id").write_text(network)


SERVICE = Service("neutron", "network", settings, ("neutron-db-manage upgrade heads",), seed=seed, policy=POLICY)
