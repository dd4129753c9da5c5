from ansible_collections.clusterops.teardown.plugins.module_utils.frontend.progress import PROGRESS_VARIABLE, Progress
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.teardown import tear_down
from tests.integration.fleet.product import capo, context


def test_a_teardown_goes_on_when_its_progress_file_is_on_a_full_disk(fast, monkeypatch):
    capo(fast.build, "team", "prod")
    monkeypatch.setenv(PROGRESS_VARIABLE, "/dev/full")

    report = tear_down(context(cluster_name="prod"), progress=Progress().say)

    assert (report.complete, fast.ids()) == (True, set())
