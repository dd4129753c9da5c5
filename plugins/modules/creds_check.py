#!/usr/bin/python
# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: creds_check
short_description: Check the credentials of every provider in use
version_added: 1.0.0
description:
  - Logs in to each provider, names the fault if that fails, and says which rights it proved and which
    cannot be known without writing.
  - It changes nothing in any cloud, never reports a change, and sends a rejected password once.
  - It fails unless every provider passes. RV(condition) is returned either way.
author:
  - The clusterops.teardown maintainers (!UNKNOWN)
options:
  cluster_name:
    description: The cluster that the status record and the metrics are about. Required with O(for_create).
    type: str
  cluster_namespace:
    description: Its Cluster API namespace, in which rights are checked.
    type: str
  skip_kinds:
    description: Kinds that your runs do not examine. An OpenStack service whose main kind is here is not checked.
    type: list
    elements: str
  status_path:
    description:
      - A JSON record of the condition and of whether provisioning ever began.
      - Without it, the condition's transition time is always the time of the check.
    type: path
  metrics_path:
    description: Where to write the result for Prometheus's textfile collector, which reads names that end in C(.prom).
    type: path
  for_create:
    description:
      - The check opens a create. A record that does not say that provisioning began then says that it has not.
      - C(create_cluster.yml) sets it.
    type: bool
    default: false
  expiry_warning_days:
    description: Warn of an OpenStack application credential or password that expires within this many days.
    type: int
    default: 14
attributes:
  check_mode:
    description: Checks the credentials, and writes neither file.
    support: full
  diff_mode:
    description: There is no change to show.
    support: none
extends_documentation_fragment:
  - clusterops.teardown.common.providers
  - clusterops.teardown.common.run
  - clusterops.teardown.openstack
  - clusterops.teardown.clouddns
  - clusterops.teardown.vsphere
  - clusterops.teardown.kubernetes
"""

EXAMPLES = r"""
- name: Check a cloud's credentials, and tell Prometheus
  clusterops.teardown.creds_check:
    openstack_cloud: production
    metrics_path: /var/lib/node_exporter/production.prom

- name: Read the condition without failing
  clusterops.teardown.creds_check:
    openstack_cloud: production
  register: credentials
  failed_when: credentials.condition is not defined
"""

RETURN = r"""
passed:
  description: Whether every provider passed.
  returned: unless the run was refused
  type: bool
condition:
  description: OpenShift Hive's C(AuthenticationFailure) condition. Its status is V(False) when all is well.
  returned: unless the run was refused
  type: dict
  sample:
    type: AuthenticationFailure
    status: "False"
    reason: PlatformAuthSuccess
    message: The credentials for openstack passed the check.
    lastProbeTime: "2026-03-02T08:00:00Z"
    lastTransitionTime: "2026-02-11T08:00:00Z"
providers:
  description:
    - By provider, C(passed), C(fault), C(message), C(place), and the rights C(proved), C(missing) and C(unknown).
  returned: unless the run was refused
  type: dict
summary:
  description: The result as lines of text.
  returned: unless the run was refused
  type: list
  elements: str
"""

from ..module_utils.frontend import options
from ..module_utils.frontend.module import Module
from ..module_utils.operations.credentials.run import check_credentials


def argument_spec() -> options.Options:
    return {
        **options.connection_options(),
        **options.run_options(),
        "cluster_name": {"type": "str"},
        "cluster_namespace": {"type": "str"},
        "skip_kinds": dict(options.STRINGS),
        "status_path": {"type": "path"},
        "metrics_path": {"type": "path"},
        "for_create": {"type": "bool", "default": False},
        "expiry_warning_days": {"type": "int", "default": 14},
    }


def main() -> None:
    module = Module(argument_spec())
    module.run(lambda: check_credentials(module.context(needs_name=module.params["for_create"])).as_result())


if __name__ == "__main__":
    main()
