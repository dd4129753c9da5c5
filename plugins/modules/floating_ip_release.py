#!/usr/bin/python
# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: floating_ip_release
short_description: Delete floating IPs, or disassociate them where policy forbids that
version_added: 1.0.0
description:
  - Takes the floating IPs of a cluster or of servers, or those that are named, and judges them exactly as
    M(clusterops.teardown.cluster_teardown) would.
  - With O(cluster_name), the other choices narrow that cluster's addresses. An empty choice selects none.
  - A Service's address is only disassociated, unless O(address) or O(id) names it or O(floating_ip_mode=delete).
  - An address that carries no cluster's mark is disassociated but never deleted, unless it is in O(claim_ids).
author:
  - The clusterops.teardown maintainers (!UNKNOWN)
options:
  server:
    description: Servers, by name or id, whose addresses are to be released.
    type: list
    elements: str
  address:
    description: The addresses to release.
    type: list
    elements: str
  id:
    description: The ids of the floating IPs to release.
    type: list
    elements: str
extends_documentation_fragment:
  - clusterops.teardown.common.attributes
  - clusterops.teardown.common.run
  - clusterops.teardown.common.identity
  - clusterops.teardown.common.deleting
  - clusterops.teardown.common.report
  - clusterops.teardown.common.floating_ip
  - clusterops.teardown.openstack
"""

EXAMPLES = r"""
- name: Free a cluster whose delete hangs on an address
  clusterops.teardown.floating_ip_release:
    openstack_cloud: production
    cluster_name: prod

- name: Take the address off a bastion, and keep it allocated
  clusterops.teardown.floating_ip_release:
    openstack_cloud: production
    server: prod-bastion
    floating_ip_mode: disassociate
"""

RETURN = r"""
report:
  description: Each address with its outcome, evidence and reason, as written to O(report_path).
  returned: unless the run was refused
  type: dict
summary:
  description: The report as lines of text.
  returned: unless the run was refused
  type: list
  elements: str
"""

from ..module_utils.frontend import options
from ..module_utils.frontend.module import Module
from ..module_utils.operations.address_release import release_addresses
from ..module_utils.operations.result import OperationResult


def argument_spec() -> options.Options:
    return {
        **options.connection_options("openstack"),
        **options.run_options(),
        **options.identity_options(),
        **options.deleting_options(),
        **options.floating_ip_options(),
        **{name: dict(options.STRINGS) for name in ("server", "address", "id")},
    }


def operate(module: Module) -> OperationResult:
    report = release_addresses(module.context(needs_name=False), module.progress.say)
    return OperationResult.of_report(report)


def main() -> None:
    module = Module(argument_spec())
    module.run(lambda: operate(module))


if __name__ == "__main__":
    main()
