"""A misspelt or misplaced variable that should limit a run is refused. A user's other variables are accepted."""

import string
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.plugin_utils.variable_guard import PROTECTIVE, VariableGuard
from tests.support.modules import MODULES, module_named

DELETE, REAP, CREATE = "cluster_teardown", "cluster_reap", "cluster_infrastructure"


@cache
def spec(module):
    return module_named(module).argument_spec()


def verdict(module, /, **variables):
    """The refusal's text, or an empty string."""
    variables = {"ansible_check_mode": False, "ansible_play_hosts_all": ["localhost"], **variables}
    try:
        VariableGuard(module, spec(module), variables, variables.__getitem__).check()
    except Refusal as refusal:
        return str(refusal)
    return ""


def takes(module, option):
    return option in spec(module) or (module == DELETE and option in ("before_delete_tasks", "teardown_confirm"))


@pytest.mark.parametrize(
    ("module", "slip", "meant"),
    [
        (DELETE, "aproved_plan", "approved_plan"),
        (DELETE, "retian_ids", "retain_ids"),
        (DELETE, "retian_id", "retain_ids"),
        (DELETE, "retain_ip", "retain_ids"),
        (DELETE, "keep_ids", "retain_ids"),
        (DELETE, "retainIds", "retain_ids"),
        (DELETE, "RETAIN-TAGS", "retain_tags"),
        (DELETE, "openstak_cloud", "openstack_cloud"),
        (DELETE, "cloud", "openstack_cloud"),
        (DELETE, "openstack_region", "openstack_region_name"),
        (DELETE, "cluster_namspace", "cluster_namespace"),
        (DELETE, "namespace_cluster", "cluster_namespace"),
        (DELETE, "require_approval", "require_approved_plan"),
        (DELETE, "before_delete_task", "before_delete_tasks"),
        (DELETE, "cluster_ip", "cluster_id"),
        (REAP, "max_cluster", "max_clusters"),
        (REAP, "cluster_names", "cluster_keys"),
        (CREATE, "node_group", "node_groups"),
        (CREATE, "master_cout", "master_count"),
        ("creds_check", "openstak_cloud", "openstack_cloud"),
    ],
)
def test_a_near_miss_is_refused_with_the_name_that_was_meant(module, slip, meant):
    assert f"Did you mean {meant}?" in verdict(module, **{slip: "x"})


@st.composite
def slips(draw):
    """A module, one of its protective options, and that name with a letter added, dropped, replaced or swapped."""
    module = draw(st.sampled_from([DELETE, REAP, CREATE]))
    name = draw(st.sampled_from([option for option in PROTECTIVE if takes(module, option)]))
    at, letter = draw(st.integers(0, len(name) - 1)), draw(st.sampled_from(string.ascii_letters + "_-1"))
    head, tail = name[:at], name[at:]
    typed = [head + letter + tail, name + letter, head + tail[1:], head + letter + tail[1:]]
    return module, name, draw(st.sampled_from([*typed, head + tail[1::-1] + tail[2:]]).filter(name.__ne__))


@settings(derandomize=True, database=None, deadline=None, max_examples=250)
@given(slips(), st.sampled_from([None, "", "another value"]))
def test_no_one_letter_slip_in_a_protective_name_passes_in_silence(slip, value_of_the_option):
    module, name, typed = slip
    beside = {} if value_of_the_option is None else {name: value_of_the_option}

    assert typed in verdict(module, **beside, **{typed: "x"}), f"{typed} passed for {name}"


@pytest.mark.parametrize("value", ["", None, "ture", "prod"])
def test_a_teardown_confirm_that_is_not_true_or_false_is_refused(value):
    assert "neither true nor false" in verdict(DELETE, teardown_confirm=value)


@pytest.mark.parametrize("module", [REAP, CREATE])
def test_a_playbook_that_cannot_ask_refuses_teardown_confirm(module):
    assert "no plan to approve" in verdict(module, teardown_confirm=True)
    assert verdict(module, teardown_confirm="no") == ""


def test_every_protective_name_is_an_option():
    assert [name for name in PROTECTIVE if not any(takes(module, name) for module in MODULES)] == []


@pytest.mark.parametrize("module", [DELETE, REAP, CREATE])
@pytest.mark.parametrize(
    "word",
    [{"dry_run": "true"}, {"check": True}, {"check_mode": "yes"}, {"dryRun": "server"}, {"dry_rnu": 1}, {"noop": "1"}],
    ids=str,
)
def test_another_tools_word_for_a_preview_is_refused_only_when_it_asks_for_one(module, word):
    deletes = {"reap": True}

    assert "Did you mean --check" in verdict(module, **deletes, **word)
    assert verdict(module, **deletes, **dict.fromkeys(word, "False")) == ""
    assert verdict(module, **deletes, **word, ansible_check_mode=True) == ""
    assert verdict("cluster_info", **word) == verdict(REAP, **word) == ""


