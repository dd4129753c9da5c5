"""One trial: build a cluster, tear it down with a fault and check the cloud, then repeat without the fault."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from random import Random

from tests.integration.chaos.stages.base import Damage, Intrusion, Seen, Stage
from tests.integration.chaos.teardowns import Ending, Teardown
from tests.support.processes import wait_until

AMPLE_TIMEOUT = 240
# Time past the deadline that a run gets for logging out and reporting, on a busy machine.
GRACE_SECONDS = 10


class Trial:
    def __init__(self, stage: Stage, spawn: Callable[[], Teardown], draw: Random, second_try: bool = False) -> None:
        """`second_try` means that the first try ended before its fault, so this one injects the fault earlier."""
        self.stage, self.spawn, self.draw, self.second_try = stage, spawn, draw, second_try
        self.timeout, self.may_release, self.struck = AMPLE_TIMEOUT, False, False
        self.notes: list[str] = []
        self.breaches: list[str] = []
        self.teardowns: list[Teardown] = []
        self.endings: list[tuple[Ending, Seen]] = []
        self.intrusion = Intrusion()
        self._pool, self._others = ThreadPoolExecutor(1), list[Future]()
        self._open_requests: set[int] = set()

    def note(self, text: str) -> None:
        self.notes.append(text)

    def strike(self, where: str) -> None:
        self.struck = True
        self.note(where)

    def admit(self, intrude: Callable[[], Intrusion]) -> None:
        self.intrusion, self.struck = intrude(), True

    def beside(self, job: Callable[[], None]) -> None:
        self.struck = True
        self._others.append(self._pool.submit(job))

    def tear_down(self) -> None:
        teardown = self.spawn()
        self.teardowns.append(teardown)
        ending = teardown.run({**self.options, "teardown_timeout": self.timeout})
        # If the run reports success, read the cloud at once, before another run can finish its work.
        self.endings.append((ending, self.stage.look() if ending.how == "complete" else {}))

    def run(self, arm: Callable[[Trial], None], damage: str = "") -> None:
        self.built = self.stage.build(self.draw)
        broken = self.stage.damage()[damage]() if damage else Damage()
        before = self.stage.look()
        self.going = {*self.built.going, *broken.going} & before.keys()
        self.staying = {key: state for key, state in before.items() if key not in self.going}
        assert self.going and self.staying, "the stage shows nothing to judge by"
        self._under_fault(arm)
        self.going |= set(self.intrusion.going)
        for ending, seen in self.endings:
            self._judge_ending(ending, seen)
        after = (not self._others and self.endings[0][1]) or self.stage.look()
        self._judge_losses(after, "the faulted run")
        self.breaches += [f"LOSS: {key} had to stay" for key in self._missing(after)]
        if not self._missing(after):
            self.intrusion.undo()
        broken.repair()
        self._finish()

    def _under_fault(self, arm: Callable[[Trial], None]) -> None:
        self.proxy, self.options = self.stage.connect()
        with self.proxy, self._pool:
            self.proxy.on().do(self._track)
            arm(self)
            self.tear_down()
            for other in self._others:
                other.result()
        wait_until(lambda: not self._open_requests, "the cloud to answer what was already sent", pause=0.05)

    def _track(self, exchange, forward):
        self._open_requests.add(threading.get_ident())
        try:
            return forward()
        finally:
            self._open_requests.remove(threading.get_ident())

    def _left(self, seen: Seen) -> set[str]:
        released = self.stage.released(seen)
        return (self.going & seen.keys()) - (released if self.may_release else released & self.stage.wanted_addresses)

    def _missing(self, seen: Seen) -> list[str]:
        return sorted({*self.intrusion.held, *self.intrusion.foreign} - seen.keys())

    def _judge_ending(self, ending: Ending, seen: Seen) -> None:
        if ending.how == "complete" and (left := self._left(seen) - set(self.intrusion.excused)):
            self.breaches.append(f"FALSE SUCCESS: {sorted(left)} remained\n{ending.text}")
        if ending.how == "stuck" or ending.seconds > self.timeout + GRACE_SECONDS:
            self.breaches.append(f"LATE: {ending.how} after {ending.seconds:.0f} s, of {self.timeout} allowed")
        if ending.how == "crashed":
            self.breaches.append(f"CRASH: {ending.text}")

    def _judge_losses(self, seen: Seen, when: str) -> None:
        for key, state in list(self.staying.items()):
            if key not in seen or seen[key] != state:
                self.breaches.append(f"LOSS: {key} was {state}, and after {when} is {seen.get(key, 'gone')}")
                del self.staying[key]

    def _finish(self) -> None:
        proxy, options = self.stage.connect()
        with proxy:
            ending = self.spawn().run({**options, "teardown_timeout": AMPLE_TIMEOUT})
        seen = self.stage.look()
        self._judge_losses(seen, "the next run")
        if ending.how != "complete" or self._left(seen):
            self.breaches.append(f"UNFINISHED: the next run was {ending.how}, left {self._left(seen)}\n{ending.text}")
