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
  delete_volumes:
    description: Also delete persistent volumes, snapshots, backups and shares. A retain mark wins even then.
    type: bool
    default: false
extends_documentation_fragment:
  - clusterops.teardown.common.attributes
  - clusterops.teardown.common.providers
  - clusterops.teardown.common.run
  - clusterops.teardown.common.identity
  - clusterops.teardown.common.deleting
  - clusterops.teardown.common.floating_ip
  - clusterops.teardown.openstack
"""

EXAMPLES = r"""
- name: Tear down a cluster, and keep one of its addresses
  clusterops.teardown.cluster_teardown:
    openstack_cloud: production
    cluster_name: prod
    retain_ids: [203.0.113.70]
    report_path: prod.json
"""

RETURN = r"""
report:
  description: Each resource with its outcome, evidence and reason, as written to O(report_path).
  returned: unless the run was refused
  type: dict
summary:
  description: The report as lines of text.
  returned: unless the run was refused
  type: list
  elements: str
"""

from ..module_utils import options
from ..module_utils.module import Module
from ..module_utils.teardown import exit_with_report, tear_down


def argument_spec() -> options.Options:
    return {
        **options.connection_options(),
        **options.run_options(),
        **options.identity_options(),
        **options.deleting_options(),
        **options.floating_ip_options(),
        **options.provider_teardown_options(),
        "delete_volumes": {"type": "bool", "default": False},
    }


def main() -> None:
    module = Module(argument_spec())
    with module.failing_cleanly():
        exit_with_report(module, tear_down(module.context(), progress=module.progress.say))


if __name__ == "__main__":
    main()
