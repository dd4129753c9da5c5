"""The manual's links, commands and generated pages."""

import json
import re
import subprocess

import pytest

from tests.support.environment import BIN, ROOT, clean_environment
from tests.support.option_reference import ENTRY_POINT, ROLES, generated_files, options_of
from tests.support.playbooks import Playbooks

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("roles/*/README.md")]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    """The anchors that GitHub gives to the page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """Each relative link, as the file that it leads to and its anchor."""
    found = re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", prose(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def test_every_relative_link_leads_to_a_file():
    found = [(page, target) for page in PAGES for target, _ in links(page)]
    assert found
    assert [(page.name, target) for page, target in found if not target.exists()] == []


def test_every_anchor_leads_to_a_heading():
    found = [(page, target, anchor) for page in PAGES for target, anchor in links(page) if anchor]
    assert found
    assert [(page.name, target.name, anchor) for page, target, anchor in found if anchor not in anchors(target)] == []


def test_the_generated_files_are_current():
    outdated = [str(path.relative_to(ROOT)) for path, text in generated_files().items() if path.read_text() != text]
    assert outdated == [], "Run `make docs`."


def test_ansible_doc_shows_the_options_that_a_role_passes_to_its_module(tmp_path):
    command = [BIN / "ansible-doc", "-t", "role", "--json", "clusterops.teardown.teardown"]
    output = subprocess.check_output(command, env=clean_environment(tmp_path), stdin=subprocess.DEVNULL)

    shown = json.loads(output)["clusterops.teardown.teardown"]["entry_points"][ENTRY_POINT]["options"]
    assert shown.keys() == options_of("cluster_teardown").keys()
    assert shown["teardown_timeout"]["default"] == 1800


@pytest.mark.parametrize("role", ROLES)
def test_no_tasks_file_makes_ansible_validate_the_documented_options(role):
    assert list((ROOT / "roles" / role / "tasks").glob(f"{ENTRY_POINT}*")) == []


def test_the_documented_options_do_not_validate_default_or_show_a_variable(tmp_path):
    """Validation would refuse the empty timeout and mode. The missing cloud stops the run before any request."""
    (tmp_path / "clouds.yaml").write_text("clouds: {}")
    answers = {"teardown_timeout": "", "floating_ip_mode": "", "openstack_auth": {"password": "hunter2-secret"}}
    answers |= {"openstack_cloud": "missing", "openstack_config_file": tmp_path / "clouds.yaml"}

    run = Playbooks(tmp_path)("delete_cluster.yml", cluster_name="prod", verbosity=1, **answers)

    assert "The arg spec validation passed" in run.text
    assert "missing" in run.report["refused"]
    assert "teardown_concurrency" not in run.output
    assert "hunter2-secret" not in run.output


def test_every_playbook_in_a_command_has_its_installed_name():
    names = {
        name for page in PAGES for name in re.findall(r"^ansible-playbook ([^-]\S+)", page.read_text(), re.MULTILINE)
    }
    assert names
    # docs/own-repository.md has the reader write clusters.yml.
    assert names - {"clusters.yml"} <= {f"clusterops.teardown.{path.stem}" for path in ROOT.glob("playbooks/*.yml")}


def test_the_architecture_page_names_only_files_that_exist():
    named = set(re.findall(r"`((?:\w+/)+\w+\.(?:py|yml))`", (ROOT / "docs/architecture.md").read_text()))
    assert named
    assert [
        name for name in named if not any((top / name).exists() for top in (ROOT, ROOT / "plugins/module_utils"))
    ] == []
