"""Reading OpenShift's metadata.json."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.makers.openshift.install import stem_of_name
from ansible_collections.clusterops.teardown.plugins.module_utils.makers.openshift.metadata import (
    OpenShiftMetadata,
    request_with_metadata,
)

PASSWORD = "hush-4711"
TEXT = json.dumps({"clusterName": "prod", "infraID": "prod-x7k2q", "vsphere": {"password": PASSWORD}}, indent=2)
SPLICES = [b"[" * 5000, b"9" * 5000, b"null", b'"', b"\\ud800", b"\\u0000", b"\xff\xfe", b"{}"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "metadata.json"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_it_reads_the_same_however_it_was_saved(path, encoding, line_end):
    path.write_bytes(TEXT.replace("\n", line_end).encode(encoding))

    for named in (path, path.parent):
        request = request_with_metadata({"cluster_metadata": str(named)})

        assert (request.name, request.cluster_id) == ("prod", "prod-x7k2q")
        assert PASSWORD not in repr((request, request.settings.of(OpenShiftMetadata)))


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (TEXT[:-8], {}, "not valid JSON"),
        ("", {}, "not valid JSON"),
        (f"[{TEXT}]", {}, "no usable clusterName"),
        (TEXT.replace("prod-x7k2q", ""), {}, "no usable infraID"),
        (TEXT.replace('"prod-x7k2q"', json.dumps({"password": PASSWORD})), {}, "no usable infraID"),
        (TEXT, {"cluster_name": "prod-2"}, "cluster_name is 'prod-2'"),
        (TEXT, {"cluster_id": "prod-bbbbb"}, "cluster_id is 'prod-bbbbb'"),
    ],
)
def test_a_broken_or_contradicted_file_is_refused_without_quoting_it(path, text, options, cause):
    path.write_text(text)

    with pytest.raises(Refusal, match=cause) as refusal:
        request_with_metadata({"cluster_metadata": str(path), **options})

    assert "hush" not in str(refusal.value)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.integers(0, len(TEXT)), st.integers(0, 30), st.binary(max_size=3) | st.sampled_from(SPLICES))
def test_a_file_with_any_bytes_spliced_in_is_read_as_written_or_refused(tmp_path_factory, start, length, spliced):
    path, data = tmp_path_factory.getbasetemp() / "spliced.json", TEXT.encode()
    path.write_bytes(data[:start] + spliced + data[start + length :])

    try:
        request = request_with_metadata({"cluster_metadata": str(path)})
    except Refusal as refusal:
        assert "cluster_metadata" in str(refusal) and "hush" not in str(refusal)
    else:
        assert request.cluster_id == json.loads(path.read_bytes())["infraID"].strip()


@pytest.mark.parametrize(
    ("name", "stem"),
    [("prod", "prod"), ("a._b--c", "a-b-c"), ("a" * 30, "a" * 21), ("a" * 20 + "-b", "a" * 20)],
)
def test_a_name_becomes_the_stem_that_the_installer_makes_of_it(name, stem):
    assert stem_of_name(name) == stem
