#!/usr/bin/python
# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: magnum_cluster
short_description: Create, resize, upgrade or delete a Magnum cluster
version_added: 1.0.0
description:
  - An override that is left out comes from the template; V(false) is honoured.
  - Magnum cannot change an override later, so one that differs from an existing cluster's is refused.
  - O(state=absent) runs the teardown of M(clusterops.teardown.cluster_teardown) on OpenStack, so retain marks hold,
    C(DELETE_FAILED) is recovered from, and what Magnum leaves is swept. It always waits.
author:
  - The clusterops.teardown maintainers (!UNKNOWN)
options:
  cluster_name:
    description: The cluster's name or uuid. A name that two clusters share is refused.
    type: str
    required: true
    aliases: [name]
  cluster_id:
    description: The uuid that picks one of several clusters of that name.
    type: str
  state:
    description: Whether it should exist.
    type: str
    default: present
    choices: [present, absent]
  magnum_template:
    description:
      - The template, by name or uuid. Required to create.
      - Another than the cluster's starts an upgrade. One with an older Kubernetes version is refused.
    type: str
    aliases: [cluster_template, cluster_template_id]
  node_count:
    description: The size of the default worker group, which may be zero. Other groups do not count.
    type: int
  master_count:
    description: The number of masters. Only the Cluster API drivers can raise it. Lowering it is refused.
    type: int
  nodes_to_remove:
    description:
      - The servers, by name or id, that a resize is to remove. One that is gone already is no change.
      - The Helm driver ignores this, so it is refused there.
    type: list
    elements: str
  rollback:
    description: Change O(node_count) by an update that Magnum undoes if it fails. Only the Heat driver can.
    type: bool
    default: false
  max_batch_size:
    description: How many nodes an upgrade replaces at once. One if left out.
    type: int
  keypair:
    description: The name of the keypair for the nodes.
    type: str
  flavor:
    description: The workers' flavor, by name or id.
    type: str
    aliases: [flavor_id]
  master_flavor:
    description: The masters' flavor, by name or id.
    type: str
    aliases: [master_flavor_id]
  docker_volume_size:
    description: The size of each node's container volume, in GiB.
    type: int
  labels:
    description: The driver's settings. They replace the template's, unless O(merge_labels) is true.
    type: dict
  merge_labels:
    description: Lay O(labels) over the template's.
    type: bool
  fixed_network:
    description: An existing network for the nodes.
    type: str
  fixed_subnet:
    description: An existing subnet for the nodes.
    type: str
  floating_ip_enabled:
    description: Whether the cluster gets floating IPs.
    type: bool
  master_lb_enabled:
    description: Whether the masters get a load balancer.
    type: bool
  create_timeout:
    description: The minutes after which Magnum gives up creating.
    type: int
  discovery_url:
    description: The etcd discovery address, for the Heat driver.
    type: str
  health_status:
    description: The health to record. Magnum's own poll may overwrite it.
    type: str
    choices: [HEALTHY, UNHEALTHY, UNKNOWN]
  health_status_reason:
    description: The reasons for the health, by what was checked.
    type: dict
  kubeconfig_path:
    description: Where to write an administrator's kubeconfig, with mode 0600. A file that is still valid is left alone.
    type: path
  delete_volumes:
    description: With O(state=absent), also delete the cluster's persistent volumes and snapshots.
    type: bool
    default: false
  workload_kubeconfig:
    description:
      - With O(state=absent), the cluster's own kubeconfig file, such as the one that O(kubeconfig_path) wrote.
      - It is only read, for C(keep-floatingip) annotations and C(Retain) policies.
        Without it, the floating IPs of Services are released instead of deleted.
    type: path
  workload_context:
    description: The context to use in O(workload_kubeconfig), instead of its current one.
    type: str
  wait:
    description: Wait for the wanted values and a settled status. If false, only the last change is not waited for.
    type: bool
    default: true
  wait_timeout:
    description: Seconds for the whole task.
    type: int
    default: 3600
