"""Each recorded cluster is torn down beside all the others."""

import pytest

from tests.integration.teardown.runs import delete
from tests.lab.fast.states import STATES


@pytest.mark.parametrize("state", [state for state, (cluster, _) in STATES.items() if cluster])
def test_a_cluster_goes_whole_and_nothing_else_is_touched(fast, state):
    for other in STATES.keys() - {state}:
        fast.load(other)
    others, before = fast.ids(), fast.snapshot()
    made = fast.load(state)
    # The ingress controller describes a user's own address as it does one that it made.
    kept = {made.ingress_floating_ip} if state == "add_ons" else set()

    result = delete(STATES[state][0], delete_volumes=True, floating_ip_mode="delete", teardown_timeout=20)

    assert result.complete
    assert result.having("retained") == kept
    assert fast.ids() == others | kept
    assert fast.snapshot().without(kept) == before
