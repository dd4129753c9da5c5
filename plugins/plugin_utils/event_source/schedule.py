"""Decides which Clusters get a run now. All that it remembers can be lost in a restart."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from ...module_utils.core.text import moment
from ...module_utils.domain.capi.fields import Object
from ...module_utils.operations.events.leases import RunHistory, is_held
from ...module_utils.operations.events.stages import RunStage, calls_hook, fingerprint, next_stage
from .settings import SourceSettings

LONGEST_RETRY_SECONDS = 300
LONGEST_START_SECONDS = 1800
# A Cluster that changes all the time gets a save at most this often.
SHORTEST_SAVE_SECONDS = 5
# After a prepare, how long Cluster API gets to call the hook again. Without the Runtime SDK it never does.
HOOK_CALL_SECONDS = 60


class Due(NamedTuple):
    cluster: Object
    stage: RunStage
    # True when the last event for this Cluster started no run.
    repeated: bool


class _Sent(NamedTuple):
    at: datetime
    stage: RunStage
    # The number of runs at that time. A higher one shows that the event has started its run.
    runs: int
    repeats: int


class Schedule:
    def __init__(self, settings: SourceSettings) -> None:
        self.settings = settings
        self._sent: dict[str, _Sent] = {}

    def due(self, clusters: Sequence[Object], leases: Mapping[str, Object], now: datetime) -> Iterator[Due]:
        """`leases` is by the Cluster's uid. Each result counts as sent."""
        waiting, busy, sent = [], [], {}
        for cluster in clusters:
            uid = cluster["metadata"]["uid"]
            history = RunHistory.of(leases.get(uid))
            if not (stage := next_stage(cluster, history.prepared_for)):
                continue
            if (last := self._sent.get(uid)) and last.runs == history.runs:
                sent[uid] = last
            if is_held(leases.get(uid), now) or (uid in sent and not self._never_started(sent[uid], stage, now)):
                busy.append(stage)
            elif self._is_time(cluster, stage, history, now):
                waiting.append((cluster, stage, history))
        self._sent = sent
        # The Cluster that has waited longest goes first, so that one which keeps failing cannot starve the others.
        waiting.sort(key=lambda each: (each[0]["metadata"]["uid"] in sent, each[2].ended_at))
        for cluster, stage, history in waiting:
            # Each stage has its own limit: a save or a prepare is urgent, and a sweep may wait for minutes.
            if busy.count(stage) < self.settings.max_runs:
                busy.append(stage)
                last = sent.get(cluster["metadata"]["uid"])
                repeats = last.repeats + 1 if last and last.stage is stage else 0
                sent[cluster["metadata"]["uid"]] = _Sent(now, stage, history.runs, repeats)
                yield Due(cluster, stage, bool(repeats))

    def _never_started(self, sent: _Sent, stage: RunStage, now: datetime) -> bool:
        timeout = self.settings.start_timeout
        # A delete does not inherit the long pauses of saves that never started.
        limit = _doubled(timeout, sent.repeats if stage is sent.stage else 0, max(timeout, LONGEST_START_SECONDS))
        return (now - sent.at).total_seconds() > limit

    def _is_time(self, cluster: Object, stage: RunStage, history: RunHistory, now: datetime) -> bool:
        ended = moment(history.ended_at)
        return not ended or (now - ended).total_seconds() >= self._pause(cluster, stage, history)

    def _pause(self, cluster: Object, stage: RunStage, history: RunHistory) -> float:
        if history.fingerprint != fingerprint(cluster):
            return SHORTEST_SAVE_SECONDS if stage is RunStage.SAVE else 0
        if not history.succeeded:
            longest = self.settings.save_interval if stage is RunStage.SAVE else LONGEST_RETRY_SECONDS
            return _doubled(self.settings.retry_interval, history.failures - 1, longest)
        if stage is RunStage.SAVE:
            return self.settings.save_interval
        return HOOK_CALL_SECONDS if calls_hook(cluster) else 0


def _doubled(seconds: int, times: int, most: int) -> int:
    return min(most, seconds << min(max(times, 0), 20))
