from __future__ import annotations

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import AccessFault
from ansible_collections.clusterops.teardown.plugins.module_utils.domain.dns import names
from ansible_collections.clusterops.teardown.plugins.module_utils.domain.dns.batches import ChangeQuota, split
from ansible_collections.clusterops.teardown.plugins.module_utils.domain.dns.model import Edit, RecordSet, Zone
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.clouddns.client.credentials import (
    GoogleLogin,
)


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        (" API.Example.Test. ", "api.example.test"),
        ("*.Bücher.test", "*.xn--bcher-kva.test"),
        ("bu\u0308cher\u3002test\u3002", "xn--bcher-kva.test"),
    ],
)
def test_a_name_has_one_spelling(typed, name):
    assert names.parse(typed) == name


@pytest.mark.parametrize(
    "typed", ["", ".", "a..b", "-a.b", "a b.c", "a.*.b", "a" * 64, "a." * 128, "192.0.2.1", "☃-.b"]
)
def test_what_is_no_name_is_refused(typed):
    assert names.parse_or_none(typed) is None


def deletion(size):
    return [Edit(RecordSet(Zone("z", "z", "test"), "a.test", "TXT", ("x" * size,)), None)]


def test_bulky_and_slim_units_are_mixed_so_that_neither_limit_wastes_a_change():
    changes = split([deletion(40)] * 4 + [deletion(1)] * 4, ChangeQuota(deletions=4, data_bytes=100))

    assert [len(change) for change in changes] == [4, 4]


def test_a_unit_above_the_quota_goes_last_and_alone():
    assert split([deletion(200), deletion(1)], ChangeQuota(data_bytes=100)) == [deletion(1), deletion(200)]


def test_a_token_is_never_sent_unencrypted_beyond_loopback():
    with pytest.raises(AccessFault, match="Use https"):
        GoogleLogin.parse({"dns_project": "p", "dns_access_token": "t", "dns_endpoint": "http://dns.example.test"})
