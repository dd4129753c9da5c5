#!/usr/bin/python
# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: cluster_info
short_description: List a project's Kubernetes clusters, their leftovers, its idle resources and its quotas
version_added: 1.0.0
description:
  - Lists the clusters of every maker, with their age, what they hold, their expiry and their protection.
  - It flags remnants, which are clusters that have resources but no nodes.
  - It also lists what teardowns retained or released, the idle resources of no cluster, the totals against the quotas,
    and what each cluster's teardown would give back. It deletes nothing.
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
  - clusterops.teardown.common.report
"""

EXAMPLES = r"""
- name: List the clusters of every project
  clusterops.teardown.cluster_info:
    openstack_cloud: admin
    all_projects: true
    report_path: fleet.html
  register: fleet

- name: Write one row for each resource of two projects
  clusterops.teardown.cluster_info:
    openstack_cloud: admin
    openstack_projects: [team-a, team-b]
    report_path: account.csv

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
      description: Its OpenShift infra id, Magnum uuid or Gardener technical id, or empty.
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
    may_run_unseen:
      description: Why it is not a remnant although no node was found, as with a hibernated cluster. Usually empty.
      type: str
    gives_back:
      description:
        - What a teardown with the default settings would free, by the names of RV(quotas), such as C(cores).
        - Null when a listing failed, or when the cluster has a Heat stack, whose contents only a preview reads.
      type: dict
    gives_back_note:
      description: Why a teardown would free nothing, or why its preview may differ. Usually empty.
      type: str
leftovers:
  description: What teardowns retained or released, and unused resources that only look like a cluster's.
  returned: unless the run was refused
  type: list
  elements: dict
  contains:
    kind:
      description: Its kind, such as V(floating_ip). It also has C(id), C(provider), C(project) and C(project_id).
      type: str
    name:
      description: Its name or address, or else its id.
      type: str
    cluster:
      description: The key of the cluster that it came from. Empty when its marks do not tell.
      type: str
    why:
      description: V(keep_mark), V(data), V(released), V(needed), V(unproven), V(shared) or V(out_of_reach).
      type: str
    reason:
      description: Why it stayed, in words.
      type: str
    advice:
      description: What to do before RV(leftovers[].command), or in its place. It may be empty.
      type: str
    command:
      description: The command that removes it. Empty when no playbook can.
      type: str
    created_at:
      description: When it was made. Null when unknown.
      type: str
    age_seconds:
      description: The seconds since then. Null when unknown.
      type: int
    gigabytes:
      description: Its size, or null if its kind has none.
      type: int
idle:
  description: The resources of no cluster that nothing uses, with the same fields as RV(leftovers).
  returned: unless the run was refused
  type: list
  elements: dict
quotas:
  description: The totals of each project and provider. A service that the cloud lacks has none.
  returned: unless the run was refused
  type: list
  elements: dict
  contains:
    name:
      description: Such as V(cores) or V(addresses). It also has C(provider), C(project) and C(project_id).
      type: str
    used:
      description: The service's own count, or else the listing's. Null when neither could be read.
      type: int
    limit:
      description: The quota. It is V(-1) when there is no limit, and null when it could not be read.
      type: int
    leftover:
      description: How much the leftovers take. C(idle), C(cluster) and C(other_use) give the rest. Null when unknown.
      type: int
report:
  description:
    - The clusters, the resources of no known cluster and the failed listings, as written to O(report_path).
    - C(account.resources) has every resource once, with the C(status) V(cluster), V(leftover), V(idle) or V(other_use).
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
from ..module_utils.frontend.options import STRINGS, Options, report_options
from ..module_utils.operations.fleet.listing import find_clusters


def argument_spec() -> Options:
    projects: Options = {"all_projects": {"type": "bool", "default": False}, "openstack_projects": dict(STRINGS)}
    return {**fleet_options(), **projects, **report_options()}


def main() -> None:
    module = Module(argument_spec())
    module.run(lambda: listing_result(find_clusters(module.context(needs_name=False), with_account=True).as_dict()))


if __name__ == "__main__":
    main()
