"""Decides whether a new run of create rewrites the cluster's expiry mark."""

from __future__ import annotations

from collections.abc import Collection
from datetime import timedelta

from ...core.errors import Refusal
from ...core.text import moment, printable
from .spec import ClusterSpec

LEAST_SLACK = timedelta(minutes=10)


def needs_renewal(old_values: Collection[str], spec: ClusterSpec) -> bool:
    """False if the existing expiry is close to the wanted one, so that a repeated run reports no change."""
    if spec.expires_at is None or len(old_values) != 1:
        return bool(old_values or spec.expires_at)
    old, now = moment(next(iter(old_values))), spec.now
    slack = max(LEAST_SLACK, (spec.expires_at - now) / 10)
    return old is None or not max(now, spec.expires_at - slack) < old <= spec.expires_at + timedelta(seconds=1)


def check_new_expiry(old_values: Collection[str], spec: ClusterSpec) -> None:
    """For a cluster that exists. An earlier expiry lets the reaper delete it, so that counts as a removal."""
    if spec.allow_removal or spec.expires_at is None:
        return
    latest = spec.expires_at + timedelta(seconds=1)
    if not old_values or any(old is None or old > latest for old in map(moment, old_values)):
        has = f"expires at {max(old_values)}" if old_values else "has no expiry"
        raise Refusal(
            printable(f"Cluster {spec.key} exists and {has}. expires_in would let the reaper delete it sooner.")
            + " That is refused because allow_removal is false.",
            "Choose another cluster_name for a new cluster. For this one, give a later expiry or none.",
        )
