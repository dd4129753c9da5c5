"""Nova, with the flavors `small` and `medium`, and one host in each of the zones `nova` and `zone-b`."""

from __future__ import annotations

from tests.lab.openstack.lab import REGION, Lab
from tests.lab.openstack.rest import Rest
from tests.lab.openstack.services.base import Service, database, login

SECOND_HOST = "lab-b"
SCHEMA = (
    "nova-manage api_db sync",
    "nova-manage cell_v2 map_cell0",
    "nova-manage cell_v2 create_cell --name cell1",
    "nova-manage db sync",
)


def settings(lab: Lab) -> dict[str, dict]:
    return {
        "DEFAULT": {
            "compute_driver": "fake.LabDriver",
            "default_schedule_zone": "nova",
            "instances_path": lab.state / "nova",
            "report_interval": 120,
            "service_down_time": 3600,
            "initial_cpu_allocation_ratio": 64,
            "initial_ram_allocation_ratio": 64,
            "max_concurrent_builds": 20,
            "block_device_allocate_retries_interval": 1,
            "block_device_allocate_retries": 300,
            "rpc_response_timeout": 300,
        },
        "api": {"response_validation": "ignore"},
        "api_database": database(lab, "nova_api"),
        "vnc": {"enabled": False},
        "quota": dict.fromkeys(("instances", "cores", "ram", "server_groups", "server_group_members"), -1),
        "service_user": login(lab, send_service_user_token=True),
        "neutron": login(lab),
        "placement": login(lab),
        "cinder": login(lab, os_region_name=REGION, catalog_info="block-storage::publicURL"),
    }


def seed(lab: Lab) -> None:
    admin = Rest(lab, "admin", "admin")
    for name, ram in (("small", 512), ("medium", 1024), ("amphora", 256)):
        admin.ensure("nova", "/v2.1/flavors", "flavor", id=name, name=name, ram=ram, vcpus=1, disk=1)
    # Nova's default zone needs an aggregate too. Without one, a server that asks for it may land on any host.
    for zone, host in (("nova", "lab"), ("zone-b", SECOND_HOST)):
        path = "/v2.1/os-aggregates"
        aggregate = admin.ensure("nova", path, "aggregate", name=zone, availability_zone=zone)
        if not admin.get("nova", f"{path}/{aggregate}")["aggregate"]["hosts"]:
            admin.post("nova", f"{path}/{aggregate}/action", {"add_host": {"host": host}})
    (compute,) = admin.list("nova", f"/v2.1/os-services?host={SECOND_HOST}", "services")
    admin.put("nova", f"/v2.1/os-services/{compute['id']}", {"status": "enabled"})


SERVICE = Service(
    "nova",
    "compute",
    settings,
    SCHEMA,
    path="/v2.1",
    needs=("neutron", "glance", "placement"),
    more_databases=("nova_api", "nova_cell0"),
    seed=seed,
)
