"""What the lab needs to know of a service. The code that runs in its process is inside/lab_<name>.py."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from tests.lab.openstack.lab import REGION, Lab


@dataclass(frozen=True)
class Service:
    name: str
    type: str
    settings: Callable[[Lab], dict[str, dict]]  # sections of its configuration file, over the common ones
    schema: tuple[str, ...] = ()  # commands that create its tables
    path: str = ""  # what follows the port in the catalog
    needs: tuple[str, ...] = ()  # services that must be up and seeded before it starts
    more_databases: tuple[str, ...] = ()
    seed: Callable[[Lab], None] | None = None  # safe to repeat after a failure
    policy: dict[str, str] = field(default_factory=dict)


def database(lab: Lab, name: str) -> dict:
    return {"connection": f"mysql+pymysql://root@localhost/{name}?unix_socket={lab.db_socket}", "max_pool_size": 20}


def login(lab: Lab, **more: object) -> dict:
    """The options with which one service calls another."""
    return {
        "auth_type": "password",
        "region_name": REGION,
        **lab.cloud_entry("service", "service")["auth"],
        **more,
    }
