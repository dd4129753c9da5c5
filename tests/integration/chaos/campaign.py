"""Assigns a fault and a broken cluster to each run on one lab, and records the results."""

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
# Narrows the campaign to these faults or kinds of damage, or to the runs with these numbers.
ONLY = os.environ.get("CHAOS_ONLY", "").replace(",", " ").split()
SHARES = {"openstack": 10, "fast_tier": 35, "designate": 5, "clouddns": 25, "vsphere": 15, "kubernetes": 10}


class Campaign:
    def __init__(self, stage: Stage, spawn: Callable[[], Teardown], record: Callable[[str, object], None]) -> None:
        self.stage, self.spawn, self.record = stage, spawn, record
        self.failures: list[str] = []
        self.runs = 0

    def deal(self) -> list[tuple[int, str, str]]:
        """Orders the faults so that each is used once before any is used twice, and the kinds of damage too."""
        faults, damage, draw = faults_for(self.stage), list(self.stage.damage()), Random(f"{SEED} {self.stage.name}")
        draw.shuffle(faults)
        draw.shuffle(damage)
        numbers = range(math.ceil(RUNS * SHARES[self.stage.name] / 100))
        # Two more runs in each round start from a healthy cluster.
        dealt = zip(numbers, itertools.cycle(faults), itertools.cycle([*damage, "", ""]))
        return [run for run in dealt if not ONLY or set(map(str, run)) & set(ONLY)]

    def run_all(self) -> None:
        for number, fault, damage in self.deal():
            reached = any(self.run(number, fault, FAULTS[fault], damage, second_try) for second_try in (False, True))
            assert reached, f"run {number} never reached its fault, {fault}"

    def run(
        self, number: int, fault: str, arm: Callable[[Trial], None], damage: str = "", second_try: bool = False
    ) -> bool:
        """A run that ends before its fault is injected is still checked, but does not count towards the total."""
        began = time.monotonic()
        trial = Trial(self.stage, self.spawn, Random(f"{SEED} {self.stage.name} {number}"), second_try)
        trial.run(arm, damage)
        endings = [ending.how for ending, _ in trial.endings]
        start = damage or "healthy"
        title = f"seed {SEED}, {self.stage.name} run {number}, {start}, {fault} ({'; '.join(trial.notes)})"
        outcome = "+".join(endings) if trial.struck else "not reached"
        print(f"{title}: {outcome}, {time.monotonic() - began:.0f} s", *trial.breaches, sep="\n    ", flush=True)
        self.failures += [f"{title}: {breach}" for breach in trial.breaches]
        if trial.struck:
            self.runs += 1
            self.record("chaos", [self.stage.name, fault, endings[0], bool(trial.breaches), start])
        # Stop here, because leftover resources would make the checks of later runs fail too.
        assert not any(breach.startswith("UNFINISHED") for breach in trial.breaches), "\n".join(self.failures)
        return trial.struck
