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
  - It fails on a variable that was meant to narrow or protect the run and would have no effect. Examples are
    a misspelling such as C(retian_ids), C(dry_run=true), and C(name_pattern) in a teardown.
  - The variable C(ignore_variables) lists the names that it should let pass.
author:
  - The clusterops.teardown maintainers (!UNKNOWN)
options:
  _terms:
    description: Names of this collection's modules.
    type: list
    elements: str
    required: true
  ignore:
    description: Further variables to let pass, besides those in C(ignore_variables).
    type: list
    elements: str
    default: []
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
from functools import cache
from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins.loader import lookup_loader
from ansible.plugins.lookup import LookupBase
from ansible.utils.vars import load_extra_vars

from ..module_utils.core.errors import Refusal
from ..plugin_utils.variable_guard import VariableGuard


class LookupModule(LookupBase):
    def run(self, terms: list[str], variables: dict[str, Any] | None = None, **kwargs: Any) -> list[dict[str, Any]]:
        self.set_options(direct=kwargs)
        try:
            return [self._for_module(term, variables or {}) for term in terms]
        except Refusal as refusal:
            failure = str(refusal)
        raise AnsibleError(failure)

    def _for_module(self, module: str, variables: dict[str, Any]) -> dict[str, Any]:
        spec = importlib.import_module(f"..modules.{module}", __package__).argument_spec()
        reader = lookup_loader.get("ansible.builtin.vars", loader=self._loader, templar=self._templar)

        @cache
        def value_of(name: str) -> Any:
            return reader.run([name], variables)[0]

        # Ansible overwrites this variable, so only the command line shows that it was set.
        if "ansible_check_mode" in load_extra_vars(self._loader) and not variables["ansible_check_mode"]:
            raise Refusal("The variable ansible_check_mode cannot be set.", "Did you mean --check, which previews?")
        VariableGuard(module, spec, variables.keys() - set(self.get_option("ignore")), value_of).check()
        return {name: value_of(name) for name in spec if name in variables}
