"""The default name of a scenario's cluster, and its hosts as molecule gets them."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import TeardownError
from ansible_collections.clusterops.teardown.plugins.module_utils.domain.create.nodes import Node
from ansible_collections.clusterops.teardown.plugins.plugin_utils.molecule import hosts
from ansible_collections.clusterops.teardown.plugins.plugin_utils.molecule.job import current_job
from ansible_collections.clusterops.teardown.plugins.plugin_utils.molecule.processes import is_test_command

HERE = {"MOLECULE_SCENARIO_NAME": "default", "MOLECULE_PROJECT_DIRECTORY": "/builds/a/roles/nginx"}
GITLAB = {"CI_JOB_ID": "11", "CI_PIPELINE_ID": "7", "CI_PROJECT_NAME": "roles", "CI_PROJECT_DIR": "/builds/a/roles"}
GITHUB = {"GITHUB_RUN_ID": "7", "GITHUB_JOB": "test", "RUNNER_NAME": "one", "GITHUB_REPOSITORY": "us/roles"}
JENKINS = {"BUILD_TAG": "jenkins-roles-7", "NODE_NAME": "one", "WORKSPACE": "/builds/a", "JOB_NAME": "roles"}


def name(*settings, **more):
    return current_job({key: value for each in (HERE, *settings, more) for key, value in each.items()}).default_name


@pytest.mark.parametrize(
    ("system", "variable"),
    [
        *((GITLAB, variable) for variable in ("CI_JOB_ID", "MOLECULE_SCENARIO_NAME", "MOLECULE_PROJECT_DIRECTORY")),
        *((GITHUB, variable) for variable in ("GITHUB_RUN_ID", "GITHUB_JOB", "RUNNER_NAME")),
        *((JENKINS, variable) for variable in ("BUILD_TAG", "NODE_NAME", "WORKSPACE")),
        ({}, "MOLECULE_PROJECT_DIRECTORY"),
    ],
)
def test_jobs_that_differ_in_one_thing_get_different_names(system, variable):
    assert name(system) == name(system) != name(system, **{variable: {**HERE, **system}[variable] + "2"})


def test_gitlabs_retry_is_the_same_job_and_another_job_of_the_matrix_is_not():
    jobs = (("11", "test: [a]"), ("12", "test: [a]"), ("13", "test: [b]"))
    first, retry, other = (current_job({**HERE, **GITLAB, "CI_JOB_ID": id, "CI_JOB_NAME": n}).id for id, n in jobs)
    assert first == retry != other


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("/bin/python /bin/molecule --debug test -s destroy", True),
        ("python -m molecule check", True),
        ("/bin/python /bin/molecule destroy -s test", False),
        ("make test", False),
    ],
)
def test_molecule_test_is_told_from_a_destroy_that_someone_asked_for(line, expected):
    assert is_test_command(line.split()) is expected


def test_parallel_runs_in_one_checkout_get_different_names():
    assert current_job(HERE, "one").default_name != current_job(HERE, "two").default_name


def test_a_ci_jobs_name_is_the_same_in_another_checkout_on_another_machine(monkeypatch):
    before, local = name(GITLAB), name()
    monkeypatch.setattr("socket.gethostname", lambda: "another")
    assert name(GITLAB, CI_PROJECT_DIR="/b/x", MOLECULE_PROJECT_DIRECTORY="/b/x/nginx") == before
    assert name() != local


def test_a_long_name_keeps_its_hash_in_a_nodes_name():
    long = name(MOLECULE_SCENARIO_NAME="Ünïcode/{{ a very long one }}", MOLECULE_PROJECT_DIRECTORY="/" + "r" * 99)
    assert Node("control-plane", 10).name_in(long) == f"{long}-control-plane-10"


ENTRIES = [
    {"name": "t-control-plane-0", "groups": ["kube_control_plane", "etcd"], "vars": {"ip": "control plane"}},
    *({"name": f"t-worker-{n}", "groups": ["kube_node"], "vars": {"ip": f"worker {n}"}} for n in range(2)),
    {"name": "t-bastion-0", "groups": ["bastion"], "vars": {"ip": "bastion"}},
]


def hosts_with(with_bastion=False, **config):
    return hosts.inventory(ENTRIES, config, with_bastion)["all"]["hosts"]


def test_the_bastion_is_a_host_only_when_asked_for():
    assert ["t-bastion-0" in hosts_with(asked) for asked in (False, True)] == [False, True]


def test_a_platform_names_the_node_that_fits_its_name_else_its_groups_else_the_next():
    platforms = [{"name": "web", "groups": ["kube_node", "mine"]}, {"name": "any"}, {"name": "worker-0"}]
    found = {host: variables["ip"] for host, variables in hosts_with(platforms=platforms).items()}
    assert found == {"any": "control plane", "worker-0": "worker 0", "web": "worker 1"}
    with pytest.raises(TeardownError, match=r"has 4 platforms.*nodes for only 3"):
        hosts_with(platforms=[*platforms, {"name": "more"}])


def test_an_unmanaged_drivers_local_connection_does_not_put_a_platform_on_the_controller():
    driver = {"options": {"managed": False, "ansible_connection_options": {"ansible_connection": "local"}}}
    assert hosts_with(platforms=[{"name": "instance"}], driver=driver)["instance"]["ansible_connection"] == "ssh"
