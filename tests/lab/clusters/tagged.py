"""A cluster as a Terraform configuration makes it: no mark of a known installer, and the user's own tags."""

from __future__ import annotations

from tests.lab.clusters.build import Build
from tests.lab.clusters.made import Made


def tagged(
    build: Build, name: str = "prod", marks: dict[str, str] | None = None, *, beside: Made | None = None
) -> Made:
    """Build.network's labels, security_group, node_port, node and floating_ip.

    `marks` default to `cluster=<name>`. With `beside`, it is on that cluster's network and has none of its own.
    """
    marks = marks or {"cluster": name}
    tags = [f"{key}={value}" for key, value in marks.items()]
    made = Made() if beside else build.network(f"{name}-net", tags=tags)
    made["security_group"] = build.security_group(f"{name}-nodes", tags=tags)
    network = (beside or made).network
    made["node_port"] = build.port(network, f"{name}-node-0", tags=tags, security_groups=[made.security_group])
    made["node"] = build.server(f"{name}-node-0", [made.node_port], metadata=marks)
    made["floating_ip"] = build.floating_ip(made.node_port, tags=tags)
    return made
