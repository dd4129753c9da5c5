#!/usr/bin/python
# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: cluster_reconcile
short_description: Do the next stage of event-driven teardown for one Cluster API Cluster
version_added: 1.1.0
description:
  - The rulebooks run this module for a Cluster that has the label C(clusterops.io/teardown=true).
  - While the Cluster is alive, it saves retained resources from the controllers, and deletes nothing.
  - While the C(BeforeClusterDelete) hook holds the Cluster, it removes the add-ons and DNS records.
  - Once the controllers are deleting, it runs a whole teardown, which ends by removing our finalizer.
  - It writes the result as a Kubernetes Event. A Lease keeps other runs away from the Cluster meanwhile.
author:
  - The clusterops.teardown maintainers (!UNKNOWN)
options:
  cluster_name:
    description: The Cluster's name.
    type: str
    required: true
  cluster_namespace:
    description: The Cluster's namespace.
    type: str
    required: true
  cluster_uid:
    description: The Cluster's uid. Nothing is done to another Cluster of the same name.
    type: str
    required: true
  cluster_aliases:
    description: Other names of the cluster, such as the cloud controller's cluster name or external-dns's owner id.
    type: list
    elements: str
  lease_namespace:
    description: The namespace of the Leases. It must be the one that the event source watches.
    type: str
    default: clusterops-teardown
  delete_volumes:
    description: Also delete persistent volumes, snapshots, backups and shares. A retain mark wins even then.
    type: bool
    default: false
extends_documentation_fragment:
  - clusterops.teardown.common.attributes
  - clusterops.teardown.common.providers
  - clusterops.teardown.common.run
  - clusterops.teardown.common.deleting
  - clusterops.teardown.common.report
  - clusterops.teardown.common.floating_ip
  - clusterops.teardown.openstack
  - clusterops.teardown.cluster_login
  - clusterops.teardown.clouddns
  - clusterops.teardown.dns
  - clusterops.teardown.vsphere
  - clusterops.teardown.kubernetes
  - clusterops.teardown.kubernetes.controllers
  - clusterops.teardown.kubernetes.teardown
"""

EXAMPLES = r"""
- name: Handle an event of the cluster_api event source
  clusterops.teardown.cluster_reconcile:
    cluster_name: "{{ ansible_eda.event.cluster.name }}"
    cluster_namespace: "{{ ansible_eda.event.cluster.namespace }}"
    cluster_uid: "{{ ansible_eda.event.cluster.uid }}"
    openstack_credentials_from_cluster: true
"""

RETURN = r"""
stage:
  description: The stage that ran. It is V(none) if the Cluster is gone, paused, not labelled, or another run has it.
  returned: unless the management cluster could not be read
  type: str
  choices: [save, prepare, sweep, none]
report:
  description: Each resource with its outcome, evidence and reason, as written to O(report_path).
  returned: when a stage ran and was not refused
  type: dict
summary:
  description: The report as lines of text.
  returned: unless the run was refused
  type: list
  elements: str
"""

from ..module_utils.frontend import options
from ..module_utils.frontend.module import Module
from ..module_utils.operations.events.leases import DEFAULT_NAMESPACE
from ..module_utils.operations.events.reconcile import reconcile_cluster


def argument_spec() -> options.Options:
    return {
        **options.connection_options(),
        **options.run_options(),
        **options.deleting_options(),
        **options.floating_ip_options(),
        **options.provider_teardown_options(),
        **{name: {"type": "str", "required": True} for name in ("cluster_name", "cluster_namespace", "cluster_uid")},
        "cluster_aliases": dict(options.STRINGS),
        "lease_namespace": {"type": "str", "default": DEFAULT_NAMESPACE},
        "delete_volumes": {"type": "bool", "default": False},
        "openstack_credentials_from_cluster": {"type": "bool", "default": False},
    }


def main() -> None:
    module = Module(argument_spec())
    module.run(lambda: reconcile_cluster(module.context(), module.progress.say))


if __name__ == "__main__":
    main()
