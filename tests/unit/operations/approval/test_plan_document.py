from __future__ import annotations

import copy
import json
from datetime import datetime, timedelta, timezone

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from ansible_collections.clusterops.teardown.plugins.module_utils.core.cluster import Cluster
from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.core.model import Outcome, Ref
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.approval.approver import Approver
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.approval.document import (
    PlanItem,
    SavedPlan,
    read_plan,
)

NOW = datetime(2030, 1, 1, tzinfo=timezone.utc)
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)
awkward = st.lists(
    st.text(max_size=3)
    | st.sampled_from(["{{", "#jinja2:", "%7B", "****", "\ud800", "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"])
).map("".join)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | st.datetimes() | st.dates(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3) | st.integers(), inner, max_size=2),
    max_leaves=4,
)


def plan(name="prod"):
    items = (
        PlanItem(Ref("keypair", name), name, Outcome.DELETED, "b1"),
        PlanItem(Ref("floating_ip", "f1"), "203.0.113.70", Outcome.RELEASED, "b2"),
    )
    places = {"openstack": {"endpoint": "https://cloud.example.org", "project": name}}
    return SavedPlan(Cluster(name, "team"), places, NOW, NOW + timedelta(days=1), items)


def assert_same_or_refused(value):
    try:
        assert read_plan(value) == plan()
    except Refusal as refusal:
        assert "approved_plan" in str(refusal)


def slots(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from slots(node[key])


@seeded
@given(awkward)
def test_any_name_comes_back_whole_and_is_never_a_template(name):
    document = plan(name).as_dict()

    assert read_plan(json.dumps(document)) == plan(name)
    texts = [node[key] for node, key in slots(document) if isinstance(node[key], str)]
    assert [text for text in texts if "{" in text or text.startswith("#jinja2:")] == []


@seeded
@given(st.data())
def test_a_plan_with_any_part_changed_is_the_same_plan_or_refused(data):
    document = copy.deepcopy(plan().as_dict())
    node, key = data.draw(st.sampled_from(list(slots(document))))
    if data.draw(st.booleans()):
        del node[key]
    else:
        node[key] = data.draw(values)

    assert_same_or_refused(document)


@seeded
@given(st.integers(1, 700), st.integers(0, 40), st.text(max_size=3))
def test_a_plan_with_any_text_spliced_in_is_the_same_plan_or_refused(start, length, text):
    whole = json.dumps(plan().as_dict())

    assert_same_or_refused(whole[:start] + text + whole[start + length :])


@seeded
@given(values.filter(lambda value: not isinstance(value, str)))
def test_anything_else_is_refused(value):
    with pytest.raises(Refusal):
        read_plan(value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_again_by_an_editor_is_the_same_plan(tmp_path, encoding):
    text = json.dumps(plan().as_dict(), indent=4, sort_keys=True).replace("\n", "\r\n")
    (tmp_path / "plan.json").write_bytes(text.encode(encoding))

    assert read_plan(f" {tmp_path}/plan.json\n") == plan()


def test_a_plan_pasted_as_yaml_with_bare_times_is_the_same_plan():
    for spelt in (yaml.safe_load("2030-01-01T00:00:00Z"), "2030-01-01T00:00:00+00:00"):
        assert read_plan({**plan().as_dict(), "created_at": spelt}) == plan()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "has format 2"),
        ({"expires_at": "2999-01-01T00:00:00Z"}, "is damaged"),
        ({"checksum": "sha256:ab********cd"}, "masked by no_log"),
        ({"format": "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"}, "masked by no_log"),
        ({"resources": []}, "a report, not a plan"),
    ],
)
def test_the_refusal_names_the_cause(change, message):
    with pytest.raises(Refusal, match=message):
        read_plan({**plan().as_dict(), **change})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"require_approved_plan": True}, "there is no approved_plan"),
        ({"require_approved_plan": True, "approved_plan": " "}, "there is no approved_plan"),
        ({"plan_path": "plan.json"}, "this run is not a preview"),
        ({"approved_plan": {}}, "is not a plan"),
        ({"approved_plan": False}, "is not a plan"),
        ({"approved_plan": "/no/such/plan.json"}, "cannot read"),
        ({"plan_lifetime": "24"}, "not a length of time"),
    ],
)
def test_a_run_that_was_meant_to_be_held_back_does_not_start(options, message):
    with pytest.raises(Refusal, match=message):
        Approver(Request.parse({"cluster_name": "prod", **options}))


def as_awx_passes(value):
    """Ansible reads each string that AWX has tagged as if it had no quotes."""
    if isinstance(value, dict):
        return {key: as_awx_passes(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [as_awx_passes(inner) for inner in value]
    if not isinstance(value, str):
        return value
    loader = yaml.SafeLoader("")
    return loader.construct_object(yaml.ScalarNode(loader.resolve(yaml.ScalarNode, value, (True, False)), value))


@seeded
@given(
    st.sampled_from(["", "007", "no", "Off", "1.10", "1e+3", "0x_", "=", "<<", "*", "~", "2030-02-30", "1:30", "-.inf"])
    | st.text("01789.-+:_exb", max_size=5)
)
def test_a_plan_survives_awx_whatever_its_names_look_like_in_yaml(name):
    assert read_plan(as_awx_passes(plan(name).as_dict())) == plan(name)
