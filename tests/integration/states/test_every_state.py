"""Puts each kind into each of its states, on the fast tier. One teardown takes all the states of a kind."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.providers.openstack.kinds import states as tables
from tests.integration.states.catalogue import SUBJECTS, address
from tests.integration.teardown.runs import delete, preview
from tests.lab.clusters import broken

pytestmark = pytest.mark.usefixtures("impatient")
OPTIONS = {"delete_volumes": True, "teardown_timeout": 60}
# The service refuses a plain delete in these, but a member can get round that.
REPAIRED = {("volume", "attaching")}
# Two Magnum clusters cannot share a name in one run.
CASES = [(kind, subject.states) for kind, subject in SUBJECTS.items() if kind != "magnum_cluster"]
CASES += [("magnum_cluster", [state]) for state in SUBJECTS["magnum_cluster"].states]


def in_each_state(fast, kind, states, **age):
    made = {state: SUBJECTS[kind].make(fast.build) for state in states}
    for state, key in made.items():
        broken.set_state(fast.build, kind, key, state, **age)
    return made


def deletable_by_hand(fast, kind, states):
    """The states in which a plain DELETE removes the resource. It leaves nothing behind in the project."""
    if not SUBJECTS[kind].address:
        return set(states)
    before, made = fast.ids(), in_each_state(fast, kind, states)
    for key in made.values():
        service, path = address(fast.build, kind, key)
        fast.rest.request(service, "DELETE", path)
    left = fast.ids()
    for key in left - before:
        fast.remove(key)
    return {state for state, key in made.items() if key not in left}


@pytest.mark.parametrize(
    ("kind", "states"), CASES, ids=[kind if more else f"{kind}-{one}" for kind, (one, *more) in CASES]
)
def test_a_state_that_has_lasted_a_day_ends_in_a_delete_or_in_a_command_that_works(fast, kind, states):
    expected = deletable_by_hand(fast, kind, states) | {state for state in states if (kind, state) in REPAIRED}
    made = in_each_state(fast, kind, states, age=broken.YESTERDAY)

    run = delete(**OPTIONS)

    left = {state: key for state, key in made.items() if key in fast.ids()}
    assert made.keys() - left.keys() == expected
    assert run.complete == (not left)
    assert [entry for entry in run.report.entries if "teardown_timeout" in entry.reason] == []
    assert [write for write in fast.project.writes() if write.status >= 400] == []
    for state, key in left.items():
        assert run.outcomes[key] == "blocked"
        assert key in run.entries[key].remedy.command
        assert run.entries[key].remedy.command in run.reason(key)
        assert run.entries[key].remedy.who == ("user" if "transfer" in state else "admin")
        broken.set_state(fast.build, kind, key, SUBJECTS[kind].reset)
    if left:
        assert delete(**OPTIONS).complete
        assert fast.ids().isdisjoint(made.values())


@pytest.mark.parametrize("kind", ["volume", "snapshot", "backup", "share", "share_snapshot", "load_balancer"])
def test_a_passing_state_that_has_just_begun_is_waited_for_without_a_refused_request(fast, kind, monkeypatch):
    monkeypatch.setattr(f"{tables.__package__}.stateful.BRIEF_SECONDS", 90)
    made = in_each_state(fast, kind, getattr(tables, kind.upper()).wait)
    planned = preview(**OPTIONS)
    assert all(planned.reason(key).startswith("wait: it has been") for key in made.values())
    service, _ = address(fast.build, kind, "any")

    def finish(_exchange):
        for key in made.values():
            broken.set_state(fast.build, kind, key, SUBJECTS[kind].reset)

    passes = fast.on(service, "GET", nth=len(fast.requests(service, "GET")) + 6).before(finish)

    assert delete(**OPTIONS).outcomes == planned.outcomes
    assert passes.hits == 1
    assert fast.ids().isdisjoint(made.values())
    assert [write for write in fast.project.writes() if write.status >= 400] == []


@pytest.mark.parametrize("kind", [kind for kind in SUBJECTS if kind != "zone"])
def test_the_products_table_gives_each_state_exactly_one_answer(kind):
    is_part = kind in broken.OCTAVIA_TABLES and kind != "load_balancer"
    table = getattr(tables, "LOAD_BALANCER_PART" if is_part else kind.upper().replace("RECORDSET", "RECORD_SET"))
    answered = [*table.delete, *table.wait, *table.deleting, *table.repair, *table.stop]
    states = SUBJECTS[kind].states

    assert len(answered) == len(set(answered))
    assert set(map(broken.server_status, states) if kind == "server" else states) <= set(answered)
