"""A 202 only means that a message was queued: these wait for the wanted values and a settled status."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator

from ...core.errors import CloudError, Refusal
from ...core.text import printable
from ...providers.openstack.client.magnum import Magnum, Record, cluster_path

# The conductor drops a message that it refuses. After this long with no sign of work, that is what happened.
PICKUP_SECONDS = 120.0


def is_busy(record: Record) -> bool:
    return record.get("status", "").endswith("_IN_PROGRESS")


def has_failed(record: Record) -> bool:
    return record.get("status", "").endswith("_FAILED")


def standing(record: Record) -> str:
    faults = (f"{group}: {reason}" for group, reason in (record.get("faults") or {}).items())
    reasons = "; ".join(filter(None, [record.get("status_reason"), *faults]))
    return printable(f"{record['name']} is {record['status']}" + (f" ({reasons})" if reasons else ""))


def polls(magnum: Magnum) -> Iterator[float]:
    """The seconds waited so far, until the deadline."""
    deadline, began = magnum.context.deadline, time.monotonic()
    yield 0.0
    while not deadline.passed and not magnum.context.guard.abandoned():
        time.sleep(min(10.0, 0.4 + (time.monotonic() - began) / 20, max(0.0, deadline.remaining - 0.5)) or 0.5)
        if not deadline.passed:
            yield time.monotonic() - began


def _timed_out(magnum: Magnum, record: Record) -> CloudError:
    where = standing(record) if record else "Magnum shows no record yet"
    seconds = magnum.context.deadline.seconds
    return CloudError(f"After {seconds:g} seconds, {where}. Magnum carries on: run again to go on waiting.")


def idle(magnum: Magnum, cluster: Record) -> Record:
    """The cluster, once work that someone started earlier has ended."""
    for _ in polls(magnum):
        if not is_busy(cluster):
            return cluster
        fresh = magnum.get(cluster_path(cluster))
        if not fresh:
            raise Refusal(f"Cluster {printable(cluster['name'])} was deleted meanwhile.", "Run again.")
        cluster = fresh
    raise _timed_out(magnum, cluster)


def finish(
    magnum: Magnum,
    before: Record,
    what: str,
    reached: Callable[[Record], bool] = lambda cluster: True,
    group: str = "",
    moves: bool = True,
) -> None:
    """`before` is the cluster as read before the write. `reached` gets the `group` if one is named, else the cluster.

    A write that `moves` the status is not done until it has, since the old status stays visible for a while.
    """
    cluster: Record = {}
    moved, last_status = False, before.get("status")
    for waited in polls(magnum):
        subject = magnum.group(before, group) if group else {}
        cluster = magnum.get(cluster_path(before))
        if cluster:
            if cluster["status"] != last_status:
                magnum.say(standing(cluster))
            last_status = cluster["status"]
            moved = moved or is_busy(cluster) or any(cluster[k] != before.get(k) for k in ("status", "updated_at"))
            if is_busy(cluster):
                continue
            if moves and moved and (has_failed(cluster) or cluster["status"] == "ROLLBACK_COMPLETE"):
                raise CloudError(f"Magnum could not {what}: {standing(cluster)}.")
            if reached(subject if group else cluster) and not is_busy(subject):
                if moved and has_failed(subject):
                    raise CloudError(f"Magnum could not {what}: {standing(subject)}.")
                if moved or not moves or (waited > PICKUP_SECONDS and not has_failed(cluster)):
                    return
        elif moved or "status" in before:
            raise CloudError(f"Magnum could not {what}: the cluster was deleted meanwhile.")
        if waited > PICKUP_SECONDS and not moved:
            where = standing(cluster) if cluster else "it shows no such cluster"
            raise CloudError(f"Magnum accepted the request to {what}, but has not acted on it: {where}.")
        if moved and waited > PICKUP_SECONDS and not is_busy(subject) and not _recheck(magnum, before, group, reached):
            raise CloudError(f"Magnum finished, but did not {what}: {standing(cluster)}.")
    raise _timed_out(magnum, cluster)


def _recheck(magnum: Magnum, cluster: Record, group: str, reached: Callable[[Record], bool]) -> bool:
    """The group was read before the cluster, so it may have been read just before the end."""
    return reached(magnum.group(cluster, group) if group else magnum.get(cluster_path(cluster)))
