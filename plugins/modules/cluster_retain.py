#!/usr/bin/python
# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: cluster_retain
short_description: Set or clear the marks that keep resources from a teardown
version_added: 1.0.0
description:
  - Sets or clears C(retain), C(retain-until) or C(cluster-protected), and leaves every other tag alone.
  - O(id), O(address) and O(name) each choose one resource for each entry. O(kind) and O(cluster_name) narrow those,
    or together choose all of a cluster's resources of those kinds.
  - Setting a mark is refused, before any change, if a choice matches nothing or a resource cannot hold one.
author:
  - The clusterops.teardown maintainers (!UNKNOWN)
options:
  state:
    description: Whether to set the mark or to clear it.
    type: str
    choices: [present, absent]
    default: present
  mark:
    description:
      - V(retain), V(retain-until) or V(cluster-protected).
      - By default V(retain) is set, or V(retain-until) with O(retain_until), and both of them are cleared.
      - V(cluster-protected) needs no more than O(cluster_name), and then concerns all that the cluster owns.
      - With O(state=absent), it can also be another mark that keeps a resource, such as V(keep) or V(do-not-delete).
    type: str
  retain_until:
    description: The last day to stay, as C(YYYY-MM-DD) in UTC. It replaces an earlier date.
    type: str
  id:
    description: Ids of resources.
    type: list
    elements: str
  address:
    description: Floating IPs. A fixed address fits a server and its port, so it needs O(kind).
    type: list
    elements: str
  name:
    description: Whole names of resources. One that fits several is refused.
    type: list
    elements: str
  kind:
    description: Kinds as the report spells them, such as V(floating_ip) or V(volume).
    type: list
    elements: str
  skip_kinds:
    description: Kinds not to examine.
    type: list
    elements: str
extends_documentation_fragment:
  - clusterops.teardown.common.attributes
  - clusterops.teardown.common.providers
  - clusterops.teardown.common.run
  - clusterops.teardown.common.identity
  - clusterops.teardown.openstack
  - clusterops.teardown.clouddns
  - clusterops.teardown.vsphere
  - clusterops.teardown.kubernetes
"""

EXAMPLES = r"""
- name: Keep an address for the next cluster
  clusterops.teardown.cluster_retain:
    openstack_cloud: production
    address: 203.0.113.70

- name: Keep a cluster's volumes to the end of the quarter
  clusterops.teardown.cluster_retain:
    openstack_cloud: production
    cluster_name: prod
    kind: volume
    retain_until: "2031-03-31"

- name: Lift a cluster's protection
  clusterops.teardown.cluster_retain:
    openstack_cloud: production
    cluster_name: prod
    mark: cluster-protected
    state: absent
"""

RETURN = r"""
resources:
  description: Each chosen resource, with the keep marks that it has now.
  returned: unless the run was refused
  type: list
  elements: dict
  sample:
    - provider: openstack
      kind: floating_ip
      id: 0d5c2f0e-6f0b-4f6e-9d53-2b1f6c1f7a10
      name: 203.0.113.70
      marks: [retain]
      changed: true
      failure: ""
"""

from ..module_utils.frontend import options
from ..module_utils.frontend.module import Module
from ..module_utils.operations.retain.run import set_marks


def argument_spec() -> options.Options:
    return {
        **options.connection_options(),
        **options.run_options(),
        **options.identity_options(),
        **{name: dict(options.STRINGS) for name in ("id", "address", "name", "kind", "skip_kinds")},
        "state": {"type": "str", "default": "present", "choices": ["present", "absent"]},
        "mark": {"type": "str"},
        "retain_until": {"type": "str"},
    }


def main() -> None:
    module = Module(argument_spec())
    module.run(lambda: set_marks(module.context(needs_name=False)).as_result())


if __name__ == "__main__":
    main()
