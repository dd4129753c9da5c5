"""The tools that build, publish and document a collection accept this one."""

from __future__ import annotations

import json
import os
import subprocess
import tarfile

import pytest

from tests.lab.awx.jobs import copy_repository
from tests.support.environment import BIN, ROOT, clean_environment

# It pins versions of its own, so it gets an environment of its own.
GALAXY_IMPORTER = "galaxy-importer==0.4.44"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("packaging")


@pytest.fixture(scope="module")
def run(folder):
    def run(*argv, cwd=folder, **env):
        environment = clean_environment(folder / "home", {"ANSIBLE_COLLECTIONS_PATH": folder / "installed", **env})
        ran = subprocess.run(argv, cwd=cwd, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stdout + ran.stderr
        return ran.stdout + ran.stderr

    return run


@pytest.fixture(scope="module")
def tarball(folder, run):
    run(BIN / "ansible-galaxy", "collection", "build", "--output-path", folder, ROOT)
    (built,) = folder.glob("*.tar.gz")
    return built


@pytest.fixture(scope="module")
def installed(folder, run, tarball):
    run(BIN / "ansible-galaxy", "collection", "install", "--offline", "-p", folder / "installed", tarball)
    return folder / "installed/ansible_collections/clusterops/teardown"


def test_the_tarball_holds_the_product_and_nothing_of_the_checkout(tarball):
    with tarfile.open(tarball) as archive:
        members = archive.getmembers()
    names = {member.name for member in members}

    assert {"requirements.txt", "playbooks/delete_cluster.yml", "extensions/eda/rulebooks/teardown.yml"} <= names
    assert "playbooks/tasks/kubespray_before_remove.yml" in names
    assert [name for name in names if name.startswith("extensions/molecule")] == []
    assert [name for name in names if name.startswith(("build", "tests", ".")) or "__pycache__" in name] == []
    assert [member.name for member in members if member.issym()] == []


def test_every_playbook_loads_by_its_collection_name(installed, run):
    names = [f"clusterops.teardown.{path.stem}" for path in (ROOT / "playbooks").glob("*.yml")]

    output = run(BIN / "ansible-playbook", "--syntax-check", *names)

    assert output.count("playbook: ") == len(names) > 0


def test_ansible_builder_makes_a_context_that_installs_the_collection_and_its_libraries(folder, run):
    repository, build = copy_repository(folder / "repository"), folder / "context/_build"

    run(BIN / "ansible-builder", "create", "--context", folder / "context", cwd=repository)

    # What the Containerfile does next.
    install = ["collection", "install", "--offline", "-r", "requirements.yml", "-p", folder / "image"]
    run(BIN / "ansible-galaxy", *install, cwd=build, ANSIBLE_COLLECTIONS_PATH=folder / "image")
    run(BIN / "python", build / "scripts/introspect.py", "introspect", "--write-pip", "pip.txt", folder / "image")
    wanted = [line for line in (ROOT / "requirements.txt").read_text().splitlines() if not line.startswith("#")]
    assert [line.split()[0] for line in (folder / "pip.txt").read_text().splitlines()] == wanted
    assert (folder / "image/ansible_collections/clusterops/teardown/plugins/inventory/clusters.py").exists()


def test_the_decision_environment_gets_the_rulebooks_ansible_rulebook_and_java(folder, run):
    repository, build = copy_repository(folder / "de-repository"), folder / "de-context/_build"

    run(BIN / "ansible-builder", "create", "-f", "decision-environment.yml", "-c", build.parent, cwd=repository)

    assert (build / "collection/extensions/eda/plugins/event_source/cluster_api.py").exists()
    assert (build / "collection/playbooks/reconcile_cluster.yml").exists()
    assert "ansible-rulebook" in (build / "requirements.txt").read_text()
    assert "openjdk" in (build / "bindep.txt").read_text()


@pytest.mark.long
def test_galaxy_importer_accepts_it_without_a_warning(folder, run, tarball):
    uv, home = ROOT / "build/tools/bin/uv", ROOT / "build/galaxy-importer"
    subprocess.run([uv, "venv", "--quiet", "--allow-existing", "--python", BIN / "python", home], check=True)
    subprocess.run([uv, "pip", "install", "--quiet", "--python", home, GALAXY_IMPORTER], check=True)
    # ansible-lint has its own step in CI, with a stricter profile.
    (folder / "importer.cfg").write_text("[galaxy-importer]\nRUN_ANSIBLE_LINT = False\n")
    env = {"GALAXY_IMPORTER_CONFIG": folder / "importer.cfg", "PATH": f"{home / 'bin'}{os.pathsep}{os.defpath}"}

    output = run(home / "bin/python", "-m", "galaxy_importer.main", tarball, **env)

    assert [line for line in output.splitlines() if line.startswith(("WARNING", "ERROR"))] == []
    contents = json.loads((folder / "importer_result.json").read_text())["docs_blob"]["contents"]
    documented = {each["content_name"] for each in contents if each["content_type"] == "module" and each["doc_strings"]}
    assert documented == {path.stem for path in (ROOT / "plugins/modules").glob("*.py")}


def test_antsibull_docs_finds_no_fault(installed, run):
    lint = [BIN / "antsibull-docs", "lint-collection-docs", "--plugin-docs", "--skip-rstcheck", installed]

    assert run(*lint, "--validate-collection-refs", "self").strip() == ""
