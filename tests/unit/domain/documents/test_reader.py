"""The one reader of YAML and JSON."""

import base64
import json

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.core.files import is_content, read_json
from ansible_collections.clusterops.teardown.plugins.module_utils.domain.documents.reader import (
    parse_document,
    parse_documents,
    read_document,
)

DOCUMENT = {"name": "café", "count": 3, "groups": [{"on": True}]}
KUBECONFIG = "apiVersion: v1\nusers:\n- name: admin\n  user:\n    token: s3cret\n" * 3
CONTENTS = [
    KUBECONFIG,
    KUBECONFIG.replace("\n", " "),
    base64.b64encode(KUBECONFIG.encode()).decode(),
    '{"infraID": "s3cret"}',
    {"private_key": "s3cret"},
    "-----BEGIN PRIVATE KEY----- s3cret -----END PRIVATE KEY-----",
    "export OS_PASSWORD=s3cret",
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text", ["name: café\ncount: 3\ngroups:\n- on: true\n", json.dumps(DOCUMENT, indent="\t", ensure_ascii=False)]
)
def test_yaml_and_json_with_tabs_read_the_same_however_they_were_saved(tmp_path, text, encoding):
    (tmp_path / "file").write_bytes(text.replace("\n", "\r\n").encode(encoding))

    assert read_document(tmp_path / "file", "option") == DOCUMENT


@pytest.mark.parametrize(
    "typed", ["010", "1.10", "22_04", "0x1F", "12:30", "+3", "1.5e+3", "2024-01-01", "=", "NO", "on"]
)
def test_a_value_that_yaml_would_respell_stays_as_typed(typed):
    assert parse_document(f"a: {typed}", "option") == {"a": typed}


def test_plain_numbers_are_numbers_and_json_keeps_its_zeros():
    assert parse_document("[3, -1, 0.5, x]", "option") == [3, -1, 0.5, "x"]
    assert parse_document("[3, 0.5, 1.10]", "option") == [3, 0.5, "1.10"]


def test_merge_keys_may_override_and_empty_documents_are_dropped():
    text = "---\n---\na: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}\n---\nc: 1\n"

    assert parse_documents(text, "option") == [{"a": {"x": 1, "y": 2}, "b": {"x": 1, "y": 3}}, {"c": 1}]


def bomb(level):
    return "a0: &a0 {k: s3cret}\n" + "".join(
        f"a{n}: &a{n} {level.format(', '.join([f'*a{n - 1}'] * 9))}\n" for n in range(1, 30)
    )


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("clouds:\n  openstack: s3cret\n" * 2, "sets 'clouds' twice, at lines 1 and 3, and both hold 'openstack'"),
        ("- {1: s3cret, '1': b}", "sets '1' twice"),
        ('{"a": {"b": "s3cret", "b": 2}}', "sets 'b' twice"),
        (bomb("[{}]"), "repeats too much"),
        (bomb("{{<<: [{}]}}"), "repeats too much"),
        ("&a [s3cret, *a]", "an alias holds itself"),
        ("- " * 1000, "nested too deeply"),
        ("a: s3cret\n---\nb: 1", "holds 2 YAML documents"),
        ("a: 1\nb: !s3cret x", "not valid YAML or JSON at line 2"),
        ('{\n\t"a": "s3cret"\n\t"b": 1}', "not valid YAML or JSON at line 3"),
        ("a: s3cret é".encode("latin-1"), "not UTF-8 at byte 10"),
        ("a: s3cret\x1b", "control character"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_is_refused_by_its_cause_and_never_quoted(data, message):
    with pytest.raises(Refusal, match=message) as refused:
        parse_document(data, "option")

    assert "s3cret" not in str(refused.value)


@pytest.mark.parametrize("read", [read_document, read_json])
@pytest.mark.parametrize("content", CONTENTS, ids=range(len(CONTENTS)))
def test_content_given_for_a_path_is_not_echoed(read, content):
    with pytest.raises(Refusal) as refused:
        read(content, "option")

    assert refused.value.cause == "option holds a file's content, not a path."


@pytest.mark.parametrize("path", ["~/my secrets/token.json", "out/cluster=prod/12:30 (1).html", "/a" * 100, "x.yml\n"])
def test_an_unusual_path_is_still_a_path(path):
    assert not is_content(path)
