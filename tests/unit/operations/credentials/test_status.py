"""The status record's parser. Whatever a file holds, it is read as written or refused."""

from __future__ import annotations

import copy
import json
import random
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.provider import Context
from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.credentials import status

# Format 1 as it is stored. Later versions must go on reading it.
RECORD = {
    "format": 1,
    "cluster": {"name": "prod", "namespace": ""},
    "provisioning_began": True,
    "places": {"openstack": {"endpoint": "https://keystone.example:5000", "region": "", "project": "alpha"}},
    "condition": {
        "type": "AuthenticationFailure",
        "status": "False",
        "reason": "PlatformAuthSuccess",
        "message": "The credentials for openstack passed the check.",
        "lastProbeTime": "2026-03-02T08:00:00Z",
        "lastTransitionTime": "2026-02-11T08:00:00Z",
    },
}
TEXT = json.dumps(RECORD, indent=2)
ODD_VALUES = [
    None,
    True,
    0,
    1,
    2,
    1.0,
    "",
    "false",
    "True",
    "\ud800",
    "0001-01-01T00:00+23",
    "9999-12-31",
    [],
    [[]],
    {},
    {"": 0},
]


def test_format_one_is_read_and_written_back_the_same():
    assert status.parse(RECORD).as_dict() == RECORD


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_record_saved_on_windows_reads_the_same(tmp_path, encoding):
    (tmp_path / "s").write_bytes(TEXT.replace("\n", "\r\n").encode(encoding))

    assert status.read(tmp_path / "s") == status.parse(RECORD)


def test_a_later_format_is_refused(tmp_path):
    (tmp_path / "s").write_text(json.dumps({**RECORD, "format": 2}))

    with pytest.raises(Refusal, match="not in format 1"):
        status.read(tmp_path / "s")


def damaged_bytes(dice):
    data = bytearray(TEXT.encode())
    for _ in range(dice.randint(1, 3)):
        at = dice.randrange(len(data) + 1)
        data[at : at + dice.choice([0, 1, 1, 5, 900])] = dice.choice(
            [b"", dice.randbytes(1), b'"', b"[" * 2000, b"9" * 5000]
        )
    return bytes(data)


def damaged_values(dice):
    document = copy.deepcopy(RECORD)
    holder = dice.choice(
        [
            document,
            document,
            document["cluster"],
            document["condition"],
            document["places"],
            *document["places"].values(),
        ]
    )
    key = dice.choice(sorted(holder))
    holder[key] = dice.choice(ODD_VALUES)
    if dice.random() < 0.2:
        del holder[key]
    return json.dumps(document).encode()


@pytest.mark.parametrize("damage", [damaged_bytes, damaged_values])
def test_no_damage_crashes_the_parser_or_turns_began_into_never_began(tmp_path, damage):
    dice, path, outcomes = random.Random(20260302), tmp_path / "s", set()
    for _ in range(1500):
        data = damage(dice)
        path.write_bytes(data)
        try:
            record = status.read(path)
        except Refusal as refusal:
            assert str(path) in str(refusal)
            outcomes.add("refused")
            continue
        outcomes.add("read")
        assert record.provisioning_began is not False, data
        assert status.parse(json.loads(json.dumps(record.as_dict()))) == record, data

    assert outcomes == {"read", "refused"}


def test_a_check_that_is_under_way_cannot_undo_a_create_that_begins(tmp_path):
    context = Context.start(Request.parse({"cluster_name": "prod", "status_path": tmp_path / "s"}))

    with ThreadPoolExecutor(1) as pool:

        def slow_check(record):
            wait([pool.submit(status.record_provisioning_began, context)], timeout=0.2)
            return record

        status.update(context, slow_check)

    assert status.read(tmp_path / "s").provisioning_began is True
