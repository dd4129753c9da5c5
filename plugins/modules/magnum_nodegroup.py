#!/usr/bin/python
# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: magnum_nodegroup
short_description: Create, resize or delete a node group of a Magnum cluster
version_added: 1.0.0
description:
  - An option that is left out keeps its present value. Leave out O(node_count) where an autoscaler sets it.
  - Magnum cannot change a group's flavor, image, role, volume size or O(labels), so a difference is refused.
  - Nodes are not removed when that could take a server that is marked to stay.
author:
  - The clusterops.teardown maintainers (!UNKNOWN)
options:
  cluster_name:
    description: The cluster's name or uuid.
    type: str
    required: true
    aliases: [cluster]
  cluster_id:
    description: The uuid that picks one of several clusters of that name.
    type: str
  name:
    description: The group's name or uuid. The default groups are V(default-worker) and V(default-master).
    type: str
    required: true
  state:
    description: Whether it should exist.
    type: str
    default: present
    choices: [present, absent]
  node_count:
    description: Its size, which may be zero. A new group gets one node, or O(min_node_count).
    type: int
  min_node_count:
    description: The least size that a resize may give it.
    type: int
  max_node_count:
    description: The greatest size that a resize may give it. V(0) removes the limit.
    type: int
  nodes_to_remove:
    description:
      - The servers, by name or id, that a resize is to remove. One that is gone already is no change.
      - The Helm driver ignores this, so it is refused there.
    type: list
    elements: str
  role:
    description: The nodes' role. A new group gets V(worker).
    type: str
  flavor:
    description: The nodes' flavor, by name or id. The cluster's if left out.
    type: str
    aliases: [flavor_id]
  image:
    description: The nodes' image, by name or id. The template's if left out.
    type: str
    aliases: [image_id]
  docker_volume_size:
    description: The size of each node's container volume, in GiB.
    type: int
  labels:
    description: The driver's settings. They replace the cluster's, unless O(merge_labels) is true.
    type: dict
  merge_labels:
    description: Lay O(labels) over the cluster's.
    type: bool
  node_labels:
    description: The nodes' Kubernetes labels. Needs microversion 1.14.
    type: dict
  node_taints:
    description: The nodes' Kubernetes taints. Needs microversion 1.14.
    type: list
    elements: dict
    suboptions:
      key:
        description: The taint's key.
        type: str
        required: true
      value:
        description: The taint's value.
        type: str
      effect:
        description: What it does to pods that do not tolerate it.
        type: str
        required: true
        choices: [NoSchedule, PreferNoSchedule, NoExecute]
  retain_tags:
    description: Further marks that keep a server, each C(key) or C(key=value), in any letter case.
    type: list
    elements: str
  skip_kinds:
    description: Kinds not to examine for marks before nodes are removed. V(server), V(volume) and V(port) are refused.
    type: list
    elements: str
  wait:
    description: Wait for the wanted values and a settled status. If false, only the last change is not waited for.
    type: bool
    default: true
  wait_timeout:
    description: Seconds for the whole task.
    type: int
    default: 3600
extends_documentation_fragment:
  - clusterops.teardown.common.attributes
  - clusterops.teardown.openstack
"""

EXAMPLES = r"""
- name: A group that the autoscaler may size from zero to ten
  clusterops.teardown.magnum_nodegroup:
    openstack_cloud: production
    cluster_name: prod
    name: gpu
    flavor: g1.large
    min_node_count: 0
    max_node_count: 10

- name: Delete it
  clusterops.teardown.magnum_nodegroup:
    openstack_cloud: production
    cluster_name: prod
    name: gpu
    state: absent
"""

RETURN = r"""
nodegroup:
  description: Magnum's record, with passwords masked. Empty when the group is absent.
  returned: success
  type: dict
actions:
  description: What was done or, in check mode, would be.
  returned: unless the task was refused
  type: list
  elements: str
"""

from ..module_utils.frontend.magnum import connect_module
from ..module_utils.frontend.module import Module
from ..module_utils.frontend.options import STRINGS, Options, connection_options
from ..module_utils.operations.magnum.run import ensure_node_group, waiting_options


def argument_spec() -> Options:
    taint = {
        "key": {"type": "str", "required": True, "no_log": False},
        "value": {"type": "str"},
        "effect": {"type": "str", "required": True, "choices": ["NoSchedule", "PreferNoSchedule", "NoExecute"]},
    }
    return {
        **connection_options("openstack"),
        **waiting_options(),
        "cluster_name": {"type": "str", "required": True, "aliases": ["cluster"]},
        "name": {"type": "str", "required": True},
        "state": {"type": "str", "default": "present", "choices": ["present", "absent"]},
        **{name: {"type": "int"} for name in ("node_count", "min_node_count", "max_node_count", "docker_volume_size")},
        **{name: {"type": "str"} for name in ("cluster_id", "role")},
        **{name: {"type": "str", "aliases": [f"{name}_id"]} for name in ("flavor", "image")},
        **{name: {"type": "dict"} for name in ("labels", "node_labels")},
        **{name: dict(STRINGS) for name in ("nodes_to_remove", "retain_tags", "skip_kinds")},
        "merge_labels": {"type": "bool"},
        "node_taints": {"type": "list", "elements": "dict", "options": taint},
    }


def main() -> None:
    module = Module(argument_spec())
    module.run(lambda: ensure_node_group(connect_module(module)))


if __name__ == "__main__":
    main()
