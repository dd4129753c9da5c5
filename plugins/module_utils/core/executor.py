"""Runs jobs in dependency order, with a limit on parallel requests for each provider.

A job that waits for a retry or for a slow delete does not occupy a thread.
"""

from __future__ import annotations

import heapq
import itertools
import queue
import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from .errors import Conflict, Retryable, Stale
from .timing import Deadline, backoff

# Polls several pending jobs with one request. It takes the seconds that each job's token has waited. It returns the
# tokens that have ended, each with None for success or with an error. A Retryable error runs the job again.
Watch = Callable[[Mapping[Any, float]], Mapping[Any, "Exception | None"]]

SHORTEST_POLL_SECONDS = 0.4
LONGEST_POLL_SECONDS = 5.0


class Pending(NamedTuple):
    """What a job returns when the service has accepted the work but not finished it."""

    watch: Watch
    token: Hashable
    # Seconds after which the jobs that are only `soon_after` this one start anyway.
    grace: float = 0.0


@dataclass(frozen=True, slots=True)
class Job:
    key: Hashable
    # After a Retryable error, `run` is called again from the start. So it must read the current state before it writes.
    run: Callable[[], Pending | None]
    # Jobs with the same lane, which is the provider's name, share one concurrency limit.
    lane: str
    after: frozenset[Hashable] = frozenset()
    soon_after: frozenset[Hashable] = frozenset()
    # Among jobs that are ready, the highest starts first.
    priority: int = 0


@dataclass
class Results:
    done: set[Hashable] = field(default_factory=set)
    failed: dict[Hashable, Exception] = field(default_factory=dict)
    # Started but not finished, with the last error; None while the service was still working.
    unfinished: dict[Hashable, Exception | None] = field(default_factory=dict)
    # Why `execute` stopped early: a Stale error, or a Conflict that lasted longer than `conflict_timeout`.
    interruption: Exception | None = None


def execute(
    jobs: Iterable[Job],
    concurrency: int,
    deadline: Deadline,
    *,
    conflict_timeout: float | None = None,
    on_end: Callable[[Hashable, Exception | None], None] = lambda key, error: None,
    abandoned: Callable[[], bool] = lambda: False,
) -> Results:
    """Runs each job once its blockers are done. A failure stops only what depends on it."""
    return _Walk(list(jobs), concurrency, deadline, conflict_timeout, on_end, abandoned).run()


