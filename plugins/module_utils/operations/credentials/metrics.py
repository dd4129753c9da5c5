"""The check's result in Prometheus's text format, for node_exporter's textfile collector."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from ...core.errors import Fault
from .check import Result
from .condition import Condition

Samples = list[tuple[Mapping[str, str], int]]


def render(results: Sequence[Result], condition: Condition, cluster: str) -> str:
    """Every series is in every file, so that none goes stale when a fault ends."""
    run = {"cluster_name": cluster}
    each = [({**run, "provider": result.provider, **_where(result)}, result) for result in results]
    lines = [
        *_gauge("ok", "1 if the login passed the check.", [(labels, r.fault is None) for labels, r in each]),
        *_gauge(
            "fault",
            "1 for the fault that the check found.",
            [({**labels, "fault": fault.value}, r.fault is fault) for labels, r in each for fault in Fault],
        ),
        *_gauge(
            "warnings",
            "Warnings about the login, such as an expiry that is near.",
            [(labels, len(r.rights.warnings)) for labels, r in each],
        ),
        *_gauge(
            "last_check_timestamp_seconds",
            "When the check ran.",
            [(labels, int(condition.probed.timestamp())) for labels, _ in each],
        ),
    ]
    return "\n".join(lines) + "\n"


def _where(result: Result) -> dict[str, str]:
    """The collector drops a series that two files hold, so checks of two projects must differ in a label."""
    return {key: result.place.get(key, "") for key in ("endpoint", "project")}


def _gauge(name: str, meaning: str, samples: Samples) -> Iterator[str]:
    name = f"clusterops_credentials_{name}"
    yield f"# HELP {name} {meaning}"
    yield f"# TYPE {name} gauge"
    for labels, value in samples:
        pairs = ",".join(f'{key}="{_escaped(text)}"' for key, text in labels.items())
        yield f"{name}{{{pairs}}} {int(value)}"


def _escaped(text: str) -> str:
    return text.replace("\\", r"\\").replace('"', r"\"").replace("\n", r"\n")
