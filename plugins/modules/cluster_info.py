#!/usr/bin/python
# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: cluster_info
short_description: List every Kubernetes cluster that a cloud's marks show
version_added: 1.0.0
description:
  - Lists the clusters of every maker, with their age, what they hold, their expiry and their protection.
  - It flags remnants, which are clusters that have resources but no nodes.
  - It lists each kind once, however many clusters there are, and fails if a listing does.
author:
  - The clusterops.teardown maintainers (!UNKNOWN)
attributes:
  check_mode:
    description: It never writes to a cloud.
    support: full
  diff_mode:
    description: It changes nothing.
    support: N/A
extends_documentation_fragment:
  - clusterops.teardown.common.providers
  - clusterops.teardown.common.run
  - clusterops.teardown.openstack
  - clusterops.teardown.clouddns
  - clusterops.teardown.vsphere
  - clusterops.teardown.kubernetes
  - clusterops.teardown.fleet
  - clusterops.teardown.fleet.all_projects
  - clusterops.teardown.fleet.report
"""

EXAMPLES = r"""
- name: List the clusters of every project
  clusterops.teardown.cluster_info:
    openstack_cloud: admin
    all_projects: true
    report_path: fleet.html
  register: fleet

- name: Name the remnants
  ansible.builtin.debug:
    msg: "{{ fleet.clusters | selectattr('remnant') | map(attribute='key') }}"
"""

RETURN = r"""
clusters:
  description: The clusters, by project and key.
  returned: unless the run was refused
  type: list
  elements: dict
  contains:
    key:
      description: Its full identity, which is C(name), C(namespace/name) or C(name@id).
      type: str
    name:
      description: Its name.
      type: str
    namespace:
      description: Its Cluster API namespace, or empty.
      type: str
    id:
      description: Its OpenShift infra id or Magnum uuid, or empty.
      type: str
    maker:
      description: What made it. V(unknown) when only its Services or volumes name it.
      type: str
    project:
      description: The name of its OpenStack project, or empty.
      type: str
    project_id:
      description: The id of that project.
      type: str
    providers:
      description: The providers on which it has resources.
      type: list
      elements: str
    state:
      description: The first that fits of V(protected), V(expired), V(retained), V(remnant) and V(active).
      type: str
    created_at:
      description: When its oldest resource was made, leftovers aside. Null when unknown.
      type: str
    age_seconds:
      description: The seconds since then. Null when unknown.
      type: int
    expires_at:
      description: Its latest C(cluster-expires) mark, or null.
      type: str
    expired:
      description: Whether that time has passed.
      type: bool
    protected:
      description: Whether a resource of it is marked C(cluster-protected).
      type: bool
    remnant:
      description: Whether it has no nodes left.
      type: bool
    holds:
      description: Its C(servers), C(cores), C(addresses), C(load_balancers) and C(gigabytes) of volumes and shares.
      type: dict
    kinds:
      description: The number of its resources of each kind.
      type: dict
report:
  description: The clusters, the resources of no known cluster and the failed listings, as written to O(report_path).
  returned: unless the run was refused
  type: dict
summary:
  description: The report as lines of text.
  returned: unless the run was refused
  type: list
  elements: str
"""

from ..module_utils.frontend.fleet_options import fleet_options
from ..module_utils.frontend.fleet_results import listing_result
from ..module_utils.frontend.module import Module
from ..module_utils.frontend.options import Options, report_options
from ..module_utils.operations.fleet.listing import find_clusters


def argument_spec() -> Options:
    return {**fleet_options(), "all_projects": {"type": "bool", "default": False}, **report_options()}


def main() -> None:
    module = Module(argument_spec())
    module.run(lambda: listing_result(find_clusters(module.context(needs_name=False)).as_dict()))


if __name__ == "__main__":
    main()
