from ansible_collections.clusterops.teardown.plugins.module_utils.progress import PROGRESS_VARIABLE, Progress


def test_progress_on_a_full_disk_is_dropped_and_raises_nothing(monkeypatch, tmp_path):
    file = tmp_path / "progress"
    file.touch()
    for path in ("/dev/full", file):
        monkeypatch.setenv(PROGRESS_VARIABLE, str(path))
        Progress().say("deleted port a")

    assert file.read_text() == "deleted port a\n"
