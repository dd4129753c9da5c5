"""Decides whether a new run of create rewrites the cluster's expiry mark."""

from __future__ import annotations

from collections.abc import Collection
from datetime import timedelta

from ...core.text import moment
from .spec import ClusterSpec

LEAST_SLACK = timedelta(minutes=10)


def needs_renewal(old_values: Collection[str], spec: ClusterSpec) -> bool:
    """False if the existing expiry is close to the wanted one, so that a repeated run reports no change."""
    if spec.expires_at is None or len(old_values) != 1:
        return bool(old_values or spec.expires_at)
    old, now = moment(next(iter(old_values))), spec.now
    slack = max(LEAST_SLACK, (spec.expires_at - now) / 10)
    return old is None or not max(now, spec.expires_at - slack) < old <= spec.expires_at + timedelta(seconds=1)
