#!/usr/bin/python
# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: cluster_purge
short_description: Delete what earlier teardowns of one cluster retained or released
version_added: 1.1.0
description:
  - Deletes the addresses that the cluster's teardowns released, and what they retained if nothing keeps it any more.
  - It only previews unless O(purge=true).
  - It refuses a cluster that is protected, has nodes, may have unseen nodes, or may be under construction.
  - It leaves what is in use, what you supplied and what has a keep mark. For a keep mark, the report gives the
    M(clusterops.teardown.cluster_retain) command that clears it.
author:
  - The clusterops.teardown maintainers (!UNKNOWN)
options:
  purge:
    description: Delete, rather than preview. Check mode previews even then.
    type: bool
    default: false
  delete_volumes:
    description: Also delete persistent volumes, snapshots, backups and shares. A retain mark wins even then.
    type: bool
    default: false
  floating_ip_mode:
    description: V(disassociate) keeps every address. With V(auto) or V(delete), a forbidden delete fails the run.
    type: str
    default: auto
    choices: [auto, disassociate, delete]
  api_floating_ip:
    description: Your own address for the API, as C(create_cluster.yml) takes it. It stays, whatever its marks say.
    type: str
  floating_ip_pool:
    description: Your own floating IPs, by address, id or tag. They stay, whatever their marks say.
    type: list
    elements: str
  plan_path:
    description:
      - Where a preview writes its plan.
      - A run that has it and would delete is refused, unless it also has O(approved_plan).
    type: path
  plan_lifetime:
    description: How long the plan can be applied, such as V(90m), V(36h) or V(7d).
    type: str
    default: 24h
  approved_plan:
    description:
      - The plan of a purge's preview, or the path of its file. Only what it lists, and can still go, is deleted.
      - A teardown's plan is refused. So is one that is stale, damaged, or for another cluster or project.
    type: raw
  require_approved_plan:
    description: Refuse to delete without O(approved_plan). A preview needs none.
    type: bool
    default: false
extends_documentation_fragment:
  - clusterops.teardown.common.attributes
  - clusterops.teardown.common.providers
  - clusterops.teardown.common.run
  - clusterops.teardown.common.identity
  - clusterops.teardown.common.deleting
  - clusterops.teardown.common.report
  - clusterops.teardown.openstack
  - clusterops.teardown.clouddns
  - clusterops.teardown.dns
  - clusterops.teardown.vsphere
  - clusterops.teardown.kubernetes
  - clusterops.teardown.kubernetes.controllers
  - clusterops.teardown.kubernetes.teardown
"""

EXAMPLES = r"""
- name: Preview the purge of a cluster's addresses and volumes
  clusterops.teardown.cluster_purge:
    openstack_cloud: production
    cluster_name: staging
    delete_volumes: true
  register: preview

- name: Delete what the preview showed
  clusterops.teardown.cluster_purge:
    openstack_cloud: production
    cluster_name: staging
    delete_volumes: true
    approved_plan: "{{ preview.plan }}"
    purge: true

- name: As an admin, give back the addresses that a member could only release
  clusterops.teardown.cluster_purge:
    openstack_cloud: admin
    openstack_project: team-a
    cluster_name: prod
    purge: true
"""

RETURN = r"""
report:
  description: Each resource's outcome, the C(causes) and the C(next_steps), as written to O(report_path).
  returned: unless the run was refused
  type: dict
report_key:
  description: The key under which the roles publish this cluster's plan and report, such as V(localhost:mycloud/prod).
  returned: unless the run was refused
  type: str
plan:
  description: What a purge would delete, to give as O(approved_plan). It holds no secret.
  returned: in a preview, unless the run was refused
  type: dict
summary:
  description: The report as lines of text, for M(clusterops.teardown.show_summary). C(-v) adds ids and evidence.
  returned: unless the run was refused
  type: list
  elements: str
"""

from ..module_utils.frontend import options
from ..module_utils.frontend.module import Module
from ..module_utils.operations.approval.settings import DEFAULT_LIFETIME
from ..module_utils.operations.purge.run import purge_cluster


def argument_spec() -> options.Options:
    return {
        **options.connection_options(),
        **options.run_options(),
        **options.identity_options(),
        **options.deleting_options(),
        **options.floating_ip_options(),
        **options.provider_teardown_options(),
        "purge": {"type": "bool", "default": False},
        "delete_volumes": {"type": "bool", "default": False},
        "api_floating_ip": {"type": "str"},
        "floating_ip_pool": dict(options.STRINGS),
        "plan_path": {"type": "path"},
        "plan_lifetime": {"type": "str", "default": DEFAULT_LIFETIME},
        "approved_plan": {"type": "raw"},
        "require_approved_plan": {"type": "bool", "default": False},
    }


def main() -> None:
    module = Module(argument_spec())
    module.run(lambda: purge_cluster(module.context(), module.progress.say, module.would_mask))


if __name__ == "__main__":
    main()
