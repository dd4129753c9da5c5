"""The base of every module: it cleans up options, masks secrets, and returns the result or error to Ansible."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from ansible.module_utils.basic import AnsibleModule, missing_required_lib
from ansible.module_utils.common.validation import check_type_dict

from ..core.discovery.provider import Context
from ..core.errors import MissingLibrary, Refusal, TeardownError, describe
from ..core.files import HIDDEN_CONTENT, is_content, paths_in, refuse_content
from ..core.text import clean, printable, url_passwords
from ..domain.magnum.previewed import PREVIEWED
from ..makers.openshift.metadata import request_with_metadata
from ..operations.result import OperationResult
from . import masking
from .option_values import check_scope_and_marks, require_text, without_blanks
from .progress import Progress
from .recorded_options import recorded_options
from .reports.audit import AuditRecord
from .reports.caller import Caller
from .reports.report_file import ReportFile

# Our playbooks set this to the directory where ansible-playbook was started. Relative paths are resolved from it.
DIRECTORY_VARIABLE = "CLUSTEROPS_DIRECTORY"
_SECRET_KEY = re.compile(r"password|passcode|secret$|token$|api.?key|private.key$|key-data", re.IGNORECASE)
_SECRET_SETTING = re.compile(r"(?:password|passcode|secret|token|key|key-data)['\"]?\s*[:=]", re.IGNORECASE)


def secrets_within(value: object, key: str = "") -> Iterator[str]:
    """Finds the secrets in a dictionary option. no_log on all of it would also mask project and cluster names."""
    if isinstance(value, str) and not _SECRET_KEY.search(key) and (not key or value.lstrip().startswith("{")):
        try:
            yield from secrets_within(check_type_dict(value))  # JSON, a Python literal, or `a=b c=d`
        except (TypeError, ValueError, RecursionError):
            if _SECRET_SETTING.search(value):
                yield value
    elif isinstance(value, Mapping):
        for name, inner in value.items():
            yield from secrets_within(inner, str(name))
    elif isinstance(value, list):
        for inner in value:
            yield from secrets_within(inner, key)
    elif _SECRET_KEY.search(key) and isinstance(value, (str, int)) and not isinstance(value, bool) and value != "":
        yield str(value)


class Module(AnsibleModule):
    params: dict[str, Any]

    def __init__(
        self,
        argument_spec: Mapping[str, Any],
        secrets_in: Callable[[Mapping[str, Any]], Iterable[str]] = lambda params: (),
        check_types: Callable[[Mapping[str, Any], Mapping[str, Any]], None] = lambda values, spec: None,
        **constraints: Any,
    ) -> None:
        """`secrets_in` returns further values to mask, such as user data in a template. It runs before Ansible logs.

        `check_types` gets the options as they were given. Its Refusal replaces Ansible's message about a wrong type.
        """
        self._secrets_in, self._check_types = secrets_in, check_types
        self._wrong_type = ""
        self._caller = Caller.of_module()
        self.report_file = ReportFile({}, check_mode=False)
        if directory := os.environ.get(DIRECTORY_VARIABLE):
            os.chdir(directory)
        super().__init__(argument_spec=dict(argument_spec), supports_check_mode=True, **constraints)
        self.report_file = self._report_file(recorded_options(self.params, self.argument_spec))
        if self._wrong_type:
            self.fail_json(msg=self._wrong_type)
        with self.failing_cleanly():
            for name, option in self.argument_spec.items():
                if option.get("type") == "path":
                    refuse_content(self.params.get(name), name)
            require_text(self._as_given, self.argument_spec)
        self.progress = Progress()
        self.progress.secrets = sorted(self.no_log_values, key=len, reverse=True)

    def _load_params(self) -> None:
        """Overrides a private method: Ansible has no public hook before it validates and logs the options."""
        super()._load_params()
        for name, option in self.argument_spec.items():
            if option.get("type") in ("raw", "dict"):
                self.no_log_values.update(secrets_within(self.params.get(name)))
            if option.get("type") == "path" and is_content(self.params.get(name)):
                self.params[name] = HIDDEN_CONTENT
            if option.get("elements") == "path" and name in self.params:
                paths = [HIDDEN_CONTENT if is_content(path) else path for path in paths_in(self.params[name])]
                self.params[name] = paths or None
        self.no_log_values.update(url_passwords(self.params), self._secrets_in(self.params))
        masking.register(self.no_log_values)
        self._as_given = without_blanks(self.params, self.argument_spec)
        try:
            check_scope_and_marks(self._as_given)
            self._check_types(self._as_given, self.argument_spec)
        except Refusal as refusal:
            self._wrong_type = str(refusal)
        self.params = {name: self._tidied(name, value) for name, value in self._as_given.items()}
        self.report_file = self._report_file({})  # needed already if Ansible's validation fails

    def _report_file(self, recorded: Mapping[str, Any]) -> ReportFile:
        state = self.params.get("state", self.argument_spec.get("state", {}).get("default"))
        reports = "report_path" in self.argument_spec and state != "present"
        check_mode = bool(self.check_mode or self.params.get("_ansible_check_mode"))
        audit = AuditRecord(self._caller, self.params.get("change_reference"), recorded)
        return ReportFile(
            self.params if reports else {},
            check_mode,
            "cluster_name" not in self.argument_spec,
            audit,
            "purge" in self.argument_spec,
        )

    def fail_json(self, msg: str, **result: Any) -> Any:
        msg = self._wrong_type or msg
        self.report_file.fail(masking.masked(msg, self.no_log_values))
        super().fail_json(msg=msg, **result)

    def _tidied(self, name: str, value: Any) -> Any:
        option = self.argument_spec.get(name, {})
        if option.get("type") == "json" and isinstance(value, Mapping):
            return json.dumps(value)  # as a dict, no_log would mask every value, even the project id
        if isinstance(value, str) and (option.get("type") in ("bool", "int") or "choices" in option):
            return next((c for c in option.get("choices", ()) if str(c).lower() == clean(value).lower()), clean(value))
        return value

    @property
    def options(self) -> dict[str, Any]:
        """The task's options, with what earlier tasks of this preview would have made."""
        return {**self.params, PREVIEWED: self._caller.previewed_templates}

    def context(self, needs_name: bool = True) -> Context:
        self.report_file.begin()
        request = request_with_metadata(self.options, self.check_mode, needs_name)
        return replace(Context.start(request, self.progress.abandoned), checkpoint=self.report_file.checkpoint)

    def would_mask(self, value: Mapping[str, Any]) -> bool:
        """Whether no_log would replace some text of this return value, because a secret contains the same text."""
        return masking.would_mask(value, self.no_log_values)

    def run(self, operation: Callable[[], OperationResult]) -> None:
        """Runs the operation and ends the module with its result, or with its error."""
        with self.failing_cleanly():
            self._exit_with(operation())

    def _exit_with(self, result: OperationResult) -> None:
        returned = {"changed": result.changed, **result.values}
        if self._diff and result.diff is not None:
            returned["diff"] = result.diff
        if self._verbosity and result.verbose_summary:
            returned["summary"] = result.verbose_summary
        # Such a summary has the warnings and the causes, so they are not said twice when a role prints it.
        shown = self._caller.summary_follows and (result.report is not None or bool(result.failure_after_summary))
        for warning in () if shown else result.warnings:
            self.warn(printable(warning))
        failure = result.failure and ((shown and result.failure_after_summary) or result.failure)
        if result.report is not None:
            returned["report"], unsaved = self.report_file.end(result.report, result.values.get("plan"))
            if unsaved:
                failure = f"The run has ended, but its report was not saved. {unsaved} {failure}".strip()
        if failure:
            self.fail_json(msg=failure, **returned)
        self.exit_json(**returned)

    @contextmanager
    def failing_cleanly(self) -> Iterator[None]:
        try:
            yield
        except MissingLibrary as error:
            cause = missing_required_lib(error.package, reason=f"to {error.purpose}")
            failure = f"{cause}. Nothing was changed. {error.fix}"
        except TeardownError as error:
            failure = printable(str(error))
        except Exception as error:
            failure = f"The module stopped on an {describe(error)}. Run it again; if this repeats, report it as a bug."
        else:
            return
        # Outside the handler, so that Ansible attaches no traceback, whose text could hold a secret.
        self.fail_json(msg=failure)
