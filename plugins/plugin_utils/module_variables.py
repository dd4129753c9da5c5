"""A play's variables, as the options of one of the collection's modules."""

from __future__ import annotations

import importlib
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import Any

from ansible.errors import AnsibleError
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.loader import lookup_loader

from ..module_utils.core.errors import Refusal
from ..module_utils.frontend.reports.audit import AuditRecord
from ..module_utils.frontend.reports.caller import Caller
from ..module_utils.frontend.reports.report_file import ReportFile
from . import typed_tags
from .awx_variables import retyped_variables
from .output_owners import claim_outputs, report_key

# The other modules write a report only in some states.
_ALWAYS_REPORTING = ("cluster_teardown", "cluster_purge", "cluster_reap", "cluster_info")
# A survey's answer replaces a job template's variable. site_retain_tags, for example, is added to retain_tags instead.
_ADDED_TO = {"retain_tags": "site_retain_tags", "retain_ids": "site_retain_ids"}
_PUBLISHED_PLANS = "approved_plan_by_cluster"


class ModuleVariables:
    def __init__(self, module: str, variables: Mapping[str, Any], loader: Any, templar: Any) -> None:
        self.retyped = retyped_variables(loader or DataLoader())
        if self.retyped:
            variables = {**variables, **self.retyped}
            # Other variables may refer to these, as in cluster_domain: "{{ cluster_name }}.example.org".
            templar = templar.copy_with_new_env(available_variables=variables)
        self.module, self.variables = module, variables
        self.spec = importlib.import_module(f"..modules.{module}", __package__).argument_spec()
        reader = lookup_loader.get("ansible.builtin.vars", loader=loader, templar=templar)
        self.value_of = cache(lambda name: reader.run([name], variables)[0])

    def options(self) -> dict[str, Any]:
        options = {name: self.value_of(name) for name in self.spec if name in self.variables}
        if self.module == "cluster_infrastructure":
            for name in options.keys() & typed_tags.OPTIONS:
                options[name] = typed_tags.as_typed(options[name], name, self.variables)
        # A blank owner_tags is refused, but in a survey it is only a question that was not answered.
        if options.get("owner_tags") == "" and "awx_job_id" in self.variables:
            del options["owner_tags"]
        for name, more in _ADDED_TO.items():
            if name in self.spec and more in self.variables:
                options[name] = [*_as_list(self.value_of(more)), *_as_list(options.get(name))]
        if "approved_plan" in self.spec and _PUBLISHED_PLANS in self.variables:
            options["approved_plan"] = self._own_plan(options)
        return options

    def _own_plan(self, options: Mapping[str, Any]) -> Any:
        """After a preview of several clusters, the published approved_plan is only the last one's."""
        plans, given = self.value_of(_PUBLISHED_PLANS), options.get("approved_plan", "")
        if not isinstance(plans, Mapping) or ("approved_plan" in options and given not in plans.values()):
            return given
        return plans.get(report_key(options, self.variables.get("inventory_hostname", "")), given)

    def report_refusal(self, message: str) -> str:
        """Writes why the module did not run to report_path, so that nobody reads an earlier run's report as current.

        If the file is another cluster's, it writes nothing and returns that objection.
        """
        if self.module in _ALWAYS_REPORTING and "report_path" in self.variables:
            with suppress(AnsibleError):  # an undefined variable must not hide the refusal
                options, check_mode = self.options(), bool(self.variables.get("ansible_check_mode"))
                try:
                    claim_outputs(options, self.variables.get("inventory_hostname", ""), check_mode)
                except Refusal as objection:
                    return str(objection)
                audit = AuditRecord(Caller.of_task(self.variables), options.get("change_reference"))
                of_fleet, of_purge = "cluster_name" not in self.spec, "purge" in self.spec
                ReportFile(options, check_mode, of_fleet, audit, of_purge).fail(message)
        return ""


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list) else [] if value in (None, "") else [value]
