#!/usr/bin/python
# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: show_summary
short_description: Print the summary of one of the collection's modules as plain text
version_added: 1.1.0
description:
  - It runs on the controller. The collection's roles use it, and the role C(report) calls it for a registered result.
  - The text goes to standard output under the default callback and in AWX, and to standard error under a JSON callback.
author:
  - The clusterops.teardown maintainers (!UNKNOWN)
options:
  summary:
    description: The lines to print, as a module returned them in C(summary).
    type: list
    elements: str
    default: []
  failure:
    description: If this is not empty, the task fails with it as the message, after printing.
    type: str
    default: ""
  confirm:
    description: A cluster's name. The task fails unless someone types it at the terminal, after reading the summary.
    type: str
    default: ""
attributes:
  check_mode:
    description: Changes nothing.
    support: full
  diff_mode:
    description: Changes nothing.
    support: none
"""

EXAMPLES = r"""
- name: Show what a teardown would do
  clusterops.teardown.show_summary:
    summary: "{{ preview.summary }}"
"""

RETURN = r"""
summary:
  description: The lines that were printed.
  returned: success
  type: list
  elements: str
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule


def argument_spec() -> dict[str, dict[str, Any]]:
    return {
        "summary": {"type": "list", "elements": "str", "default": []},
        "failure": {"type": "str", "default": ""},
        "confirm": {"type": "str", "default": ""},
    }


def main() -> None:
    module = AnsibleModule(argument_spec(), supports_check_mode=True)
    module.fail_json(msg="show_summary needs its action plugin, which runs on the controller. Call it as a task.")


if __name__ == "__main__":
    main()
