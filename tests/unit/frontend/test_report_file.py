"""The file at report_path describes the current run, however the run ends."""

import json
import multiprocessing
import os
import signal
import time
from functools import partial

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Retryable
from ansible_collections.clusterops.teardown.plugins.module_utils.domain.openstack.details import ServerDetails
from ansible_collections.clusterops.teardown.plugins.module_utils.operations import teardown
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.fleet import listing as finding
from tests.support.modules import module_arguments, module_named
from tests.unit.operations.fleet.many_clusters import InMemory, Listed, resource

OLD = '{"complete": true}'
OWNED = {"tags": ("cluster-owner=team/prod", "cluster-expires=2021-01-01")}


def run(module, **arguments):
    with module_arguments(**arguments), pytest.raises(SystemExit) as exit:
        module_named(module).main()
    return exit.value.code


@pytest.fixture
def path(tmp_path):
    (tmp_path / "report.json").write_text(OLD)
    return tmp_path / "report.json"


@pytest.mark.parametrize(
    ("module", "arguments", "cause"),
    [
        ("cluster_teardown", {"cluster_name": "prod", "cluster_providers": "azure"}, "azure"),
        ("cluster_teardown", {"cluster_name": "prod", "delete_volumes": "perhaps"}, "delete_volumes"),
        ("cluster_teardown", {"cluster_name": 1.10}, "quotes"),
        ("cluster_reap", {"older_than": "1d"}, "name_pattern"),
        ("cluster_info", {"cluster_providers": "azure"}, "azure"),
        ("floating_ip_release", {"teardown_timeout": 0}, "teardown_timeout"),
        ("dns_cluster_records", {"state": "absent"}, "cluster_name"),
        ("cluster_addon", {"state": "absent", "teardown_timeout": 0}, "cluster_name|teardown_timeout"),
    ],
)
def test_a_refused_run_replaces_an_earlier_report(path, module, arguments, cause):
    page = path.with_suffix(".html")
    page.write_text(OLD)

    assert [run(module, report_path=str(each), **arguments) for each in (path, page)] == [1, 1]

    report = json.loads(path.read_text())
    assert report["complete"] is False and any(word in report["refused"] for word in cause.split("|"))
    assert ": refused</title>" in page.read_text()


@pytest.mark.parametrize("option", ["cluster_metadata", "approved_plan"])
def test_the_report_of_a_refusal_does_not_replace_an_input(path, option, capsys):
    assert run("cluster_teardown", report_path=str(path), _ansible_check_mode=True, **{option: str(path)}) == 1

    assert "are the same file" in capsys.readouterr().out
    assert path.read_text() == OLD


@pytest.fixture
def at_the_network(monkeypatch):
    """Gives the modules a server on a network, and runs an action in place of the network's delete."""

    def arrange(action):
        network = resource("network", "net", **OWNED)
        cloud = InMemory(
            [network, resource("server", "node", [network], ServerDetails(boots_from_image=True), **OWNED)]
        )
        delete = Listed.delete
        monkeypatch.setattr(Listed, "delete", lambda kind, r: action() if r == network else delete(kind, r))
        for user in (teardown, finding):
            monkeypatch.setattr(user, "build_providers", lambda specs, context: [cloud])

    return arrange


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize(
    ("module", "arguments"), [("cluster_teardown", {"cluster_name": "prod"}), ("cluster_reap", {"reap": True})]
)
def test_a_stopped_run_leaves_a_report_of_what_it_had_done(path, at_the_network, module, arguments, how):
    def stop():
        while '"deleted": 1' not in path.read_text():
            time.sleep(0.01)
        os.kill(os.getpid(), how)
        raise Retryable("the network is busy")

    at_the_network(stop)
    job = partial(run, module, report_path=str(path), cluster_providers="openstack", **arguments)
    process = multiprocessing.get_context("fork").Process(target=job)
    process.start()
    process.join(60)
    process.kill()

    report = json.loads(path.read_text())
    assert (report["interrupted"], report["complete"], report["changed"]) == (True, False, True)
    resources = (report["clusters"][0]["report"] if "clusters" in report else report)["resources"]
    assert {each["name"]: each["outcome"] for each in resources} == {"node": "deleted", "net": "blocked"}
    assert "interrupted" in resources[0]["reason"]