extends_documentation_fragment:
  - clusterops.teardown.common.attributes
  - clusterops.teardown.common.deleting
  - clusterops.teardown.common.report
  - clusterops.teardown.common.floating_ip
  - clusterops.teardown.openstack
"""

EXAMPLES = r"""
- name: Create a cluster, or bring it to three workers on this template
  clusterops.teardown.magnum_cluster:
    openstack_cloud: production
    cluster_name: prod
    magnum_template: k8s-1.33
    node_count: 3
    labels:
      auto_healing_enabled: true
    merge_labels: true
    kubeconfig_path: ~/.kube/prod

- name: Remove one particular worker
  clusterops.teardown.magnum_cluster:
    openstack_cloud: production
    cluster_name: prod
    node_count: 2
    nodes_to_remove: [kube-x7k2p-default-worker-5d9fq-8wz4m]

- name: As an admin, delete a cluster of another project
  clusterops.teardown.magnum_cluster:
    openstack_cloud: admin
    openstack_project: team-a
    cluster_name: prod
    state: absent
"""

RETURN = r"""
cluster:
  description: Magnum's record, with passwords masked. Its C(node_count) adds up all worker groups.
  returned: success
  type: dict
actions:
  description: What was done or, in check mode, would be.
  returned: unless the task was refused, when O(state=present)
  type: list
  elements: str
report:
  description: What happened to each resource and why, as M(clusterops.teardown.cluster_teardown) reports it.
  returned: when O(state=absent) and the cluster existed
  type: dict
summary:
  description: The report as lines of text.
  returned: when O(state=absent) and the cluster existed
  type: list
  elements: str
"""

from ..module_utils.frontend import options
from ..module_utils.frontend.magnum import connect_module
from ..module_utils.frontend.module import Module
from ..module_utils.operations.magnum import run
from ..module_utils.operations.result import OperationResult


def argument_spec() -> options.Options:
    counts = ("node_count", "master_count", "max_batch_size", "docker_volume_size", "create_timeout")
    return {
        **options.connection_options("openstack"),
        **options.deleting_options(),
        **options.floating_ip_options(),
        **run.waiting_options(),
        "cluster_name": {"type": "str", "required": True, "aliases": ["name"]},
        "state": {"type": "str", "default": "present", "choices": ["present", "absent"]},
        "magnum_template": {"type": "str", "aliases": ["cluster_template", "cluster_template_id"]},
        **{name: {"type": "int"} for name in counts},
        **{name: {"type": "str"} for name in ("cluster_id", "fixed_network", "fixed_subnet", "discovery_url")},
        **{name: {"type": "str", "aliases": [f"{name}_id"]} for name in ("flavor", "master_flavor")},
        **{name: {"type": "bool"} for name in ("merge_labels", "floating_ip_enabled", "master_lb_enabled")},
        **{name: {"type": "bool", "default": False} for name in ("rollback", "delete_volumes")},
        **{name: {"type": "dict"} for name in ("labels", "health_status_reason")},
        "keypair": {"type": "str", "no_log": False},
        "nodes_to_remove": dict(options.STRINGS),
        "health_status": {"type": "str", "choices": ["HEALTHY", "UNHEALTHY", "UNKNOWN"]},
        **{name: {"type": "path"} for name in ("kubeconfig_path", "workload_kubeconfig")},
        "workload_context": {"type": "str"},
    }


def operate(module: Module) -> OperationResult:
    magnum = connect_module(module)
    if module.params["state"] == "present":
        return run.ensure_cluster(magnum)
    if report := run.remove_cluster(magnum):
        return OperationResult.of_report(report, cluster={})
    return OperationResult(False, {"cluster": {}})


def main() -> None:
    module = Module(argument_spec())
    module.run(lambda: operate(module))


if __name__ == "__main__":
    main()
