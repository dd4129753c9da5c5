"""Test clusters, and helpers that run the engine in the test's own process to skip Ansible's start-up."""

import hashlib

from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.provider import Context
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.core.summary import summary_lines
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.address_release import release_addresses
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.teardown import tear_down
from tests.lab.clusters.capo import capo
from tests.lab.clusters.workloads import csi_snapshot, csi_volume, route, service


class Result:
    def __init__(self, report):
        self.report, self.complete, self.changed = report, report.complete, report.changed
        self.entries = {entry.id: entry for entry in report.entries}
        self.outcomes = {entry.id: entry.outcome.value for entry in report.entries}
        print("\n".join(summary_lines(report)))

    def having(self, outcome):
        return {key for key, value in self.outcomes.items() if value == outcome}

    def reason(self, resource_id):
        return self.entries[resource_id].reason


def _context(options, check):
    defaults = {"openstack_cloud": "lab", "teardown_timeout": 400}
    return Context.start(Request.parse({**defaults, **options}, check, needs_name=False))


def delete(name="prod", check=False, **options):
    return Result(tear_down(_context({"cluster_name": name, **options}, check), progress=print))


def preview(name="prod", **options):
    return delete(name, check=True, **options)


def release(check=False, **options):
    return Result(release_addresses(_context(options, check)))


def small(build, name="prod", namespace="default", **options):
    """Builds the smallest useful cluster: one port on a network."""
    cheap = {"servers": False, "api_load_balancer": False, "api_floating_ip": False, "router": False}
    return capo(build, name, namespace, **{**cheap, "security_groups": False, **options})


def full(build, name="prod", **options):
    """Builds a cluster with one resource of each kind that Cluster API and its workloads make."""
    made = capo(build, name, workers=1, bastion=True, root_volumes=True, trunks=True, **options)
    nodes = [made.cp_0_port, made.worker_0_port]
    made.update(service(build, name, made.subnet, node_ports=nodes, security_group=True).prefixed("web"))
    route(build, made.router, made.worker_0_port)
    made["volume"] = csi_volume(build, name, attached_to=made.worker_0)
    made["snapshot"] = csi_snapshot(build, name, made.volume)
    made["image"] = build.image(f"{name}-node", tags=[f"cluster-owner={name}"])
    return made


def hashed(project, cluster, purpose):
    return f"{cluster}-{purpose}-{hashlib.sha256(f'{project.id}/{cluster}'.encode()).hexdigest()[:12]}"
