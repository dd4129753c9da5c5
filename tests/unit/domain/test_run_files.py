"""Before the first change, a run checks that it can write each output file without overwriting another file."""

import os
import resource
import signal

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.core.file_output import write_text
from ansible_collections.clusterops.teardown.plugins.module_utils.domain.run_files import RunFiles


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "input").write_text("precious")


@pytest.mark.parametrize("option", ["cluster_metadata", "approved_plan", "workload_kubeconfig", "status_path"])
@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_an_output_that_is_an_input_is_refused_also_through_a_link(option, link):
    if link:
        link("input", "link")

    with pytest.raises(Refusal, match=f"report_path and {option} are the same file"):
        RunFiles.parse({"report_path": "link" if link else "./input", option: "input"}).check_outputs("report_path")


def test_two_outputs_that_do_not_exist_yet_may_not_be_one_file():
    os.symlink(".", "here")

    with pytest.raises(Refusal, match="metrics_path and status_path are the same file"):
        RunFiles.parse({"metrics_path": "new", "status_path": "here/new"}).check_outputs("metrics_path", "status_path")


def test_an_input_that_no_option_names_is_protected_too(monkeypatch):
    monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", "input")

    with pytest.raises(Refusal, match="OS_CLIENT_CONFIG_FILE"):
        RunFiles.parse({"report_path": "input"}).check_outputs("report_path")
    with pytest.raises(Refusal, match="OpenStack's settings"):
        RunFiles.parse({"report_path": "clouds.yaml"}).check_outputs("report_path")


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("reports/", "a directory"),
        (".", "a directory"),
        ("/dev/stdout", "standard output"),
        ("pipe", "a device or a pipe"),
        ("input/report.json", "Not a directory"),
        ("x-" * 150, "too long"),
        ("loop", "symbolic links"),
    ],
    ids=lambda value: value[:20],
)
def test_a_path_that_cannot_hold_a_report_is_refused_and_nothing_is_made(path, message):
    os.mkfifo("pipe")
    os.symlink("loop", "loop")

    with pytest.raises(Refusal, match=message):
        RunFiles.parse({"report_path": path}).check_outputs("report_path")

    assert sorted(os.listdir()) == ["input", "loop", "pipe"]


def test_a_disk_with_room_for_an_empty_file_only_is_refused():
    """A limit on a file's size stands in for the full disk."""
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        with pytest.raises(Refusal, match=r"cannot write to report\.json"):
            RunFiles.parse({"report_path": "report.json"}).check_outputs("report_path")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)

    assert os.listdir() == ["input"]


def test_outputs_of_their_own_pass_and_leave_no_probe():
    options = {"report_path": "new/" + "x-" * 127, "plan_path": os.devnull, "status_path": os.devnull}

    RunFiles.parse({**options, "cluster_metadata": "input"}).check_outputs(*options, "metrics_path")

    assert os.listdir("new") == []


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_an_existing_file_keeps_its_mode_and_its_link(tmp_path, mode):
    os.chmod("input", mode)
    os.symlink("input", "link")

    write_text("link", "new")

    assert ((tmp_path / "input").read_text(), os.stat("input").st_mode & 0o777) == ("new", mode)


def test_a_secret_is_private_whatever_the_old_files_mode():
    os.chmod("input", 0o644)

    write_text("input", "key", 0o600)

    assert os.stat("input").st_mode & 0o777 == 0o600
