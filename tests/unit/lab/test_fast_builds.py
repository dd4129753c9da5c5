"""The lab's builders must get from the fast tier what they got from the real services."""

import pytest

from tests.lab.fast import reading
from tests.lab.fast.cloud import FastCloud
from tests.lab.fast.shapes import differences
from tests.lab.fast.states import STATES


@pytest.mark.parametrize("state", sorted(STATES.keys() - {"magnum_heat"}))
def test_a_state_that_is_built_equals_its_recording(fast, state, tmp_path):
    built = STATES[state][1](fast.build)
    with FastCloud(tmp_path) as other:
        recorded = other.load(state)

        assert built.keys() == recorded.keys()
        found = differences([*reading.records(fast.project)], [*reading.records(other.project)])
    assert not found, "\n".join(found)
