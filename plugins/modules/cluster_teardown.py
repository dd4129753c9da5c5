#!/usr/bin/python
# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: cluster_teardown
short_description: Delete everything that a Kubernetes cluster owns, and nothing else
version_added: 1.0.0
description:
  - Finds a cluster's resources by their marks, deletes them in dependency order, lists again to confirm,
    and reports what went, what stayed and why.
  - It keeps no state, so a run that was stopped is finished by the next.
  - It fails when anything is blocked, has failed or could not be listed, after doing all that it safely can.
author:
  - The clusterops.teardown maintainers (!UNKNOWN)
options:
  teardown_scope:
    description:
      - V(all) deletes the whole cluster.
      - V(workloads) deletes only what the running cluster made for itself, such as its Services' load balancers, and
        leaves the installer's resources to the installer. Use it before C(terraform destroy).
      - An empty value is refused.
    type: str
    default: all
    choices: [all, workloads]
  delete_volumes:
    description: Also delete persistent volumes, snapshots, backups and shares. A retain mark wins even then.
    type: bool
    default: false
  plan_path:
    description:
      - Where a check-mode run writes its plan.
      - A run that has it, but neither check mode nor O(approved_plan), is refused.
    type: path
  plan_lifetime:
    description: How long the plan can be applied, such as V(90m), V(36h) or V(7d).
    type: str
    default: 24h
  approved_plan:
    description:
      - A preview's plan, or the path of its file. Only what it lists, and can still go, is deleted.
      - Anything else that would go is reported as C(blocked).
      - A plan that is stale, damaged, masked, or for another cluster, endpoint, region or project is refused.
        So is one that was made with other O(owner_tags) or another O(teardown_scope).
    type: raw
  require_approved_plan:
    description: Refuse to delete without O(approved_plan). A check-mode run needs none.
    type: bool
    default: false
  status_path:
    description:
      - The record that C(create_cluster.yml) keeps. If it says that provisioning of this cluster never began here,
        a failed login does not fail the run, and the report says that the cloud was not looked at.
    type: path
  inventory_path:
    description:
      - The inventory that create wrote. After the delete, a warning names it and its key as stale. No file is deleted.
      - By default the run looks in the current directory, and in C(inventory/) below it.
    type: str
    version_added: 1.1.0
  ssh_private_key_path:
    description: The cluster's private SSH key, to name as stale.
    type: str
    version_added: 1.1.0
  kubeconfig_path:
    description: The cluster's kubeconfig, to name as stale. It is not read.
    type: path
    version_added: 1.1.0
  molecule_run:
    description: Set by C(molecule_create.yml) and C(molecule_destroy.yml), which act only on molecule's own clusters.
    type: dict
    version_added: 1.1.0
extends_documentation_fragment:
  - clusterops.teardown.common.attributes
  - clusterops.teardown.common.providers
  - clusterops.teardown.common.run
  - clusterops.teardown.common.identity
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
- name: Tear down a cluster, and keep one of its addresses
  clusterops.teardown.cluster_teardown:
    openstack_cloud: production
    cluster_name: prod
    retain_ids: [203.0.113.70]
    report_path: prod.json

- name: Remove what would make terraform destroy hang
  clusterops.teardown.cluster_teardown:
    openstack_cloud: production
    cluster_name: shop
    owner_tags: [cluster=shop]
    teardown_scope: workloads

- name: Preview a teardown
  clusterops.teardown.cluster_teardown:
    openstack_cloud: production
    cluster_name: staging
    report_path: staging.html
  check_mode: true
  register: preview

- name: Delete what the preview showed, and nothing that has come since
  clusterops.teardown.cluster_teardown:
    openstack_cloud: production
    cluster_name: staging
    approved_plan: "{{ preview.plan }}"
"""

RETURN = r"""
report:
  description: Each resource's outcome, the C(causes) and the audit record C(run), as written to O(report_path).
  returned: unless the run was refused
  type: dict
report_key:
  description: The key under which the roles publish this cluster's plan and report, such as V(localhost:mycloud/prod).
  returned: unless the run was refused
  type: str
plan:
  description: What a run would delete, to give as O(approved_plan). It holds no secret.
  returned: in check mode, unless the run was refused
  type: dict
summary:
  description: The report as lines of text, for M(clusterops.teardown.show_summary). C(-v) adds ids and evidence.
  returned: unless the run was refused
  type: list
  elements: str
"""

from ..module_utils.core.request import SCOPES, WHOLE_CLUSTER
from ..module_utils.frontend import options
from ..module_utils.frontend.module import Module
from ..module_utils.operations.approval.settings import DEFAULT_LIFETIME
from ..module_utils.operations.delete.run import delete_cluster


def argument_spec() -> options.Options:
    return {
        **options.connection_options(),
        **options.run_options(),
        **options.identity_options(),
        **options.deleting_options(),
        **options.floating_ip_options(),
        **options.provider_teardown_options(),
        "teardown_scope": {"type": "str", "default": WHOLE_CLUSTER, "choices": list(SCOPES)},
        "delete_volumes": {"type": "bool", "default": False},
        "openstack_credentials_from_cluster": {"type": "bool", "default": False},
        "status_path": {"type": "path"},
        "inventory_path": {"type": "str"},
        "ssh_private_key_path": {"type": "str", "no_log": False},
        "kubeconfig_path": {"type": "path"},
        "molecule_run": {"type": "dict"},
        "plan_path": {"type": "path"},
        "plan_lifetime": {"type": "str", "default": DEFAULT_LIFETIME},
        "approved_plan": {"type": "raw"},
        "require_approved_plan": {"type": "bool", "default": False},
    }


def main() -> None:
    module = Module(argument_spec())
    module.run(lambda: delete_cluster(module.context(), module.progress.say, module.would_mask))


if __name__ == "__main__":
    main()
