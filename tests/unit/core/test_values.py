"""Marks and values as people type them."""

from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ansible_collections.clusterops.teardown.plugins.module_utils.core import marks, text
from ansible_collections.clusterops.teardown.plugins.module_utils.core.cluster import Cluster
from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.core.file_output import check_writable
from ansible_collections.clusterops.teardown.plugins.module_utils.core.files import read_json
from ansible_collections.clusterops.teardown.plugins.module_utils.core.model import Ref, Resource
from ansible_collections.clusterops.teardown.plugins.module_utils.core.planning.retention import retaining_mark
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.core.timing import retry_after

TODAY = date(2030, 6, 15)
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)


def resource(**fields):
    return Resource("memory", Ref("thing", "1"), **fields)


@pytest.mark.parametrize(
    ("tag", "stays"),
    [
        ("retain", True),
        (" Retain = TRUE ", True),
        ("retain=", True),
        ("retain:true", True),
        ("retain=off", True),
        ("retain=False", False),
        ("retain=0", False),
        ("retained", False),
        ("retain-until=2030-06-15", True),
        ("retain_until=2030-06-15", True),
        ("retain-until=2030-06-14", False),
        ("retain-until=2030-06-14T23:00:00-05:00", True),
        ("retain-until=14/06/2030", True),
        ("retain-until=2030-02-30", True),
        ("retain-until", True),
    ],
)
def test_a_retain_mark_reads_as_meant(tag, stays):
    assert bool(retaining_mark(resource(tags=(tag,)), TODAY)) == stays


@pytest.mark.parametrize(
    ("description", "stays"),
    [
        ("retain", True),
        ("cluster-owner=prod retain", True),
        ("db, retain=true", True),
        ("do not retain", False),
        ("retain: yes", True),
        ("Retain = no", False),
    ],
)
def test_in_a_description_a_bare_retain_counts_only_outside_prose(description, stays):
    assert bool(retaining_mark(resource(description=description), TODAY)) == stays


@pytest.mark.parametrize(
    "value", [["a", "b"], "a, b", "a\r\nb\r\n", "\ufeffa,b,", "['a', 'b']", "- a\n- b", ["a,b", " a"]]
)
def test_a_list_reads_the_same_however_it_was_typed(value):
    assert text.items(value) == ("a", "b")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"cluster_name": " "}, "cluster_name is empty"),
        ({"cluster_name": "team/prod"}, "cluster_name=prod and cluster_namespace=team"),
        ({"cluster_name": "prod-*"}, "not a list or a pattern"),
        ({"cluster_name": "prod", "teardown_timeout": 0}, "teardown_timeout is 0"),
        ({"cluster_name": "prod", "floating_ip_mode": "keep"}, "auto, disassociate, delete"),
    ],
)
def test_a_bad_request_names_its_cause(options, cause):
    with pytest.raises(Refusal, match=cause):
        Request.parse(options)


def test_long_names_that_differ_only_at_the_end_are_shortened_differently():
    first, second = (marks.shortened("x" * 60 + end, marks.SHORT_VALUE) for end in "ab")
    assert first != second
    assert len(f"{marks.RELEASED}={first}") == 60


def test_control_characters_are_spelt_out():
    assert text.printable("a\x1b[2J\nb\u202e é") == r"a\x1b[2J\nb\u202e é"


@pytest.mark.parametrize(
    ("header", "seconds"), [("2", 2), (None, 0), ("soon", 0), ("Wed, 21 Oct 2015 07:28:00 GMT", 0)]
)
def test_retry_after(header, seconds):
    assert retry_after(header) == seconds


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_reads_the_same_as_windows_saves_it(tmp_path, encoding):
    (tmp_path / "file").write_bytes('{\r\n"name": "café"}\r\n'.encode(encoding))
    assert read_json(tmp_path / "file", "option") == {"name": "café"}


def test_file_errors_name_the_place_and_quote_nothing(tmp_path):
    (tmp_path / "file").write_text('{"password": hunter2}')
    with pytest.raises(Refusal, match="line 1, column 14") as refusal:
        read_json(tmp_path / "file", "option")
    assert "hunter2" not in str(refusal.value)
    with pytest.raises(Refusal, match="report_path: cannot write"):
        check_writable(tmp_path / "file" / "report.json", "report_path")


@seeded
@given(st.text(min_size=1), st.text(), st.text())
def test_any_identity_survives_being_written_as_a_mark(name, namespace, cluster_id):
    key = Cluster(name, namespace, cluster_id).key
    for written in (key, key.replace("/", ":")):
        read = Cluster.from_key(marks.in_description(f"text {marks.OWNER}={written} more")[0].value)
        assert (read.name, read.namespace, read.id) == (name, namespace, cluster_id)
    of_kops = Cluster(name, maker="kops", origin="kops")
    assert Cluster.from_key(of_kops.key) == Cluster.from_key(of_kops.key.replace("/", ":")) == of_kops


@seeded
@given(st.sampled_from(sorted(marks.OUR_KEYS)), st.text() | st.from_regex(r"\d{4}-\d\d-\d\dT\d\d:\d\d[+-]\d{4}"))
def test_any_mark_can_be_read_and_a_date_that_cannot_means_stay(key, value):
    thing = resource(tags=(f"{key}={value}", value), description=value, metadata={value: value})
    stays = retaining_mark(thing, TODAY)
    assert isinstance(marks.is_protected(thing), bool)
    if key == marks.RETAIN_UNTIL and text.moment(value) is None:
        assert stays
