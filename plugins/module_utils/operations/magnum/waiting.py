"""Decides when Magnum has finished a change. Its 202 reply only means that the request was queued."""

from __future__ import annotations

from collections.abc import Callable

from ...core.errors import CloudError, Refusal
from ...core.text import printable
from ...providers.openstack.client.magnum import Magnum, Record, cluster_path

# Magnum's conductor drops a request that it rejects. If nothing changes for this long, we assume that it did.
PICKUP_SECONDS = 120.0


def is_busy(record: Record) -> bool:
    return str(record.get("status", "")).endswith("_IN_PROGRESS")


def has_failed(record: Record) -> bool:
    return str(record.get("status", "")).endswith("_FAILED")


def status_text(record: Record) -> str:
    faults = (f"{group}: {reason}" for group, reason in (record.get("faults") or {}).items())
    reasons = "; ".join(filter(None, [record.get("status_reason"), *faults]))
    return printable(f"{record['name']} is {record['status']}" + (f" ({reasons})" if reasons else ""))


def _timed_out(magnum: Magnum, record: Record) -> CloudError:
    where = status_text(record) if record else "Magnum shows no record yet"
    seconds = magnum.context.deadline.seconds
    fix = "Magnum is still working on it. Run again to keep waiting, or raise wait_timeout."
    return CloudError(f"After {seconds:g} seconds, {where}. {fix}")


def idle(magnum: Magnum, cluster: Record) -> Record:
    """Waits for an operation that is already in progress to end, and returns the cluster's record."""

    def is_idle(_waited: float) -> bool:
        nonlocal cluster
        fresh = magnum.get(cluster_path(cluster))
        if not fresh:
            raise Refusal(f"Cluster {printable(cluster['name'])} was deleted meanwhile.", "Run again.")
        cluster = fresh
        return not is_busy(cluster)

    if is_busy(cluster) and not magnum.wait_until(is_idle):
        raise _timed_out(magnum, cluster)
    return cluster


def finish(
    magnum: Magnum,
    before: Record,
    what: str,
    reached: Callable[[Record], bool] = lambda cluster: True,
    group: str = "",
    moves: bool = True,
) -> None:
    """Waits until Magnum has applied a write, and raises CloudError if it fails or times out.

    `before` is the cluster as read before the write. `reached` tests for the wanted values, on the node group if
    `group` is set and otherwise on the cluster. `moves` means that the write changes the cluster's status or
    updated_at. The wait then requires that change, because the old status stays visible for a while.
    """
    cluster: Record = {}
    moved, last_status = False, before.get("status")

    def is_done(waited: float) -> bool:
        nonlocal cluster, moved, last_status
        subject = magnum.group(before, group) if group else {}
        cluster = magnum.get(cluster_path(before))
        if cluster:
            if cluster["status"] != last_status:
                magnum.say(status_text(cluster))
            last_status = cluster["status"]
            moved = moved or is_busy(cluster) or any(cluster[k] != before.get(k) for k in ("status", "updated_at"))
            if is_busy(cluster):
                return False
            if moves and moved and (has_failed(cluster) or cluster["status"] == "ROLLBACK_COMPLETE"):
                raise CloudError(f"Magnum could not {what}: {status_text(cluster)}.")
            if reached(subject if group else cluster) and not is_busy(subject):
                if moved and has_failed(subject):
                    raise CloudError(f"Magnum could not {what}: {status_text(subject)}.")
                if moved or not moves or (waited > PICKUP_SECONDS and not has_failed(cluster)):
                    return True
        elif moved or "status" in before:
            raise CloudError(f"Magnum could not {what}: the cluster was deleted meanwhile.")
        if waited > PICKUP_SECONDS and not moved:
            where = status_text(cluster) if cluster else "it shows no such cluster"
            raise CloudError(f"Magnum accepted the request to {what}, but has not acted on it: {where}.")
        if moved and waited > PICKUP_SECONDS and not is_busy(subject) and not _recheck(magnum, before, group, reached):
            raise CloudError(f"Magnum finished, but did not {what}: {status_text(cluster)}.")
        return False

    if not magnum.wait_until(is_done):
        raise _timed_out(magnum, cluster)


def _recheck(magnum: Magnum, cluster: Record, group: str, reached: Callable[[Record], bool]) -> bool:
    """Reads again before failing, because Magnum may have finished between our reads of the group and the cluster."""
    return reached(magnum.group(cluster, group) if group else magnum.get(cluster_path(cluster)))
