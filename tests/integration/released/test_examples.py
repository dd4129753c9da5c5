"""The examples in the manual of each release still run, as they were printed."""

import json
import re
import shlex
import subprocess

import pytest
import yaml

from ansible_collections.clusterops.teardown.plugins.module_utils.frontend.module import Module
from ansible_collections.clusterops.teardown.plugins.plugin_utils.variable_guard import VariableGuard
from tests.integration.fleet.product import EXPIRED, ours
from tests.integration.teardown.runs import small
from tests.integration.teardown.test_manual import COMMANDS
from tests.lab.clusters.workloads import csi_volume
from tests.released import RELEASES, saved
from tests.support.doc_examples import installed_in
from tests.support.environment import ROOT, clean_environment
from tests.support.modules import module_arguments, module_named

EXAMPLES = [(e["page"], e.get("command") or e["yaml"]) for name in RELEASES for e in saved(name, "examples.json")]
# Placeholders in the examples, which a reader replaces with real values.
OWN = {"ubuntu-24.04": "lab-image", "m1.large": "small", "g1.xlarge": "medium", "/var/lib/node_exporter/": ""}


def example(page, holding):
    (text,) = {text for each, text in EXAMPLES if each == page and holding in text}
    for theirs, own in OWN.items():
        text = text.replace(theirs, own)
    return text


@pytest.fixture
def run(fast, tmp_path):
    """Runs a command in a folder that has the playbooks, a clouds.yaml with its one cloud, and the manual's files."""
    (tmp_path / "playbooks").symlink_to(ROOT / "playbooks")
    (tmp_path / "drain.yml").write_text(example("teardown.md", "# drain.yml"))
    (tmp_path / "ci.clusters.yml").write_text(example("fleet.md", "plugin:"))
    environment = clean_environment(tmp_path / "home", installed_in(tmp_path / "installed"))

    def run(command):
        cloud = "production" if "production" in command else "mycloud"
        (tmp_path / "clouds.yaml").write_text(json.dumps({"clouds": {cloud: fast.cloud_entry}}))
        login = {} if "openstack_cloud" in command else {"OS_CLOUD": cloud}
        subprocess.run(
            shlex.split(command), cwd=tmp_path, env=environment | login, stdin=subprocess.DEVNULL, check=True
        )
        assert all((tmp_path / name).exists() for name in re.findall(r"(?:report|plan|metrics)_path=(\S+)", command))

    return run


@pytest.mark.long  # test_manual.py and test_approval.py run today's form of these
def test_the_commands_that_delete_a_cluster(fast, run):
    """Runs the old examples. test_manual.py runs those that are still in the current docs."""
    pages = ("README.md", "teardown.md")
    changed = [text for page, text in EXAMPLES if page in pages and text.startswith("ansible") and text not in COMMANDS]

    for command in [*changed, example("retain.md", "--check"), example("awx.md", "plan_path=")]:
        for left in fast.ids():
            fast.remove(left)
        prod = small(fast.build, control_planes=0, api_floating_ip=True)
        run(command.replace("203.0.113.70", fast.build.address(prod.api_floating_ip)))
        assert (prod.network in fast.ids()) == ("--check" in command or "floating_ip_release" in command), command
    run(example("awx.md", "approved_plan="))

    assert fast.ids() == set()


def test_the_commands_for_openshift_and_kops(fast, run, tmp_path):
    first, second = (fast.build.image(each, tags=[f"openshiftClusterID={each}"]) for each in ("prod-x7k2q", "a-b4d9z"))
    (tmp_path / "install").mkdir()
    (tmp_path / "install/metadata.json").write_text(json.dumps({"clusterName": "a", "infraID": "a-b4d9z"}))

    run(example("installers.md", "prod.example.com"))
    assert fast.ids() == {first, second}
    run(example("installers.md", "prod-x7k2q"))
    assert fast.ids() == {second}
    run(example("installers.md", "cluster_metadata"))
    assert fast.ids() == set()


@pytest.mark.long  # the tests in fleet/ run today's form of these
def test_the_fleets_commands_and_play(fast, run, tmp_path):
    kept, remnant = ours(fast.build, "kept", "retain"), ours(fast.build, "remnant")
    ours(fast.build, "old", EXPIRED)
    (tmp_path / "play.yml").write_text(example("fleet.md", "hosts: state_remnant"))

    run(example("fleet.md", "fleet.html"))
    run(example("fleet.md", "due.html"))
    assert len(fast.ids()) == 3
    run(example("fleet.md", "reaped.json"))
    assert fast.ids() == {kept, remnant}
    ours(fast.build, "older", EXPIRED)
    run(example("fleet.md", "--forks"))
    assert fast.ids() == {kept, remnant}
    run("ansible-playbook play.yml -i ci.clusters.yml")
    assert fast.ids() == {kept}


def test_checking_creating_and_marking(fast, run, tmp_path):
    volume = csi_volume(fast.build, "prod")
    (tmp_path / "template.yml").write_text(example("create.md", "node_groups:"))
    tasks = yaml.safe_load(example("retain.md", "retain_until"))
    (tmp_path / "production.yml").write_text(
        json.dumps([{"hosts": "localhost", "gather_facts": False, "tasks": tasks}])
    )

    run(example("credentials.md", "metrics_path="))
    run(example("create.md", "create_cluster.yml") + " -e cluster_template=template.yml")
    run("ansible-playbook production.yml")
    run(example("retain.md", "mark=cluster-protected"))

    servers = fast.snapshot("server").values()
    assert len(servers) == 6 and all("cluster-protected" in json.dumps(server) for server in servers)
    assert (tmp_path / "prod-inventory.yml").exists() and (tmp_path / "prod-ssh-key").exists()
    assert fast.record(volume)["metadata"]["retain-until"] == "2031-03-31"


MODULE_OF = {"check_credentials": "creds_check", "create_cluster": "cluster_infrastructure"}
OTHER_CLOUDS = [pair for pair in EXAMPLES if pair[0] in ("cluster-api.md", "dns.md", "magnum.md", "vsphere.md")]


@pytest.mark.parametrize(("page", "text"), OTHER_CLOUDS, ids=[page for page, _ in OTHER_CLOUDS])
def test_an_example_for_another_provider_passes_the_guard_and_its_modules_checks(page, text):
    """These are not run here. Each provider's own tests run its options against its lab."""
    if text.startswith("ansible"):
        playbook = re.search(r"(\w+)(\.yml)?$", text.split()[1])[1]
        assert (ROOT / f"playbooks/{playbook}.yml").exists()
        module, given = MODULE_OF.get(playbook, "cluster_teardown"), dict(re.findall(r"-e (\w+)=(\S+)", text))
    elif isinstance(document := yaml.safe_load(text), list):
        ((name, given),) = document[0].items()
        module = name.rpartition(".")[2]
    else:
        module, given = "cluster_addon", {**document, **document.pop("addons")[-1]}
        given.pop("addons")
    spec = module_named(module).argument_spec()

    VariableGuard(module, spec, given, given.__getitem__).check()
    with module_arguments(**given):
        params = Module(spec).params

    assert [name for name in given if params[name] is None] == []
