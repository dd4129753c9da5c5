"""The inventory that a team commits, its key, and what a delete says of them."""

import json
import shutil
import subprocess

import pytest
import yaml

from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.provider import Context
from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.domain.create import inventory_file
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.delete.run import delete_cluster
from tests.integration.create.clusters import CONNECTION, PRIVATE, PUBLIC_KEY, SMALL, attempt, create, servers, state
from tests.integration.molecule.role import commit_all, git
from tests.support.environment import BIN, clean_environment

pytestmark = pytest.mark.fast_tier

GPU = {"name": "big-gpu", "node_labels": {"example.org/gpu": "true", "rack": "007"}, "node_taints": ["gpu:NoSchedule"]}
PATH = "inventory/prod/hosts.yml"


@pytest.fixture
def repository(tmp_path, monkeypatch):
    folder = tmp_path / "infra"
    folder.mkdir()
    git(folder, "init", "-q")
    monkeypatch.chdir(folder)
    return folder


def read(path):
    return yaml.safe_load(path.read_text())["all"]


def warnings_of_delete(check_mode=False, **options):
    context = Context.start(Request.parse({**CONNECTION, **options}, check_mode))
    return " ".join(delete_cluster(context, lambda line: None, lambda value: False).warnings)


def test_a_clone_in_another_folder_reaches_every_node_and_has_kubesprays_variables(
    project, ssh, repository, tmp_path, playbook
):
    options = {"node_groups": [GPU], "ssh_user": "ubuntu", "ssh_private_key_path": "our keys/prod"}
    create(**SMALL, **options, inventory_path=PATH)
    text = (repository / PATH).read_text()
    assert str(tmp_path) not in text and project.password not in text
    commit_all(repository)
    clone = tmp_path / "it's a clone"
    git(tmp_path, "clone", "-q", str(repository), str(clone))
    assert sorted(git(clone, "ls-files").splitlines()) == [PATH, "our keys/.gitignore"]
    shutil.move(repository / "our keys/prod", clone / "our keys/prod")
    chosen = "selectattr('key', 'match', 'node_|cinder_|external_|cloud_|cluster_name')"
    show = f"{{{{ hostvars[inventory_hostname] | dict2items | {chosen} | items2dict | to_json }}}}"
    (tmp_path / "play.yml").write_text(json.dumps([{"hosts": "all", "gather_facts": False, "tasks": [{"raw": show}]}]))

    assert playbook(tmp_path / "play.yml", args=["-i", clone / "inventory/prod"], env=ssh.env).rc == 0

    sent = dict(command.split(": ", 1) for command in ssh.commands)
    worker, made = json.loads(sent["node"]), state(project)
    (address,), (subnet,) = made.of("floating_ip"), made.of("subnet")
    login = {"auth_url": project.cloud_entry["auth"]["auth_url"], "region": "RegionOne", "tenant_id": project.id}
    assert worker == {
        "node_labels": GPU["node_labels"],
        "node_taints": GPU["node_taints"],
        "cluster_name": "prod",
        "external_cloud_provider": "openstack",
        **{f"{prefix}_{name}": value for prefix in ("cinder", "external_openstack") for name, value in login.items()},
        "external_openstack_lbaas_network_id": subnet["network_id"],
        "external_openstack_lbaas_subnet_id": subnet["id"],
        "external_openstack_lbaas_floating_network_id": address["floating_network_id"],
    }
    assert "node_labels" not in json.loads(sent["bastion"]) and ssh.hops == 1
    assert any(call.endswith(f"ubuntu@{address['floating_ip_address']}") for call in ssh.calls)


def test_a_run_in_a_clone_that_leaves_variables_out_keeps_every_byte(project, repository, tmp_path, monkeypatch):
    empty = {"name": "spare", "count": 0, "node_taints": ["spare:NoSchedule"]}
    options = {"node_groups": [GPU, empty], "master_node_labels": {"tier": "one"}, "node_labels": {"team": "a"}}
    create(**SMALL, **options, inventory_path=PATH, ssh_user="ubuntu", ssh_private_key_path="keys/prod")
    clone = shutil.copytree(repository, tmp_path / "clone")
    monkeypatch.chdir(tmp_path)

    again = create(inventory_path=str(clone / PATH), external_network=None)

    assert not again.changed and (clone / PATH).read_bytes() == (repository / PATH).read_bytes()
    assert [host["vars"]["node_labels"] for host in again.hosts] == [{"tier": "one"}, GPU["node_labels"]]
    create(inventory_path=str(clone / PATH), master_node_labels={})
    assert "vars" not in read(clone / PATH)["children"]["kube_control_plane"]


def test_a_file_that_a_formatter_has_rewritten_still_gives_its_labels(project, repository):
    create(**PRIVATE, inventory_path=PATH, master_node_labels={"tier": "one"})
    text = (repository / PATH).read_text()
    (repository / PATH).write_bytes(("---\n" + text.replace("---\n", "")).replace("\n", "\r\n").encode())

    create(**PRIVATE, inventory_path=PATH)

    assert (repository / PATH).read_text() == text


def test_two_clusters_nodes_with_one_address_do_not_share_an_ssh_connection(project):
    workers = [create(master_lb_enabled=False, cluster_name=name).hosts[1]["vars"] for name in ("prod", "staging")]
    assert len({worker["ansible_control_path"] for worker in workers}) == 2


