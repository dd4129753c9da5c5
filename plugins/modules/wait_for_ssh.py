#!/usr/bin/python
# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: wait_for_ssh
short_description: Wait until a new node accepts an SSH login
version_added: 1.1.0
description:
  - It logs in as Ansible would, so it also waits for a bastion, and for cloud-init to install the key.
  - Unlike M(ansible.builtin.wait_for_connection), it needs no Python on the node, and its failure says what to check.
author:
  - The clusterops.teardown maintainers (!UNKNOWN)
options:
  timeout:
    description: How many seconds to keep trying.
    type: int
    default: 300
attributes:
  check_mode:
    description: Changes nothing.
    support: full
  diff_mode:
    description: Changes nothing.
    support: none
"""

EXAMPLES = r"""
- name: Wait for each node, in a play on k8s_cluster that gathers no facts
  clusterops.teardown.wait_for_ssh:
    timeout: 600
"""

RETURN = r""

from typing import Any

from ansible.module_utils.basic import AnsibleModule


def argument_spec() -> dict[str, dict[str, Any]]:
    return {"timeout": {"type": "int", "default": 300}}


def main() -> None:
    module = AnsibleModule(argument_spec(), supports_check_mode=True)
    module.fail_json(msg="wait_for_ssh needs its action plugin, which runs on the controller. Call it as a task.")


if __name__ == "__main__":
    main()
