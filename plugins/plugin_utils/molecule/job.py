"""Works out from the environment which job runs the scenario, and from that the cluster's default name."""

from __future__ import annotations

import hashlib
import os
import re
import socket
from collections.abc import Mapping
from pathlib import PurePath
from typing import NamedTuple

from ...module_utils.domain.molecule import LOCAL


class _System(NamedTuple):
    name: str
    # These are names of environment variables. The first of `job` is set in every job of the system.
    job: tuple[str, ...]
    pipeline: str
    repository: str
    checkout: str


_SYSTEMS = (
    _System("gitlab", ("CI_JOB_ID", "CI_SERVER_HOST"), "CI_PIPELINE_ID", "CI_PROJECT_NAME", "CI_PROJECT_DIR"),
    # The jobs of a matrix differ only in their runner, which runs one job at a time.
    _System(
        "github",
        ("GITHUB_RUN_ID", "GITHUB_JOB", "RUNNER_NAME"),
        "GITHUB_RUN_ID",
        "GITHUB_REPOSITORY",
        "GITHUB_WORKSPACE",
    ),
    # The branches of a parallel stage or a matrix differ in their agent or their workspace.
    _System("jenkins", ("BUILD_TAG", "NODE_NAME", "WORKSPACE"), "BUILD_TAG", "JOB_NAME", "WORKSPACE"),
)


class Job(NamedTuple):
    # Such as molecule-nginx-default-3fa85f6457.
    default_name: str
    # Such as gitlab-4711, or LOCAL.
    pipeline: str
    # Tells apart the jobs of a pipeline that give one cluster_name. GitLab's retry of a job keeps it.
    id: str


def current_job(env: Mapping[str, str], parallel_id: str = "") -> Job:
    """`parallel_id` tells apart the runs of `molecule test --parallel` in one checkout."""
    scenario, project = env.get("MOLECULE_SCENARIO_NAME", ""), env.get("MOLECULE_PROJECT_DIRECTORY", "")
    system = next((system for system in _SYSTEMS if env.get(system.job[0])), None)
    if system is None:
        repository, pipeline = PurePath(project).name, LOCAL
        parts = [socket.gethostname(), str(os.getuid()), project]
    else:
        repository, pipeline = env.get(system.repository, "").rpartition("/")[2], _pipeline(system, env)
        # One job may test several roles. Only the path within the checkout is the same on every machine.
        checkout = env.get(system.checkout)
        within = os.path.relpath(project, checkout) if checkout and PurePath(project).is_relative_to(checkout) else "."
        parts = [*(env.get(name, "") for name in (*system.job, system.repository)), within]
    words = ["molecule", _word(repository.removeprefix("ansible-role-")), _word(scenario)]
    name = "-".join([*filter(None, words), _hashed(*parts, scenario, parallel_id)])
    # GitLab gives a retry a new CI_JOB_ID. CI_JOB_NAME stays, and differs among the jobs of a matrix.
    if system and system.name == "gitlab":
        parts[0] = env.get("CI_JOB_NAME") or parts[0]
    return Job(name, pipeline, _hashed(*parts, scenario, parallel_id)[:6])


def _pipeline(system: _System, env: Mapping[str, str]) -> str:
    value = env.get(system.pipeline, "")
    return f"{system.name}-{value if re.fullmatch('[0-9]{1,20}', value) else _hashed(value)}" if value else LOCAL


def _word(text: str) -> str:
    """Short enough that a node's name, which may have 63 characters, keeps the hash."""
    return re.sub(r"[^a-z0-9]+", "-", text.lower())[:12].strip("-")


def _hashed(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="surrogateescape")).hexdigest()[:10]
