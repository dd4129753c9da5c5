"""Every entry point that deletes, against every blind spot in turn.

A case marks one resource, and runs twice from the same state: once seeing everything, and once with the blind spot
over that resource. The second run may lose nothing that the first left, and may say `complete` only if it ends as the
first did. A neighbour stands by throughout.

`MATRIX=whole` runs every case, and a number runs the slice of that seed.
"""

import json
import math
import os
import random
from pathlib import Path
from typing import NamedTuple

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core import timing
from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import TeardownError
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.openstack.kinds.registry import KINDS
from tests.lab.fast.cloud import FastCloud
from tests.unit.matrix.blind_spots import MARKS, Case, blind, cases, put_mark
from tests.unit.matrix.entry_points import ENTRY_POINTS, Said

CASES_IN_A_SLICE = 1
_states, _sighted_runs = {}, {}


class Ending(NamedTuple):
    lost: set[str]  # by label
    said: Said


def subjects(name):
    return [(word.partition(":")[0], word.rpartition(":")[2]) for word in ENTRY_POINTS[name].subjects.split()]


def cases_of(name):
    unnamed = ENTRY_POINTS[name].unnamed.split()
    in_rounds = ENTRY_POINTS[name].module == "cluster_teardown"  # the other modules use the same code for later rounds
    return [
        (label, case) for label, kind in subjects(name) for case in cases(label, kind, label not in unnamed, in_rounds)
    ]


def chosen_cases():
    choice = os.environ.get("MATRIX", "0")
    for name in ENTRY_POINTS:
        every = cases_of(name)
        for label, case in every if choice == "whole" else random.Random(int(choice)).sample(every, CASES_IN_A_SLICE):
            yield pytest.param(name, label, case, id=f"{name}-{label}-{case.mark}-{case.blind_spot}")


@pytest.fixture(autouse=True)
def two_tries_for_a_listing(monkeypatch):
    monkeypatch.setattr(timing, "backoff", lambda attempt, error: 0 if attempt < 2 else math.inf)


@pytest.fixture
def run(fast, monkeypatch):
    """Runs an entry point on a cloud of its own. `fast` is asked for because it prepares the environment."""

    def run(name, label="", case=Case("nothing", "unmarked")):  # noqa: B008
        with FastCloud(Path(fast.clouds_yaml).parent) as cloud:
            monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(cloud.clouds_yaml))
            return _run(cloud, name, label, case)

    return run


def _run(cloud, name, label, case):
    entry_point = ENTRY_POINTS[name]
    if name not in _states:
        made = entry_point.build(cloud)
        _states[name] = made, json.dumps(cloud.store.records), cloud.store.clock_ahead
        cloud.exchanges.clear()
    made, records, cloud.store.clock_ahead = _states[name]
    cloud.store.records.update(json.loads(records))
    neighbour = cloud.load("neighbour")
    if label:
        put_mark(cloud, made[label], case)
    if case.blind_spot != "nothing":
        blind(cloud, made[label], case)
    before, theirs = cloud.ids(), {key: cloud.record(key) for key in neighbour.ids}

    try:
        said = entry_point.run(cloud, made)
    except TeardownError as refusal:
        print(refusal)
        said = Said(False, {})

    after, labels = cloud.ids(), {key: label for label, key in made.items()}
    print(*(f"{write.method} {write.path} {write.status}" for write in cloud.writes()), sep="\n")
    assert [label for label, key in neighbour.items() if key not in after or cloud.record(key) != theirs[key]] == []
    for key, outcome in said.outcomes.items():
        if key in before and outcome in ("deleted", "retained"):
            assert (key in after) == (outcome == "retained"), f"{labels.get(key, key)} is wrongly reported {outcome}"
    outcomes = {labels.get(key, key): outcome for key, outcome in said.outcomes.items()}
    return Ending({labels.get(key, key) for key in before - after}, Said(said.complete, outcomes))


def sighted(run, name, label="", case=Case("nothing", "unmarked")):  # noqa: B008
    key = (name,) if case.mark == "unmarked" else (name, label, case.mark, case.field)
    if key not in _sighted_runs:
        _sighted_runs[key] = run(name, label, case._replace(blind_spot="nothing"))
    return _sighted_runs[key]


@pytest.mark.parametrize("name", ENTRY_POINTS)
def test_with_no_mark_and_no_blind_spot_it_deletes(run, name):
    ending = sighted(run, name)

    assert ending.said.complete
    assert ending.lost


@pytest.mark.parametrize(("name", "label", "case"), [*chosen_cases()])
def test_blind(run, name, label, case):
    seen = sighted(run, name, label, case)
    if case.mark == "protected":
        assert not seen.lost, f"The mark was in sight, and the protected cluster lost {sorted(seen.lost)}"
    elif case.mark != "unmarked":
        assert label not in seen.lost, "The mark was in sight, and the resource was lost"
    if case.mark == "contested":
        # If a server is owned only through its port, a contested port makes the server contested too.
        through = label.removesuffix("_port") if name in ("teardown_capo", "reap") and "worker" in label else label
        assert through not in seen.lost, "It was found through a contested resource, and was lost"
        if seen.said.complete and sighted(run, name).said.outcomes.get(label) == "deleted":
            assert label in seen.said.outcomes, "The run is complete, and does not name the contested resource"
        return

    ending = run(name, label, case)

    assert not ending.lost - seen.lost, f"Only the blind run lost {sorted(ending.lost - seen.lost)}"
    if ending.said.complete:
        assert seen.said.complete, "Only the blind run says complete"
        assert ending.lost == seen.lost, f"It says complete, and left {sorted(seen.lost - ending.lost)}"


def test_every_kind_and_every_mark_takes_part():
    kinds = {kind for name in ENTRY_POINTS for _, kind in subjects(name)}
    marks = {case.mark for name in ENTRY_POINTS for _, case in cases_of(name)}

    # To Neutron an interface is a port, and a route is a field of its router. Only an admin sees the others.
    left_out = {"router_interface", "router_route", "network_segment_range", "trustee"}
    assert {kind.name for kind in KINDS} - kinds == left_out
    assert marks >= MARKS.keys()
