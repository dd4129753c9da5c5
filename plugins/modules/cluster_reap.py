#!/usr/bin/python
# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: cluster_reap
short_description: Delete the Kubernetes clusters that have expired or grown too old
version_added: 1.0.0
description:
  - Takes each cluster whose C(cluster-expires) mark has passed, and each that has no such mark, matches
    O(name_pattern) and is older than O(older_than). It only previews unless O(reap=true).
  - It leaves a cluster that is protected or of unknown age. Only an expiry takes one that only DNS marks name.
  - Each cluster is judged again on the listing that it is deleted from, by the rules of
    M(clusterops.teardown.cluster_teardown). Each gets O(teardown_timeout) seconds, and a stuck one stops no other.
author:
  - The clusterops.teardown maintainers (!UNKNOWN)
options:
  reap:
    description: Delete. Without it the run is a preview.
    type: bool
    default: false
  name_pattern:
    description:
      - Shell patterns such as C(ci-*), for the whole name. One with a slash is for C(namespace/name).
      - A plain pattern needs O(older_than), and does not narrow the choice of expired clusters.
      - C(!ci-prod) spares the clusters that match, and C(&team/*) those that do not, even when they have expired.
    type: list
    elements: str
  older_than:
    description: How old a cluster that matches O(name_pattern) must be, such as V(36h) or V(7d).
    type: str
  max_clusters:
    description: Refuse to start when more clusters than this are due.
    type: int
    default: 10
  cluster_keys:
    description: Consider only these clusters, each by the C(key) that M(clusterops.teardown.cluster_info) gives.
    type: list
    elements: str
  delete_volumes:
    description: Also delete persistent volumes, snapshots, backups and shares. A retain mark wins even then.
    type: bool
    default: false
  retain_ids:
    description: Ids, addresses or record names to retain. An entry that matches nothing is refused.
    type: list
    elements: str
extends_documentation_fragment:
  - clusterops.teardown.common.attributes
  - clusterops.teardown.common.floating_ip
  - clusterops.teardown.common.providers
  - clusterops.teardown.common.run
  - clusterops.teardown.openstack
  - clusterops.teardown.clouddns
  - clusterops.teardown.vsphere
  - clusterops.teardown.kubernetes
  - clusterops.teardown.fleet
  - clusterops.teardown.common.report
  - clusterops.teardown.kubernetes.controllers
  - clusterops.teardown.kubernetes.teardown
"""

EXAMPLES = r"""
- name: Delete the clusters that have expired, and CI's after two days
  clusterops.teardown.cluster_reap:
    openstack_cloud: ci
    name_pattern: [ci-*]
    older_than: 2d
    reap: true
"""

RETURN = r"""
report:
  description:
    - The report of M(clusterops.teardown.cluster_info). Each cluster also has its C(action), the C(reason), and the
      C(report) of its teardown.
    - The action is V(reaped), V(due) in a preview, V(left), V(incomplete) or V(refused).
  returned: unless the run was refused
  type: dict
summary:
  description: The report as lines of text.
  returned: unless the run was refused
  type: list
  elements: str
"""

from ..module_utils.frontend.fleet_options import fleet_options
from ..module_utils.frontend.fleet_results import reaping_result
from ..module_utils.frontend.module import Module
from ..module_utils.frontend.options import STRINGS, Options, floating_ip_options, report_options
from ..module_utils.operations.fleet.reaping import reap_clusters
from ..module_utils.operations.fleet.settings import DEFAULT_MAX_CLUSTERS
from ..module_utils.providers.kubernetes.spec import SPEC as KUBERNETES


def argument_spec() -> Options:
    return {
        **fleet_options(),
        **floating_ip_options(),
        **{name: dict(option) for name, option in KUBERNETES.teardown_options.items()},
        "reap": {"type": "bool", "default": False},
        "name_pattern": dict(STRINGS),
        "older_than": {"type": "str"},
        "max_clusters": {"type": "int", "default": DEFAULT_MAX_CLUSTERS},
        "cluster_keys": {**STRINGS, "no_log": False},
        "delete_volumes": {"type": "bool", "default": False},
        "retain_ids": dict(STRINGS),
        **report_options(),
    }


def main() -> None:
    module = Module(argument_spec())
    module.run(lambda: reaping_result(reap_clusters(module.context(needs_name=False), module.progress.say)))


if __name__ == "__main__":
    main()
