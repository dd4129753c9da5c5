"""Assigns a fault to each run on one lab, and records the results."""

from __future__ import annotations

import itertools
import math
import os
import time
from collections.abc import Callable
from random import Random

from tests.integration.chaos.faults import FAULTS, faults_for
from tests.integration.chaos.stages.base import Stage
from tests.integration.chaos.teardowns import Teardown
from tests.integration.chaos.trial import Trial

SLICE = 10
RUNS = int(os.environ.get("CHAOS_RUNS") or SLICE)
SEED = os.environ.get("CHAOS_SEED") or "1"
# Narrows the campaign to these faults, or to the runs with these numbers.
ONLY = os.environ.get("CHAOS_ONLY", "").replace(",", " ").split()
SHARES = {"openstack": 20, "designate": 10, "clouddns": 40, "vsphere": 20, "kubernetes": 10}


class Campaign:
    def __init__(self, stage: Stage, spawn: Callable[[], Teardown], record: Callable[[str, object], None]) -> None:
        self.stage, self.spawn, self.record = stage, spawn, record
        self.failures: list[str] = []
        self.runs = 0

    def deal(self) -> list[tuple[int, str]]:
        """Orders the faults so that each is used once before any is used twice."""
        deck = faults_for(self.stage)
        Random(f"{SEED} {self.stage.name}").shuffle(deck)
        dealt = zip(range(math.ceil(RUNS * SHARES[self.stage.name] / 100)), itertools.cycle(deck))
        return [(number, fault) for number, fault in dealt if not ONLY or {str(number), fault} & set(ONLY)]

    def run_all(self) -> None:
        for number, fault in self.deal():
            reached = any(self.run(number, fault, FAULTS[fault], second_try) for second_try in (False, True))
            assert reached, f"run {number} never reached its fault, {fault}"

    def run(self, number: int, fault: str, arm: Callable[[Trial], None], second_try: bool = False) -> bool:
        """A run that ends before its fault is injected is still checked, but does not count towards the total."""
        began = time.monotonic()
        trial = Trial(self.stage, self.spawn, Random(f"{SEED} {self.stage.name} {number}"), second_try)
        trial.run(arm)
        endings = [ending.how for ending, _ in trial.endings]
        title = f"seed {SEED}, {self.stage.name} run {number}, {fault} ({'; '.join(trial.notes)})"
        outcome = "+".join(endings) if trial.struck else "not reached"
        print(f"{title}: {outcome}, {time.monotonic() - began:.0f} s", *trial.breaches, sep="\n    ", flush=True)
        self.failures += [f"{title}: {breach}" for breach in trial.breaches]
        if trial.struck:
            self.runs += 1
            self.record("chaos", [self.stage.name, fault, endings[0], bool(trial.breaches)])
        # Stop here, because leftover resources would make the checks of later runs fail too.
        assert not any(breach.startswith("UNFINISHED") for breach in trial.breaches), "\n".join(self.failures)
        return trial.struck
