# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
name: play_hosts
short_description: A play's host pattern, or a failure if the play would have no host
version_added: 1.1.0
description:
  - Ansible skips a play that has no host, and exits 0. With this lookup as its C(hosts), the run fails instead.
  - It gives the first of its terms that has a host within C(--limit).
author:
  - The clusterops.teardown maintainers (!UNKNOWN)
options:
  _terms:
    description: Names of groups, or V(localhost).
    type: list
    elements: str
    required: true
  needs_clusters:
    description: Also fail unless P(clusterops.teardown.clusters#inventory) has listed all of its sources.
    type: bool
    default: false
  module:
    description: The module that the play would run. The failure then replaces that module's report at C(report_path).
    type: str
"""

EXAMPLES = r"""
- name: Delete the remnants, and fail if the cloud could not be listed
  hosts: "{{ lookup('clusterops.teardown.play_hosts', 'state_remnant', 'localhost', needs_clusters=true) }}"
  gather_facts: false
  roles:
    - role: clusterops.teardown.teardown
      when: "'state_remnant' in group_names"
"""

RETURN = r"""
_raw:
  description: One of the terms.
  type: list
  elements: str
"""

import os
from typing import Any

from ansible import context
from ansible.errors import AnsibleError
from ansible.inventory.manager import InventoryManager
from ansible.plugins.lookup import LookupBase

from ..module_utils.core.errors import Refusal
from ..plugin_utils.inventory_groups import CLUSTERS, LISTING_FAILED


class LookupModule(LookupBase):
    def run(self, terms: list[str], variables: dict[str, Any] | None = None, **kwargs: Any) -> list[str]:
        self.set_options(direct=kwargs)
        if any(context.CLIARGS.get(flag) for flag in ("syntax", "listtasks", "listtags")):
            return terms[:1]
        variables = variables or {}
        try:
            return [self._first_with_a_host(terms, variables["groups"], variables.get("ansible_limit"))]
        except Refusal as refusal:
            message = str(refusal)
        if module := self.get_option("module"):
            # This import is slow, and only a failing run needs it.
            from ..plugin_utils.module_variables import ModuleVariables

            ModuleVariables(module, variables, self._loader, self._templar).report_refusal(message)
        raise AnsibleError(message)

    def _first_with_a_host(self, terms: list[str], groups: dict[str, list[str]], limit: str | None) -> str:
        if self.get_option("needs_clusters") and (CLUSTERS not in groups or LISTING_FAILED in groups):
            raise Refusal(
                "The inventory of clusters is missing or could not be listed.",
                "Give -i a file such as ci.clusters.yml. If you did, the warning above says why it failed.",
            )
        allowed = self._within(limit, groups) if limit else None
        for term in terms:
            hosts = groups.get(term, ["localhost"] if term == "localhost" else [])
            if any(allowed is None or host in allowed for host in hosts):
                return term
        wanted = " or ".join(terms)
        if not limit and os.environ.get("MOLECULE_SCENARIO_NAME"):
            raise Refusal(
                f"The scenario has no host in {wanted}.", "Run `molecule create` or `molecule converge` first."
            )
        if not limit:
            raise Refusal(f"The inventory has no host in {wanted}.", "Check the inventory that -i names.")
        raise Refusal(
            f"This play runs on {wanted}, which --limit {limit} leaves out.", f"Drop --limit, or add {terms[0]} to it."
        )

    def _within(self, limit: str, groups: dict[str, list[str]]) -> set[str]:
        """A lookup cannot reach the run's inventory, so Ansible applies the limit to a copy."""
        inventory = InventoryManager(self._loader, parse=False)
        for group, hosts in groups.items():
            inventory.add_group(group)
            for host in hosts:
                inventory.add_host(host, group=group)
        inventory.subset(limit)
        return {host.name for host in inventory.get_hosts(["all", "localhost"])}
