"""The check's result in Prometheus's text format, for node_exporter's textfile collector."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from ...core.errors import Fault
from .check import ProviderCheck
from .condition import Condition

Samples = list[tuple[Mapping[str, str], int]]


def render(results: Sequence[ProviderCheck], condition: Condition, cluster: str) -> str:
    """Writes every series, with 0 where there is no fault, so that an alert clears when its fault ends."""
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


def _where(result: ProviderCheck) -> dict[str, str]:
    """Labels that tell projects apart. node_exporter drops a series that is in two files with the same labels."""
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
