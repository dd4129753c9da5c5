"""Seeded properties of the engine over random resource graphs. SEEDS sets how many are drawn."""

import os
import random
from dataclasses import replace
from graphlib import TopologicalSorter

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core import executor, timing
from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.discover import Discoverer
from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.provider import Context
from ansible_collections.clusterops.teardown.plugins.module_utils.core.execution import freshness
from ansible_collections.clusterops.teardown.plugins.module_utils.core.execution.planning import plan_teardown
from ansible_collections.clusterops.teardown.plugins.module_utils.core.model import LinkType, Outcome
from ansible_collections.clusterops.teardown.plugins.module_utils.core.planning.plan import Action
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from tests.unit.core.world import Expectation, World, maker, random_resources

# Seeds of rare graphs: a late keep mark whose needs pass through a foreign resource, and evidence that a cascade
# deletes.
RARE = (596, 7174)
SEEDS = sorted({*range(int(os.environ.get("SEEDS", 300))), *RARE})


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(executor, "SHORTEST_POLL_SECONDS", 0)
    monkeypatch.setattr(freshness, "GATHERING_SECONDS", 0.0002)
    monkeypatch.setattr(timing, "LONGEST_PAUSE_SECONDS", 0.001)


def drawn(seed, **options):
    resources, delete_volumes = random_resources(seed), seed % 3 > 0
    return World(resources, seed, **options), Expectation(resources, delete_volumes), {"delete_volumes": delete_volumes}


def test_the_graphs_exercise_every_outcome_and_action():
    seen = set()
    for seed in range(300):
        world, _, options = drawn(seed)
        seen |= {entry.outcome.value for entry in world.tear_down(**options).entries}
        seen |= {write.split()[0] for write in world.writes}
    assert seen == {"deleted", "retained", "blocked", "delete", "spare", "mark"}


def test_no_plan_deletes_what_is_foreign_retained_or_needed_and_its_order_is_valid():
    for seed in SEEDS:
        world, expected, options = drawn(seed)
        request = Request.parse({"cluster_name": "prod", **options})
        discovery = Discoverer([world], [maker], Context.start(request)).discover()

        plan = plan_teardown(discovery, request, {})

        removals = [step for step in plan.steps.values() if step.action is Action.DELETE]
        removed_by = {resource.ref: step.key for step in removals for resource in (step.resource, *step.takes)}
        assert removed_by.keys() == expected.going, seed
        order = list(TopologicalSorter({key: step.after for key, step in plan.steps.items()}).static_order())
        for link in world.links():
            if link.link_type is LinkType.USES and link.source in removed_by and link.target in removed_by:
                assert order.index(removed_by[link.source]) <= order.index(removed_by[link.target]), (seed, link)


def test_a_preview_writes_nothing_and_predicts_a_run_that_leaves_exactly_what_must_stay():
    for seed in SEEDS:
        world, expected, options = drawn(seed)

        planned = world.tear_down(check=True, **options)
        assert world.writes == [], seed
        done = world.tear_down(teardown_concurrency=seed % 4 + 1, **options)

        assert world.resources.keys() == expected.staying, seed
        assert world.out_of_order == [], seed
        assert [entry[:5] for entry in planned.entries] == [entry[:5] for entry in done.entries], seed
        assert (done.complete, done.changed) == (expected.complete, bool(world.writes)), seed
        assert not world.tear_down(**options).changed, seed


def test_under_random_faults_nothing_is_lost_success_is_true_and_a_second_run_finishes():
    for seed in SEEDS:
        world, expected, options = drawn(seed, fault_rate=0.15)

        report = world.tear_down(teardown_concurrency=seed % 4 + 1, **options)

        assert world.resources.keys() >= expected.staying, seed
        assert not report.complete or world.resources.keys() == expected.staying, seed
        assert not {(e.kind, e.id) for e in report.having(Outcome.DELETED)} & world.resources.keys(), seed
        world.fault_rate = 0
        world.tear_down(**options)
        assert world.resources.keys() == expected.staying, seed


def test_killed_after_any_write_a_second_run_finishes():
    for seed in SEEDS:
        world, expected, options = drawn(seed)
        world.writes_left = random.Random(seed).randint(1, 5)
        world.tear_down(**options)

        world.writes_left = None
        world.tear_down(**options)

        assert world.resources.keys() == expected.staying, seed


def test_a_retain_mark_added_after_planning_wins_with_all_that_it_needs():
    for seed in SEEDS:
        world, expected, options = drawn(seed)
        if not expected.going:
            continue
        chosen = world.resources[random.Random(seed).choice(sorted(expected.going))]
        marked = replace(chosen, tags=(*chosen.tags, "retain"))
        wanted = Expectation({**world.resources, chosen.ref: marked}.values(), options["delete_volumes"]).retained
        requests = iter(range(10**6))
        world.before_request = lambda w=world, m=marked, n=requests: next(n) == 3 and w.resources.update({m.ref: m})

        world.tear_down(**options)

        assert world.resources.keys() >= wanted, seed


def test_with_no_thread_to_gather_reads_each_step_reads_by_itself(monkeypatch):
    def refuse(_timer):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(freshness.threading.Timer, "start", refuse)
    for seed in range(20):
        world, expected, options = drawn(seed)
        world.tear_down(**options)
        assert world.resources.keys() == expected.staying, seed
