"""What the controller knows about a run and the module does not. The action plugin passes it in the environment."""

from __future__ import annotations

import getpass
import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

CALLER_VARIABLE = "CLUSTEROPS_CALLER"
# A role sets this variable on a task whose summary it prints next.
SUMMARY_FOLLOWS = "clusterops_summary_follows"
# AWX gives each job these variables.
_AWX_VARIABLES = {
    "job_id": "awx_job_id",
    "workflow_job_id": "awx_workflow_job_id",
    "launched_by": "awx_user_name",
    "launch_type": "awx_job_launch_type",
}


class Caller(NamedTuple):
    # The account that runs Ansible, or the one that ran it with sudo.
    local_user: str = ""
    awx: Mapping[str, str] | None = None
    summary_follows: bool = False
    previewed_templates: Sequence[Mapping[str, Any]] = ()

    @classmethod
    def of_task(cls, variables: Mapping[str, Any]) -> Caller:
        awx = None
        if variables.get("awx_job_id"):
            awx = {field: str(variables.get(name) or "") for field, name in _AWX_VARIABLES.items()}
            awx["schedule"] = str(
                variables.get("awx_schedule_name") or variables.get("awx_parent_job_schedule_name", "")
            )
            awx["host"] = os.environ.get("AWX_HOST", "")
        return cls(_local_user(), awx, bool(variables.get(SUMMARY_FOLLOWS)))

    @classmethod
    def of_module(cls) -> Caller:
        given = os.environ.get(CALLER_VARIABLE)
        return cls(*json.loads(unquote(given))) if given else cls(_local_user())

    def encoded(self) -> str:
        """Percent-encoded, because Ansible reads a task's environment as a template."""
        return quote(json.dumps(self), safe="")


def _local_user() -> str:
    with suppress(KeyError, OSError):  # a container's uid may have no name
        return os.environ.get("SUDO_USER") or getpass.getuser()
    return f"uid {os.getuid()}"
