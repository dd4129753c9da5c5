#!/usr/bin/python
# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: magnum_cluster_info
short_description: Describe a project's Magnum clusters and its quota
version_added: 1.0.0
description:
  - Changes nothing. An admin sees another project's clusters with O(openstack_project) or O(all_projects).
author:
  - The clusterops.teardown maintainers (!UNKNOWN)
options:
  cluster_name:
    description: Only the clusters of this name, or the one of this uuid.
    type: str
    aliases: [name]
  all_projects:
    description: List the clusters of every project. It needs the admin role.
    type: bool
    default: false
    version_added: 1.1.0
attributes:
  check_mode:
    description: It only reads.
    support: full
  diff_mode:
    description: Nothing changes.
    support: N/A
extends_documentation_fragment:
  - clusterops.teardown.openstack
"""

EXAMPLES = r"""
- name: Read one cluster
  clusterops.teardown.magnum_cluster_info:
    openstack_cloud: production
    cluster_name: prod
  register: magnum

- name: Require it to be healthy
  ansible.builtin.assert:
    that: magnum.clusters[0].health_status == "HEALTHY"
"""

RETURN = r"""
clusters:
  description: Magnum's records, with passwords masked. These are some of their fields.
  returned: success
  type: list
  elements: dict
  contains:
    status:
      description: The status, explained by C(status_reason).
      type: str
    project_name:
      description: With O(all_projects), the name of the project C(project_id). It is null for one that was deleted.
      type: str
    template_hidden:
      description: Present if Magnum hides the cluster with its template. Only what its node groups show is returned.
      type: bool
    faults:
      description: Why each failed node group failed.
      type: dict
    health_status:
      description: The health, explained by C(health_status_reason).
      type: str
    coe_version:
      description: The version of Kubernetes; C(container_version) is the runtime's.
      type: str
    labels_overridden:
      description: The template's values of the labels that differ. See also C(labels_added) and C(labels_skipped).
      type: dict
    driver:
      description: V(heat), V(magnum-cluster-api), V(magnum-capi-helm) or V(unknown), as C(stack_id) shows it.
      type: str
    nodegroups:
      description: Its node groups, with their bounds and labels. Empty below microversion 1.9.
      type: list
      elements: dict
quota:
  description: This project's C(limit) of clusters, or null where that is not shown, and how many are C(used).
  returned: success
  type: dict
microversion:
  description: The highest that the cloud offers.
  returned: success
  type: str
"""

from ..module_utils.frontend.magnum import connect_module
from ..module_utils.frontend.module import Module
from ..module_utils.frontend.options import Options, connection_options
from ..module_utils.operations.magnum.info import describe_clusters


def argument_spec() -> Options:
    return {
        **connection_options("openstack"),
        "cluster_name": {"type": "str", "aliases": ["name"]},
        "all_projects": {"type": "bool", "default": False},
    }


def main() -> None:
    module = Module(argument_spec())
    module.run(lambda: describe_clusters(connect_module(module)))


if __name__ == "__main__":
    main()