class _Walk:
    """One call of `execute`. Only the calling thread changes its state; workers send their results through a queue."""

    def __init__(
        self,
        jobs: list[Job],
        concurrency: int,
        deadline: Deadline,
        conflict_timeout: float | None,
        on_end: Callable[[Hashable, Exception | None], None],
        abandoned: Callable[[], bool],
    ) -> None:
        self.jobs = {job.key: job for job in jobs}
        self.concurrency, self.deadline, self.conflict_timeout = concurrency, deadline, conflict_timeout
        self.on_end, self.abandoned = on_end, abandoned
        self.results = Results()
        self.blockers = {job.key: set(job.after | job.soon_after) for job in jobs}
        self.followers: dict[Hashable, list[Job]] = defaultdict(list)
        for job in jobs:
            for key in job.after | job.soon_after:
                self.followers[key].append(job)
        self.order = itertools.count()
        self.ready: dict[str, list[tuple[float, int, Callable[[], Any], Callable[..., None]]]] = defaultdict(list)
        self.in_flight: dict[str, int] = defaultdict(int)
        self.timers: list[tuple[float, int, Callable[[], None]]] = []
        self.replies: queue.SimpleQueue[tuple[str, Callable[[], None]]] = queue.SimpleQueue()
        self.attempts: dict[Hashable, int] = defaultdict(int)
        self.first_conflict: dict[Hashable, float] = {}
        self.waiting: dict[Watch, dict[Hashable, tuple[Job, float]]] = {}

    def run(self) -> Results:
        for job in self.jobs.values():
            if not self.blockers[job.key]:
                self._queue(job)
        lanes = {job.lane for job in self.jobs.values()}
        with ThreadPoolExecutor(max(1, self.concurrency * len(lanes))) as pool:
            while True:
                stopping = self.results.interruption or self.deadline.passed or self.abandoned()
                if not stopping:
                    self._fire_timers()
                    self._launch(pool)
                if not any(self.in_flight.values()) and (stopping or not self.results.unfinished):
                    return self.results
                self._take_reply(bool(stopping))

    def _fire_timers(self) -> None:
        while self.timers and self.timers[0][0] <= time.monotonic():
            heapq.heappop(self.timers)[2]()

    def _launch(self, pool: ThreadPoolExecutor) -> None:
        for lane, ready in self.ready.items():
            while ready and self.in_flight[lane] < self.concurrency:
                _, _, work, then = heapq.heappop(ready)
                self.in_flight[lane] += 1
                pool.submit(self._work, lane, work, then)

    def _work(self, lane: str, work: Callable[[], Any], then: Callable[..., None]) -> None:
        try:
            self.replies.put((lane, partial(then, work(), None)))
        except Exception as error:
            self.replies.put((lane, partial(then, None, error)))

    def _take_reply(self, stopping: bool) -> None:
        wait = 0.25
        if self.timers and not stopping:
            wait = max(0.0, min(wait, self.timers[0][0] - time.monotonic()))
        try:
            lane, then = self.replies.get(timeout=wait)
        except queue.Empty:
            return
        self.in_flight[lane] -= 1
        then()

    def _later(self, seconds: float, action: Callable[[], None]) -> None:
        heapq.heappush(self.timers, (time.monotonic() + seconds, next(self.order), action))

    def _queue(self, job: Job) -> None:
        self._offer(job.lane, job.priority, job.run, partial(self._ran, job))

    def _offer(self, lane: str, priority: float, work: Callable[[], Any], then: Callable[..., None]) -> None:
        heapq.heappush(self.ready[lane], (-priority, next(self.order), work, then))

    def _ran(self, job: Job, pending: Pending | None, error: Exception | None) -> None:
        if not isinstance(pending, Pending):
            self._settle(job, error)
            return
        self.results.unfinished[job.key] = None
        if pending.watch not in self.waiting:
            self.waiting[pending.watch] = {}
            self._later(SHORTEST_POLL_SECONDS, partial(self._poll, pending.watch, job.lane))
        self.waiting[pending.watch][pending.token] = (job, time.monotonic())
        if any(job.key in follower.soon_after for follower in self.followers.get(job.key, ())):
            self._later(pending.grace, partial(self._release, job, finished=False))

    def _poll(self, watch: Watch, lane: str) -> None:
        now = time.monotonic()
        waited = {token: now - since for token, (_, since) in self.waiting[watch].items()}
        self._offer(lane, float("inf"), partial(watch, waited), partial(self._polled, watch, lane, waited))

    def _polled(
        self,
        watch: Watch,
        lane: str,
        waited: Mapping[Hashable, float],
        settled: Mapping[Hashable, Exception | None] | None,
        error: Exception | None,
    ) -> None:
        waiting = self.waiting[watch]
        if error and not isinstance(error, Retryable):
            settled = dict.fromkeys(waited, error)
        for token, outcome in (settled or {}).items():
            self._settle(waiting.pop(token)[0], outcome)
        if not waiting:
            del self.waiting[watch]
            return
        # Poll less often as the work gets older: a second's delay matters little on a delete that takes minutes.
        youngest = time.monotonic() - max(since for _, since in waiting.values())
        pause = min(LONGEST_POLL_SECONDS, SHORTEST_POLL_SECONDS + youngest / 3, 0.8 + youngest / 50)
        if isinstance(error, Retryable):
            pause += backoff(2, error)
        self._later(pause, partial(self._poll, watch, lane))

    def _settle(self, job: Job, error: Exception | None) -> None:
        if isinstance(error, (Stale, Retryable)):
            self.results.unfinished[job.key] = error
            self._retry(job, error)
            return
        self.results.unfinished.pop(job.key, None)
        if error:
            self.results.failed[job.key] = error
        else:
            self.results.done.add(job.key)
            self._release(job, finished=True)
        self.on_end(job.key, error)

    def _retry(self, job: Job, error: Stale | Retryable) -> None:
        if isinstance(error, Stale):
            self.results.interruption = error
            return
        self.attempts[job.key] += 1
        if isinstance(error, Conflict) and self.conflict_timeout is not None:
            since = self.first_conflict.setdefault(job.key, time.monotonic())
            if time.monotonic() - since > self.conflict_timeout:
                self.results.interruption = self.results.interruption or error
        self._later(backoff(self.attempts[job.key], error), partial(self._queue, job))

    def _release(self, job: Job, finished: bool) -> None:
        for follower in self.followers.get(job.key, ()):
            blockers = self.blockers[follower.key]
            if job.key in blockers and (finished or job.key not in follower.after):
                blockers.remove(job.key)
                if not blockers:
                    self._queue(follower)
