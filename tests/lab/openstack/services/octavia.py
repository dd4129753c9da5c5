"""Octavia, with two providers: `amphora`, which boots a server, and the quick default `lab`."""

from __future__ import annotations

from tests.lab.openstack.lab import Lab
from tests.lab.openstack.services.base import Service, login


def settings(lab: Lab) -> dict[str, dict]:
    folder = lab.state / "octavia"
    network = lab.state / "neutron/lb-mgmt.id"
    return {
        "api_settings": {
            "api_base_uri": lab.url("octavia"),
            "enabled_provider_drivers": "lab:Only a VIP port,amphora:A server for each load balancer",
            "default_provider_driver": "lab",
        },
        "oslo_messaging": {"topic": "octavia_prov"},
        "service_auth": login(lab),
        "neutron": login(lab),
        "certificates": {
            "cert_manager": "noop_cert_manager",
            "ca_certificate": folder / "ca.pem",
            "ca_private_key": folder / "ca.key",
            "server_certs_key_passphrase": lab.password.ljust(32, "0"),
        },
        "controller_worker": {
            "amphora_driver": "amphora_noop_driver",
            "compute_driver": "compute_nova_driver",
            "network_driver": "allowed_address_pairs_driver",
            "amp_flavor_id": "amphora",
            "amp_image_tag": "amphora",
            "amp_active_wait_sec": 1,
            "amp_active_retries": 300,
            "amp_boot_network_list": network.read_text() if network.exists() else "",
            "client_ca": folder / "ca.pem",
        },
        "haproxy_amphora": {"client_cert": folder / "ca.pem", "server_ca": folder / "ca.pem"},
        "health_manager": {"heartbeat_key": "unused"},
    }


SERVICE = Service("octavia", "load-balancer", settings, ("octavia-db-manage upgrade head",), needs=("nova",))
