"""How a summary reaches the terminal and AWX, and how report_path is read."""

import pytest
from ansible import constants
from ansible.utils.display import Display

from ansible_collections.clusterops.teardown.plugins.module_utils.core.files import paths_in
from ansible_collections.clusterops.teardown.plugins.plugin_utils.terminal import show


@pytest.fixture
def shown(monkeypatch):
    calls = []
    monkeypatch.setattr(Display, "display", lambda self, text, color, stderr: calls.append((text, color)))
    return lambda lines: show(lines) or calls


def test_all_of_a_long_plan_shows_in_events_that_awx_does_not_cut(shown):
    lines = ["Will be deleted (300)", *(f"  - server worker-{n}" for n in range(300)), "", "  - " + "x" * 3000]

    events = [text for text, _ in shown(lines)]

    assert max(map(len, events)) <= 1024
    assert "".join(events).replace("\n", "") == "".join(lines)


def test_a_wrapped_line_keeps_its_colour_and_a_heading_has_none(shown):
    calls = shown(["  - server a,", "           b", "Kept", "  = volume \x1b[31m"])

    assert [colour for _, colour in calls] == [*[constants.COLOR_DIFF_REMOVE] * 2, None, constants.COLOR_SKIP]
    assert "\x1b" not in calls[-1][0]


@pytest.mark.parametrize(
    ("given", "paths"),
    [
        ("a.json", ["a.json"]),
        ("a.json, b.HTML", ["a.json", "b.HTML"]),
        ("a.json\r\nb.html\r\n", ["a.json", "b.html"]),
        ("['a.json', 'b.html']", ["a.json", "b.html"]),
        (["a.json", "", "a.json"], ["a.json"]),
        ("reports/Smith, J/prod.json", ["reports/Smith, J/prod.json"]),
        ("[prod].json", ["[prod].json"]),
        (None, []),
    ],
)
def test_report_path_is_a_list_and_one_path_may_still_hold_a_comma(given, paths):
    assert paths_in(given) == paths
