# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
name: variables
short_description: The variables that carry the names of a module's options
version_added: 1.0.0
description:
  - The collection's roles use it to hand the playbook's variables to its modules.
  - It fails on a slip that would silently drop a protection, such as C(retain_id) for C(retain_ids).
author:
  - The clusterops.teardown maintainers (!UNKNOWN)
options:
  _terms:
    description: Names of this collection's modules.
    type: list
    elements: str
    required: true
"""

EXAMPLES = r"""
- name: Tear down the cluster that the variables describe
  clusterops.teardown.cluster_teardown:
  module_defaults:
    clusterops.teardown.cluster_teardown: "{{ lookup('clusterops.teardown.variables', 'cluster_teardown') }}"
"""

RETURN = r"""
_raw:
  description: For each module, the options that have a variable, with its value.
  type: list
  elements: dict
"""

import importlib
from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins.loader import lookup_loader
from ansible.plugins.lookup import LookupBase

_SLIPS = {
    "retain_ids": ("retain_id", "retained_ids", "retain_ips", "keep_ids"),
    "retain_tags": ("retain_tag", "retained_tags", "keep_tags"),
    "approved_plan": ("approve_plan", "approved_plan_path"),
    "require_approved_plan": ("require_approval", "require_plan"),
    "max_clusters": ("max_cluster",),
    "cluster_keys": ("cluster_names",),
}


class LookupModule(LookupBase):
    def run(self, terms: list[str], variables: dict[str, Any] | None = None, **kwargs: Any) -> list[dict[str, Any]]:
        return [self._for_module(term, variables or {}) for term in terms]

    def _for_module(self, module: str, variables: dict[str, Any]) -> dict[str, Any]:
        spec = importlib.import_module(f"..modules.{module}", __package__).argument_spec()
        if "_raw_params" in variables:
            raise AnsibleError(
                "A value given with -e holds a space, and Ansible has cut it there. Nothing was changed. "
                "Write a list as -e retain_ids=a,b or quote it: -e \"retain_ids='a, b'\"."
            )
        for meant in _SLIPS.keys() & spec.keys() - variables.keys():
            for slip in variables.keys() & set(_SLIPS[meant]):
                raise AnsibleError(f"The variable {slip} has no effect. Nothing was changed. Did you mean {meant}?")
        names = [name for name in spec if name in variables]
        reader = lookup_loader.get("ansible.builtin.vars", loader=self._loader, templar=self._templar)
        return dict(zip(names, reader.run(names, variables), strict=True))