@pytest.mark.parametrize(
    ("module", "name", "value"),
    [
        (DELETE, "name_pattern", "ci-*"),
        (DELETE, "older_than", "7d"),
        (DELETE, "cluster_keys", []),
        (DELETE, "reap", "false"),
        (DELETE, "max_clusters", 0),
        (DELETE, "nodes_to_remove", ["prod-worker-0"]),
        (DELETE, "retain", "network"),
        (REAP, "cluster_name", "0"),
        (REAP, "cluster_namespace", "ci"),
        (REAP, "cluster_key", "ci/a"),
        (REAP, "cluster_maker", "kops"),
        (REAP, "plan_path", "plan.json"),
        (REAP, "require_approved_plan", "true"),
        (REAP, "before_delete_tasks", "backup.yml"),
        (CREATE, "plan_path", "plan.json"),
        (CREATE, "cluster_id", "x7k2p"),
    ],
)
def test_an_option_of_a_sibling_playbook_that_seems_to_narrow_this_one_is_honoured_or_refused(module, name, value):
    assert name in spec(module) or f"The variable {name} has no effect" in verdict(module, **{name: value})
    assert verdict(module, **{name: value}, ignore_variables=f"other, {name}") == ""


def test_the_variables_of_a_create_serve_its_delete_unless_retain_names_an_address():
    shared = {name: "x" for name in spec(CREATE) if name != "nodes_to_remove"}

    assert verdict(DELETE, **shared, max_clusters=5, reap=True) == ""
    assert "Did you mean retain_ids?" in verdict(DELETE, **{**shared, "retain": "203.0.113.70"})
    assert verdict(REAP, require_approved_plan=False, cluster_name="") == ""


@pytest.mark.parametrize("module", MODULES)
def test_no_option_of_the_collection_is_taken_for_a_slip(module):
    every_option = {name: "" for other in MODULES for name in spec(other) if name != "cluster_keys"}

    assert verdict(module, **every_option) == ""


@pytest.mark.parametrize(
    "variables",
    [
        {"cluster_names": ["a", "b"], "cluster_name": "ci-a"},
        {"clustername": "prod", "cluster_name": "prod"},
        {"retain_id": "a", "retain_ids": ["a", "b"]},
        {"cloud": "aws", "openstack_cloud": "production"},
        {"cluster_ip": "10.96.0.10", "cluster_cidr": "10.0.0.0/16", "management_port": 8443, "region_name": "eu"},
        {"check": {"rc": 0}, "plan": "gold", "preview": {"plan": {}}, "dry_runs": [], "dry_run": "none"},
        {"cloud_provider": "external", "openstack_cacert": "ca.pem", "dns_domain": "a", "images": ["a"], 7: "x"},
    ],
    ids=lambda variables: str(next(iter(variables))),
)
def test_a_users_own_variables_pass(variables):
    VariableGuard(DELETE, spec(DELETE), variables, variables.__getitem__).check()


def test_a_variable_that_is_no_suspect_is_never_evaluated():
    asked = []

    VariableGuard(DELETE, spec(DELETE), ["vault_token", "kube_version", "dry_run"], asked.append).check()

    assert set(asked) == {"dry_run"}


@pytest.mark.parametrize(
    ("module", "variables", "says"),
    [
        (DELETE, {"purge": True}, "Did you mean purge_cluster.yml?"),
        (DELETE, {"purge": "false"}, "Did you mean purge_cluster.yml?"),
        (REAP, {"purge": False, "reap": True}, "Only purge_cluster.yml reads it"),
        ("cluster_purge", {"reap": True}, "Did you mean purge?"),
        ("cluster_purge", {"purge": True, "reap": False}, "Only reap_clusters.yml reads it"),
        ("cluster_purge", {"pruge": True}, "Did you mean purge?"),
        ("cluster_purge", {"purge": True, "dry_run": True}, "Did you mean --check"),
        ("cluster_purge", {"purge": True, "teardown_confirm": True}, "A purge does not ask"),
        ("cluster_purge", {"purge": True, "retian_ids": "x"}, "Did you mean retain_ids?"),
    ],
)
def test_a_purges_switch_is_refused_elsewhere_and_other_switches_are_refused_in_a_purge(module, variables, says):
    assert says in verdict(module, **variables)


def test_another_word_for_protect_is_refused_only_when_it_asks_for_protection():
    assert "Did you mean protect?" in verdict(CREATE, deletion_protection=True)
    assert verdict(CREATE, deletion_protection=False, project="team-a") == ""
