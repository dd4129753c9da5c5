#!/usr/bin/python
# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: molecule_scenario
short_description: Keep a molecule scenario's cluster name, inventory and key in its ephemeral folder
version_added: 1.1.0
description:
  - It runs on the controller, for the playbooks C(molecule_create.yml) and C(molecule_destroy.yml). Import those.
  - It reads the variables C(cluster_name), C(cluster_namespace), C(inventory_path), C(wait_for_ssh),
    C(wait_for_ssh_timeout) and C(converge_bastion).
author:
  - The clusterops.teardown maintainers (!UNKNOWN)
options:
  step:
    description:
      - V(before_create) and V(before_destroy) choose the cluster's name. V(after_create) writes the inventory, and
        V(login) the file that C(molecule login) reads. V(after_destroy) removes these files and the key.
    type: str
    required: true
    choices: [before_create, after_create, login, before_destroy, after_destroy]
  result:
    description: What the create or the teardown returned, for the step after it.
    type: dict
attributes:
  check_mode:
    description: Writes and removes no file.
    support: full
  diff_mode:
    description: Shows no diff.
    support: none
"""

EXAMPLES = r"""
- name: Find the name of this scenario's cluster
  clusterops.teardown.molecule_scenario:
    step: before_destroy
  register: scenario
"""

RETURN = r"""
cluster_name:
  description: The name that was given, else the one that create used, else this job's default name.
  returned: before create and before destroy
  type: str
cluster_namespace:
  description: The cluster's namespace, or empty.
  returned: before create and before destroy
  type: str
molecule_run:
  description: The value for the modules' option of this name.
  returned: before create and before destroy
  type: dict
inventory_path:
  description: Where create writes the inventory that has every host.
  returned: before create
  type: str
waits_for_ssh:
  description: Whether to wait for the nodes.
  returned: before create
  type: bool
ssh_timeout:
  description: How many seconds to wait for each node.
  returned: before create
  type: int
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule


def argument_spec() -> dict[str, dict[str, Any]]:
    steps = ["before_create", "after_create", "login", "before_destroy", "after_destroy"]
    return {"step": {"type": "str", "required": True, "choices": steps}, "result": {"type": "dict"}}


def main() -> None:
    module = AnsibleModule(argument_spec(), supports_check_mode=True)
    module.fail_json(msg="molecule_scenario needs its action plugin, which runs on the controller. Call it as a task.")


if __name__ == "__main__":
    main()