def test_a_key_outside_the_repository_is_named_as_it_was_typed(project, repository, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    create(**PRIVATE, inventory_path=PATH, ssh_private_key_path="~/.ssh/prod")

    assert read(repository / PATH)["hosts"]["prod-control-plane-0"]["ansible_ssh_private_key_file"] == "~/.ssh/prod"
    assert (tmp_path / ".ssh/prod").stat().st_mode & 0o777 == 0o600
    assert git(repository, "status", "--porcelain", "--ignored", "-uall") == f"?? {PATH}\n"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ssh_private_key_path": "key.pub"}, "For a public key, set ssh_public_key"),
        ({"ssh_private_key_path": "keys/{{ name }}"}, "no braces"),
        ({"ssh_private_key_path": "missing", "ssh_public_key": PUBLIC_KEY}, "missing does not exist"),
        ({"ssh_private_key_path": PATH}, "are the same file"),
        ({"ssh_private_key_path": "."}, "it is a directory"),
        ({"ssh_private_key_path": "-----BEGIN OPENSSH PRIVATE KEY-----\nb3Bl"}, "holds a file's content"),
    ],
)
def test_a_key_path_that_cannot_work_is_refused(project, repository, options, message):
    with pytest.raises(Refusal, match=message):
        attempt(**PRIVATE, inventory_path=PATH, **options)
    assert project.writes() == []


def test_a_key_that_git_would_take_is_warned_of(project, repository):
    (repository / ".gitignore").write_text("*.retry")
    assert create(**PRIVATE, inventory_path="./", allowed_cidrs="192.0.2.0/24").warnings == []
    assert (repository / ".gitignore").read_text() == "*.retry\n/prod-ssh-key\n"

    git(repository, "add", "--force", "prod-ssh-key")
    (warning,) = create(**PRIVATE, inventory_path="./", allowed_cidrs="192.0.2.0/24").warnings
    assert "Git does not ignore the private key" in warning


@pytest.mark.parametrize("other", ["name", "project", "merge conflict"])
def test_another_clusters_inventory_is_not_overwritten(project, repository, other):
    create(**PRIVATE, inventory_path=PATH)
    text = (repository / PATH).read_text()
    text = {"project": text.replace(project.id, "f" * 32), "merge conflict": text + "<<<<<<< HEAD\n"}.get(other, text)
    (repository / PATH).write_text(text)
    writes = len(project.writes())

    with pytest.raises(
        Refusal, match="is damaged" if other == "merge conflict" else "is the inventory of cluster prod"
    ):
        attempt(**PRIVATE, inventory_path=PATH, cluster_name="staging" if other == "name" else "prod")

    assert (repository / PATH).read_text() == text and len(project.writes()) == writes


def test_a_cluster_of_the_released_version_keeps_its_file_and_gets_no_cloud_settings(fast, repository):
    create(**PRIVATE, inventory_path="./")
    server, path = servers(fast.project)["prod-control-plane-0"], repository / "prod-inventory.yml"
    fast.edit(server["id"], metadata={k: v for k, v in server["metadata"].items() if "named-in" not in k})
    ((address,),) = ([each["addr"] for each in found] for found in server["addresses"].values())
    host = {"ansible_host": address, "ansible_ssh_private_key_file": str(repository / "prod-ssh-key"), "ip": address}
    host |= {"access_ip": address, "kube_apiserver_port": 6443, "supplementary_addresses_in_ssl_keys": [address]}
    released = {"all": {"hosts": {server["name"]: host}, "children": {"etcd": {"hosts": {server["name"]: {}}}}}}
    path.write_text(f"{inventory_file.HEADER}\n{yaml.safe_dump(released)}")

    assert not create(**PRIVATE, inventory_path="./").changed and read(path) == released["all"]
    with pytest.raises(Refusal, match="is the inventory of another cluster"):
        attempt(**PRIVATE, cluster_name="staging", inventory_path=str(path))
    create(**{**PRIVATE, "node_count": 1}, inventory_path="./")
    assert list(read(path)["vars"]) == ["clusterops_cluster"] and "cluster_name" not in path.read_text()


def test_text_with_braces_stays_text(project, repository, tmp_path):
    name = "{{7+7}}"
    create(**PRIVATE, cluster_name=name, inventory_path=PATH)
    assert not create(**PRIVATE, cluster_name=name, inventory_path=PATH).changed
    argv = [BIN / "ansible", "all", "-i", PATH, "-m", "debug", "-a", "msg={{ clusterops_cluster.key }}"]

    shown = subprocess.check_output(argv, env=clean_environment(tmp_path / "home"), input="", text=True)

    assert "{{7+7}}" in shown


def test_a_delete_names_the_stale_files_and_deletes_none(project, repository):
    create(**PRIVATE, inventory_path=PATH, ssh_private_key_path="keys/prod")
    create(**PRIVATE, inventory_path="./", cluster_name="staging")
    for name in ("inventory/prod/artifacts/admin.conf", "prod.kubeconfig"):
        (repository / name).parent.mkdir(exist_ok=True)
        (repository / name).write_text("kind: Config")
    files = sorted(repository.rglob("*"))
    assert "stale" not in warnings_of_delete(check_mode=True)

    said = warnings_of_delete(kubeconfig_path="prod.kubeconfig")

    assert said == (
        f"These files of the cluster are now stale, and are yours to delete: the inventory {repository / PATH}, "
        f"the SSH key {repository}/keys/prod (unless you use it elsewhere), "
        f"the kubeconfig {repository}/inventory/prod/artifacts/admin.conf, the kubeconfig {repository}/prod.kubeconfig."
    )
    assert sorted(repository.rglob("*")) == files


def test_no_file_is_stale_while_a_node_stays_or_when_it_is_for_another_project(project, repository):
    create(**PRIVATE, inventory_path="./")
    assert "stale" not in warnings_of_delete(retain_ids=[servers(project)["prod-control-plane-0"]["id"]])

    path = repository / "prod-inventory.yml"
    path.write_text(path.read_text().replace(project.id, "f" * 32))
    assert "stale" not in warnings_of_delete()
