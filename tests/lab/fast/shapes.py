"""Compares what two builds of one state hold, apart from the values that no two builds share."""

from __future__ import annotations

import json
import re
from collections import Counter
from typing import Any

from tests.lab.fast import recordings

_VARYING_TEXT = re.compile(
    r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{32,}"  # ids
    r"|\d+\.\d+\.\d+\.\d+(?![\d/])|fa:16:3e(:\w\w){3}"  # addresses
    r"|\bkube-[0-9a-f]{5}|\b(helm|heat)-[a-z2-7]{12}|\blab-[0-9a-f]{8}"  # the names that Magnum's drivers draw
    r"|(?<=[a-z0-9]-)[a-z2-7]{12}$"  # the end of the name that Heat gives a stack's resource
    r"| \d+ \d+ 600 86400 3600"  # an SOA record's serial and refresh time
    rf"|{recordings.TIME.pattern}(\.\d+)?"
)
# Counters, and what depends on how far a service's background work has come.
_VARYING_FIELDS = frozenset(
    {
        "id",
        "audit_ids",
        "revision_number",
        "standard_attr_id",
        "serial",
        "version",
        "updated_at",
        "last_modified",
        "required_by",
    }
)


def shape(value: Any) -> Any:
    if isinstance(value, dict):
        return {shape(name): "*" if name in _VARYING_FIELDS else shape(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return sorted(map(shape, value), key=lambda item: json.dumps(item, sort_keys=True))
    if isinstance(value, str):
        return _VARYING_TEXT.sub("*", value)
    return value


def differences(ours: recordings.Records, theirs: recordings.Records) -> list[str]:
    """Each "kind.field = value" that one side has more often than the other."""

    def facts(records: recordings.Records) -> Counter:
        return Counter(
            f"{kind} {shape(record.get('name'))}: {name} = {json.dumps(value, sort_keys=True)}"
            for kind, record in records
            for name, value in shape(record).items()
        )

    first, second = facts(ours), facts(theirs)
    return sorted(
        [*(f"{fact} (first only)" for fact in first - second), *(f"{f} (second only)" for f in second - first)]
    )
