#!/usr/bin/python
# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: cluster_infrastructure
short_description: Create or resize the infrastructure of a Kubernetes cluster
version_added: 1.0.0
description:
  - Makes what the cluster lacks of its network, security groups, servers and API endpoint, and marks it so that
    M(clusterops.teardown.cluster_teardown) finds it. Installing Kubernetes is left to Kubespray or to user data.
  - It keeps no state, so a run that was stopped is finished by the next.
  - On a cluster that exists, a count, a group, the bastion, an access rule or a tag that is left out stays as it is.
  - A lowered count removes nodes, under the rules of a teardown. A change that cannot be made in place is refused.
author:
  - The clusterops.teardown maintainers (!UNKNOWN)
options:
  cluster_name:
    description: The cluster's name.
    type: str
  cluster_namespace:
    description: Tells apart two clusters of one name in one project.
    type: str
  cluster_backend:
    description: What builds the cluster. Defaults to the provider in use.
    type: str
    choices: [openstack, vsphere, magnum]
  cluster_template:
    description: Defaults for the options that describe the cluster, as a dict or the path of a YAML or JSON file.
    type: raw
  inventory_path:
    description: Where to write an inventory with Kubespray's groups. In a directory, it is C(<name>-inventory.yml).
    type: str
  status_path:
    description: The record of M(clusterops.teardown.creds_check), in which this notes that provisioning has begun.
    type: path
  before_remove_tasks:
    description:
      - Files of tasks that the role C(create) runs before each node goes, as a list or separated by commas.
      - The module does not run them. It keeps the surplus nodes, and returns them in RV(pending_removals).
    type: raw
    version_added: 1.1.0
  drained_node_id:
    description: With O(before_remove_tasks), the id of the one surplus node to remove. The role C(create) sets it.
    type: str
    version_added: 1.1.0
  retain_tags:
    description: Further marks that keep a node or its disk when scaling down, each C(key) or C(key=value).
    type: list
    elements: str
  retain_ids:
    description: Ids or addresses to keep when scaling down.
    type: list
    elements: str
  skip_kinds:
    description: Kinds not to examine. One that the cluster is built of is refused.
    type: list
    elements: str
  ssh_private_key_path:
    description:
      - The private SSH key that the inventory names. The default is C(<name>-ssh-key) beside the inventory.
      - Unless O(keypair) or O(ssh_public_key) is set, the nodes get its public half, and a missing file is generated.
    type: str
    version_added: 1.1.0
  molecule_run:
    description: Set by C(molecule_create.yml) and C(molecule_destroy.yml), which act only on molecule's own clusters.
    type: dict
    version_added: 1.1.0
extends_documentation_fragment:
  - clusterops.teardown.common.attributes
  - clusterops.teardown.common.providers
  - clusterops.teardown.common.run
  - clusterops.teardown.common.floating_ip
  - clusterops.teardown.cluster
  - clusterops.teardown.openstack
  - clusterops.teardown.vsphere
  - clusterops.teardown.vsphere_cluster
  - clusterops.teardown.magnum_cluster
"""

EXAMPLES = r"""
- name: Build three control-plane servers and five workers, on an address that outlives them
  clusterops.teardown.cluster_infrastructure:
    openstack_cloud: production
    cluster_name: prod
    image: ubuntu-24.04
    flavor: m1.large
    external_network: public
    master_count: 3
    node_count: 5
    allowed_cidrs: [198.51.100.0/24]
    retain: [api_floating_ip]
    inventory_path: prod-inventory.yml
"""

RETURN = r"""
cluster:
  description:
    - Its C(api_address), C(api_internal_address), C(api_port) and C(nodes). What does not exist yet is empty.
    - Each node has C(data_volume_ids), the id of each of its data volumes by name.
    - In check mode, C(pending_addresses) lists which of C(api), C(internal) and C(bastion) the run would allocate.
  returned: unless the run was refused
  type: dict
changes:
  description: What was created or updated, each with C(action), C(kind), C(name) and C(detail).
  returned: unless the run was refused
  type: list
  elements: dict
causes:
  description: What a person must act on, in the form of a teardown's report. Empty when the cluster is complete.
  returned: unless the run was refused, and also when a node cannot be removed
  type: list
  elements: dict
removed:
  description: What scaling down judged, as entries of a teardown's report.
  returned: unless the run was refused
  type: list
  elements: dict
pending_removals:
  description:
    - The surplus nodes that stay until O(before_remove_tasks) have run for them, in order. Empty in check mode.
    - Each has C(name), C(id), C(group), C(address), C(public_address) and C(control_plane).
  returned: unless the run was refused
  type: list
  elements: dict
inventory_hosts:
  description: Each host's C(name), C(groups) and C(vars).
  returned: unless the run was refused
  type: list
  elements: dict
inventory_path:
  description: The inventory's path, or empty when none was written.
  returned: unless the run was refused
  type: str
summary:
  description: The result as lines of text.
  returned: unless the run was refused
  type: list
  elements: str
"""

from ..module_utils.frontend import options
from ..module_utils.frontend.create_options import cluster_options, user_data_in
from ..module_utils.frontend.create_spec import read_spec
from ..module_utils.frontend.module import Module
from ..module_utils.frontend.wrong_values import refuse_wrong_types
from ..module_utils.operations.create.result import as_result, refused_result
from ..module_utils.operations.create.run import create_cluster
from ..module_utils.operations.create.scale_down import CannotShrink
from ..module_utils.operations.result import OperationResult


def argument_spec() -> options.Options:
    return {
        **options.connection_options("openstack", "vsphere"),
        **options.run_options(),
        **options.floating_ip_options(),
        **cluster_options(),
        **{name: {"type": "str"} for name in ("cluster_name", "cluster_namespace", "inventory_path")},
        **{name: dict(options.STRINGS) for name in ("retain_tags", "retain_ids", "skip_kinds")},
        "cluster_template": {"type": "raw"},
        "before_remove_tasks": {"type": "raw"},
        "drained_node_id": {"type": "str"},
        "status_path": {"type": "path"},
        "ssh_private_key_path": {"type": "str", "no_log": False},
        "molecule_run": {"type": "dict"},
    }


def operate(module: Module) -> OperationResult:
    context = module.context()
    spec, backend = read_spec(context.request, module.params)
    try:
        return as_result(create_cluster(context, spec, backend, module.progress.say))
    except CannotShrink as refusal:
        return refused_result(refusal)


def main() -> None:
    module = Module(
        argument_spec(),
        lambda given: user_data_in([given.get("cluster_template"), given.get("node_groups")]),
        refuse_wrong_types,
    )
    module.run(lambda: operate(module))


if __name__ == "__main__":
    main()
