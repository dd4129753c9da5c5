"""Plans one large cluster in memory, through the real kinds and makers. Prints seconds and peak megabytes."""

from __future__ import annotations

import resource
import sys
import time
from types import SimpleNamespace

from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.discover import Discoverer
from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.provider import Context
from ansible_collections.clusterops.teardown.plugins.module_utils.core.execution.planning import plan_teardown
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.makers.registry import MAKERS
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.openstack.kinds import (
    networks,
    ports,
    servers,
    volumes,
)
from tests.benchmarks.teardown.cluster import JOINED, NAME, NETWORK
from tests.lab.clusters.capo import description


def records(collection: str, nodes: int):
    """Each node is a server, a port and a root disk."""
    if collection == "networks":
        yield {"id": "n", "name": NETWORK, "subnets": ["s"]}
    if collection == "subnets":
        yield {"id": "s", "network_id": "n", "description": description(JOINED)}
    for number in range(nodes):
        name, server, disk = f"{NAME}-{number}", f"server-{number}", f"disk-{number}"
        if collection == "servers":
            attached = {"os-extended-volumes:volumes_attached": [{"id": disk, "delete_on_termination": True}]}
            yield {"id": server, "name": name, "status": "ACTIVE", "metadata": {}, "created": "", **attached}
        elif collection == "volumes":
            named = {"name": f"{name}-root", "description": f"Root volume for {name}"}
            yield {
                "id": disk,
                "status": "in-use",
                "attachments": [{"server_id": server, "device": "/dev/vda"}],
                **named,
            }
        elif collection == "ports":
            placed = {"network_id": "n", "fixed_ips": [{"subnet_id": "s", "ip_address": str(number)}]}
            used = {"device_owner": "compute:nova", "device_id": server}
            yield {"id": f"port-{number}", "name": f"{name}-0", "description": description(NAME), **placed, **used}


def main(size: int) -> None:
    context = Context.start(Request.parse({"cluster_name": NAME}))

    def pages(service, path, collection, filters, **more):
        listed = records(collection, size // 3) if "network_id" not in filters else ()
        return ({"description": "", "tags": [], "metadata": {}, "locked": False, **record} for record in listed)

    client = SimpleNamespace(project_id="p", visiting=False, pages=pages, context=context)
    kinds = [
        kind(client) for kind in (servers.Servers, ports.Ports, volumes.Volumes, networks.Networks, networks.Subnets)
    ]
    provider = SimpleNamespace(name="openstack", kinds=kinds, relate=lambda discovery: ())
    began = time.perf_counter()
    plan = plan_teardown(Discoverer([provider], MAKERS, context).discover(), context.request, {})
    seconds = time.perf_counter() - began
    assert len(plan.steps) == size // 3 * 3 + 1
    print(seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)


if __name__ == "__main__":
    main(int(sys.argv[1]))
