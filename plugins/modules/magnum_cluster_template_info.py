#!/usr/bin/python
# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: magnum_cluster_template_info
short_description: Describe Magnum's cluster templates, and the clusters that use them
version_added: 1.1.0
description:
  - Changes nothing. It lists the project's own templates and the public ones.
  - Magnum shows a hidden template only to its own project and to an admin.
author:
  - The clusterops.teardown maintainers (!UNKNOWN)
options:
  name:
    description: Only the templates of this name, or the one of this uuid.
    type: str
  all_projects:
    description: List the templates of every project, and their clusters in every project. It needs the admin role.
    type: bool
    default: false
attributes:
  check_mode:
    description: It only reads.
    support: full
  diff_mode:
    description: Nothing changes.
    support: N/A
extends_documentation_fragment:
  - clusterops.teardown.openstack
"""

EXAMPLES = r"""
- name: Read every project's templates, as an admin
  clusterops.teardown.magnum_cluster_template_info:
    openstack_cloud: production
    all_projects: true
  register: magnum

- name: Show the templates that no cluster uses
  ansible.builtin.debug:
    msg: "{{ magnum.templates | rejectattr('used_by') | map(attribute='name') | list }}"
"""

RETURN = r"""
templates:
  description: Magnum's records, with passwords masked. These are some of their fields.
  returned: success
  type: list
  elements: dict
  contains:
    uuid:
      description: The template's id. Names are not unique.
      type: str
    project_id:
      description: The project that owns it.
      type: str
    project_name:
      description: With O(all_projects), the name of that project. It is null for a project that was deleted.
      type: str
    public:
      description: Whether every project may use it.
      type: bool
    hidden:
      description: Whether it is withdrawn from other projects.
      type: bool
    used_by:
      description:
        - The C(name), C(uuid) and C(project_id) of each cluster that uses it.
        - Without O(all_projects), only this project's clusters count. It is null if Magnum cannot list those.
      type: list
      elements: dict
"""

from ..module_utils.frontend.magnum import connect_module
from ..module_utils.frontend.module import Module
from ..module_utils.frontend.options import Options, connection_options
from ..module_utils.operations.magnum.info import describe_templates


def argument_spec() -> Options:
    return {
        **connection_options("openstack"),
        "name": {"type": "str"},
        "all_projects": {"type": "bool", "default": False},
    }


def main() -> None:
    module = Module(argument_spec())
    module.run(lambda: describe_templates(connect_module(module)))


if __name__ == "__main__":
    main()
