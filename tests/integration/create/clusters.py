"""Runs create and delete in this process, and reads the result back with the lab's own client."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import Any

from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.provider import Context
from ansible_collections.clusterops.teardown.plugins.module_utils.core.report import Report
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.create.run import CreateOutcome
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.teardown import tear_down
from tests.lab.openstack.project import Project
from tests.lab.openstack.snapshot import Snapshot
from tests.unit.operations.create.specs import run_create

CONNECTION = {"openstack_cloud": "lab", "cluster_name": "prod", "teardown_timeout": 700, "openstack_api_timeout": 600}
LEAST = {"image": "lab-image", "flavor": "small", "external_network": "public"}
# One server, and no load balancer.
SMALL = {"master_lb_enabled": False, "node_count": 0}
# The same without a router, which is the slowest resource to create in the lab.
PRIVATE = {**SMALL, "floating_ip_enabled": False, "external_network": None}
PUBLIC_KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f"
KINDS = (
    *("server", "server_group", "keypair", "volume", "network", "subnet", "router", "port", "floating_ip"),
    *("security_group", "load_balancer", "listener", "pool", "health_monitor"),
)


def attempt(check_mode: bool = False, killed: Callable[[], bool] = lambda: False, **options: Any) -> CreateOutcome:
    return run_create({**CONNECTION, **LEAST, **options}, check_mode, killed)


def create(**options: Any) -> CreateOutcome:
    outcome = attempt(**options)
    assert outcome.failures == []
    return outcome


def delete(**options: Any) -> Report:
    report = tear_down(Context.start(Request.parse({**CONNECTION, **options})))
    assert report.complete, report.as_dict()
    return report


def state(project: Project) -> Snapshot:
    return project.snapshot(*KINDS)


def counts(snapshot: Snapshot) -> dict[str, int]:
    return dict(Counter(item["kind"] for item in snapshot.values()))


def servers(project: Project) -> dict[str, dict]:
    return {server["name"]: server for server in project.snapshot("server").values()}


def named(snapshot: Snapshot, kind: str, name: str) -> dict:
    (found,) = [item for item in snapshot.of(kind) if item["name"] == name]
    return found


def ingress(group: dict) -> set[tuple]:
    return {
        (rule["remote_ip_prefix"] or rule["remote_group_id"], rule["protocol"], rule["port_range_min"])
        for rule in group["security_group_rules"]
        if rule["direction"] == "ingress"
    }
