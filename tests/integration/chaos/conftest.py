from collections import Counter
from contextlib import ExitStack

import pytest

from tests.integration.chaos.campaign import Campaign
from tests.integration.chaos.teardowns import teardowns
from tests.lab.clouddns.fixtures import clouddns_server, google  # noqa: F401
from tests.lab.kubernetes.fixtures import control_plane, management, management_server  # noqa: F401
from tests.lab.vsphere.fixtures import vcenter, vcsim  # noqa: F401


@pytest.fixture
def campaign_on(record_property):
    with ExitStack() as stack:
        yield lambda stage: Campaign(stage, stack.enter_context(teardowns(stage.libraries)), record_property)


def pytest_terminal_summary(terminalreporter):
    reports = [report for outcome in ("passed", "failed") for report in terminalreporter.getreports(outcome)]
    runs = [value for report in reports for name, value in report.user_properties if name == "chaos"]
    if not runs:
        return
    labs = sorted({lab for lab, *_ in runs})

    def row(title, chosen):
        counts = Counter(lab for lab, *_ in chosen)
        terminalreporter.line(f"{title:30}" + "".join(f"{counts[lab]:>12}" for lab in labs) + f"{len(chosen):>8}")

    terminalreporter.section("faulted runs")
    terminalreporter.line(" " * 30 + "".join(f"{lab:>12}" for lab in labs) + f"{'all':>8}")
    for fault in sorted({run[1] for run in runs}):
        row(fault, [run for run in runs if run[1] == fault])
    row("all", runs)
    for start in sorted({run[4] for run in runs}):
        row(f"  from {start}", [run for run in runs if run[4] == start])
    for ending in sorted({run[2] for run in runs}):
        row(f"  ended {ending}", [run for run in runs if run[2] == ending])
    row("broke a condition", [run for run in runs if run[3]])
