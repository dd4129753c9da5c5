#!/usr/bin/python
# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: dns_cluster_records
short_description: Create or remove a Kubernetes cluster's DNS records, on Google Cloud DNS and Designate
version_added: 1.0.0
description:
  - With O(state=present), publishes records in every zone that fits, each with an owner mark.
    It never overwrites another owner's record, and leaves alone the names that it is not given.
  - With O(state=absent), removes the records that are provably the cluster's, which are those that it made,
    those of the cluster's external-dns, the conventional names of kops and OpenShift, and O(dns_names).
    A zone goes too if it is marked as the cluster's and is then empty.
  - If O(records) or a list of addresses is given, O(state=absent) removes only the records that O(state=present)
    would publish, with their owner marks, and no zone. An empty list removes nothing.
  - In check mode, the target V(pending) stands for an address that does not exist yet.
  - A gossip cluster has no records, and no DNS service is contacted for it.
author:
  - The clusterops.teardown maintainers (!UNKNOWN)
options:
  state:
    description: Whether the records should exist.
    type: str
    choices: [present, absent]
    default: present
  api_addresses:
    description: The targets of C(api) under the domain, and of each of O(dns_names). Addresses, or one name.
    type: list
    elements: str
  internal_addresses:
    description: The targets of C(api.internal), which goes into private zones alone if one fits.
    type: list
    elements: str
  bastion_addresses:
    description: The targets of C(bastion).
    type: list
    elements: str
  records:
    description: Further records. Each has either O(records[].host) or O(records[].name).
    type: list
    elements: dict
    suboptions:
      host:
        description: A name under the cluster's domain, such as V(*.apps), or V(@) for the domain itself.
        type: str
      name:
        description: A whole name.
        type: str
      targets:
        description:
          - IPv4 and IPv6 addresses, which make A and AAAA records, or one name, which makes a CNAME.
          - Needed for O(state=present). With O(state=absent) they select the record types, by default all.
        type: list
        elements: str
      ttl:
        description: In place of O(dns_ttl).
        type: int
  dns_ttl:
    description: Seconds for which resolvers may keep the records.
    type: int
    default: 60
extends_documentation_fragment:
  - clusterops.teardown.common.attributes
  - clusterops.teardown.common.providers
  - clusterops.teardown.common.run
  - clusterops.teardown.common.identity
  - clusterops.teardown.common.deleting
  - clusterops.teardown.common.report
  - clusterops.teardown.dns
  - clusterops.teardown.openstack
  - clusterops.teardown.clouddns
"""

EXAMPLES = r"""
- name: Publish the API and an ingress wildcard in Designate
  clusterops.teardown.dns_cluster_records:
    openstack_cloud: production
    cluster_name: prod
    cluster_domain: prod.example.test
    api_addresses: [203.0.113.70]
    records:
      - host: "*.apps"
        targets: [203.0.113.71]

- name: Remove what a kops cluster left in Cloud DNS
  clusterops.teardown.dns_cluster_records:
    dns_project: my-project
    dns_service_account_file: key.json
    cluster_name: prod.example.test
    dns_names: [kube.example.test]
    state: absent
"""

RETURN = r"""
records:
  description:
    - Each record's name, type, targets, ttl, provider, zone and outcome (created, updated or unchanged).
    - An updated record has its earlier targets and ttl in C(previous).
  returned: when O(state=present), unless the run was refused
  type: list
  elements: dict
report:
  description: Each record and zone with its outcome, evidence and reason, as written to O(report_path).
  returned: when O(state=absent), unless the run was refused
  type: dict
summary:
  description: The report, or the records that change, as lines of text.
  returned: unless the run was refused
  type: list
  elements: str
"""

from ..module_utils.domain.dns import settings
from ..module_utils.frontend import options
from ..module_utils.frontend.module import Module
from ..module_utils.operations.dns import desired_records as wishes
from ..module_utils.operations.dns.cluster_records import PROVIDERS, as_result, publish, remove
from ..module_utils.operations.result import OperationResult


def argument_spec() -> options.Options:
    return {
        **options.connection_options(*PROVIDERS),
        **options.run_options(),
        **options.identity_options(),
        **options.deleting_options(),
        **settings.OPTIONS,
        **wishes.OPTIONS,
        "state": {"type": "str", "default": "present", "choices": ["present", "absent"]},
    }


def operate(module: Module) -> OperationResult:
    if module.params["state"] == "absent":
        return OperationResult.of_report(remove(module.context(), module.progress.say))
    return as_result(publish(module.context()), module.check_mode)


def main() -> None:
    module = Module(argument_spec())
    module.run(lambda: operate(module))


if __name__ == "__main__":
    main()
