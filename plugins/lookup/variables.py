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
  - It adds the variables C(site_retain_tags) and C(site_retain_ids) to C(retain_tags) and C(retain_ids).
  - In an AWX job it gives each answer as it was typed. ansible-core 2.19 and later read C(007) there as the number 7.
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
  not_started:
    description:
      - Why the module has not run yet. The report at C(report_path) says so until the module replaces it.
      - A refused variable is written there too.
    type: str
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

from typing import Any

from ansible.errors import AnsibleError
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.lookup import LookupBase
from ansible.utils.vars import load_extra_vars

from ..module_utils.core.errors import Refusal
from ..plugin_utils.module_variables import ModuleVariables
from ..plugin_utils.variable_guard import VariableGuard


class LookupModule(LookupBase):
    def run(self, terms: list[str], variables: dict[str, Any] | None = None, **kwargs: Any) -> list[dict[str, Any]]:
        self.set_options(direct=kwargs)
        return [self._checked(ModuleVariables(term, variables or {}, self._loader, self._templar)) for term in terms]

    def _checked(self, given: ModuleVariables) -> dict[str, Any]:
        refusal = self._refusal(given)
        if message := refusal or self.get_option("not_started"):
            objection = given.report_refusal(message)
            refusal = refusal or objection
        if refusal:
            raise AnsibleError(refusal)
        return given.options()

    def _refusal(self, given: ModuleVariables) -> str:
        # Ansible overwrites this variable, so only the command line shows that it was set.
        extra_vars = load_extra_vars(self._loader or DataLoader())
        if "ansible_check_mode" in extra_vars and not given.variables["ansible_check_mode"]:
            return "The variable ansible_check_mode cannot be set. Nothing was changed. Did you mean --check?"
        names = given.variables.keys() - set(self.get_option("ignore"))
        try:
            VariableGuard(given.module, given.spec, names, given.value_of).check()
        except Refusal as refusal:
            return str(refusal)
        return ""
