import pytest
import yaml

from tests.support.environment import ROOT


@pytest.mark.parametrize("path", sorted(ROOT.glob("playbooks/*.yml")), ids=lambda path: path.name)
def test_no_playbook_can_be_skipped_for_want_of_a_host(path):
    for play in yaml.safe_load(path.read_text()):
        assert play["hosts"].startswith("{{ lookup('clusterops.teardown.play_hosts', ")
