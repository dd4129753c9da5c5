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

from ..module_utils.frontend.reports.report_file import ReportFile
from .awx_variables import retyped_variables

# The other modules write a report only in some states.
_ALWAYS_REPORTING = ("cluster_teardown", "cluster_reap", "cluster_info")
# A survey's answer replaces a job template's variable. site_retain_tags, for example, is added to retain_tags instead.
_ADDED_TO = {"retain_tags": "site_retain_tags", "retain_ids": "site_retain_ids"}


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
        for name, more in _ADDED_TO.items():
            if name in self.spec and more in self.variables:
                options[name] = [*_as_list(self.value_of(more)), *_as_list(options.get(name))]
        return options

    def report_refusal(self, message: str) -> None:
        """Writes why the module did not run to report_path, so that nobody reads an earlier run's report as current."""
        if self.module in _ALWAYS_REPORTING and "report_path" in self.variables:
            with suppress(AnsibleError):  # an undefined variable must not hide the refusal
                check_mode = bool(self.variables.get("ansible_check_mode"))
                ReportFile(self.options(), check_mode, "cluster_name" not in self.spec).fail(message)


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list) else [] if value in (None, "") else [value]
