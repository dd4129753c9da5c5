"""The TXT registry's parser, against marks written as external-dns writes them, and against noise."""

from __future__ import annotations

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ansible_collections.clusterops.teardown.plugins.module_utils.domain.dns import external_dns, own_mark
from ansible_collections.clusterops.teardown.plugins.module_utils.domain.dns.external_dns import Naming
from ansible_collections.clusterops.teardown.plugins.module_utils.domain.dns.model import RecordSet, Zone
from ansible_collections.clusterops.teardown.plugins.module_utils.domain.dns.owner_marks import OwnerMarks

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)
ZONE = Zone("z", "z", "example.test")
OURS = '"heritage=external-dns,external-dns/owner=elm"'
TOKENS = ["heritage", "external-dns", "external-dns/owner", "heritage=external-dns", "=", ",", '"', '" "', "\\", "elm"]
noise = st.lists(st.sampled_from(TOKENS) | st.text(max_size=3), max_size=12).map("".join)
label = st.lists(st.sampled_from(["a", "aaaa", "cname", "txt", "shop", "x1"]), min_size=1, max_size=3).map("-".join)
namings = st.builds(
    Naming, prefix=st.sampled_from(["", "r-", "r.", "a.b-", "%{record_type}-r."]), wildcard=st.just("w")
)
namings |= st.builds(Naming, suffix=st.sampled_from(["-r", ".r", "-r.s", "-%{record_type}"]), wildcard=st.just("w"))


def mark_name(host, kind, naming):
    host = naming.wildcard if host == "*" else host
    typed = "" if "%{record_type}" in naming.prefix + naming.suffix else f"{kind}-"
    return f"{naming.prefix}{typed}{host}{naming.suffix}.example.test".replace("%{record_type}", kind)


@pytest.mark.parametrize(
    ("value", "owner"),
    [
        (OURS, "elm"),
        (OURS.strip('"'), "elm"),
        ('"external-dns/owner=a=b,heritage=external-dns"', "a=b"),
        ('"heritage=external-dns"', ""),
        ('"heritage=external-dns,external-dns/owner=elm,external-dns/owner=oak"', ""),
        ('"heritage=external-dns2,external-dns/owner=elm"', None),
        ('"note=heritage=external-dns,external-dns/owner=elm"', None),
        ('"external-dns/owner=elm"', None),
        ('"v=spf1 -all"', None),
    ],
)
def test_the_owner_of_a_value(value, owner):
    assert external_dns.owner(value) == owner


@seeded
@given(st.text("abc.-_/=1", min_size=1), st.integers(0, 80))
def test_an_owner_is_read_back_wherever_the_value_is_cut_into_strings(owner, cut):
    text = f"heritage=external-dns,external-dns/owner={owner},external-dns/resource=ingress/a/b"

    assert external_dns.owner(f'"{text[:cut]}" "{text[cut:]}"') == owner


@seeded
@given(noise)
def test_noise_never_raises_and_never_invents_an_owner(value):
    if owner := external_dns.owner(value):
        assert f"external-dns/owner={owner}".translate({34: None, 32: None}) in value.translate({34: None, 32: None})
    assert own_mark.OwnMark.read(value) is None


@seeded
@given(label | st.just("*"), st.sampled_from(["a", "aaaa", "cname"]), namings, st.sets(label, max_size=4))
def test_a_mark_covers_its_record_and_no_neighbour(host, kind, naming, neighbours):
    ours = RecordSet(ZONE, f"{host}.example.test", kind.upper(), ("x",))
    others = [RecordSet(ZONE, f"{other}.example.test", "A", ("x",)) for other in neighbours - {host}]
    holder = RecordSet(ZONE, mark_name(host, kind, naming), "TXT", (OURS,))

    (mark,) = OwnerMarks([ours, holder, *others], naming).all

    assert mark.covers == [ours]


@seeded
@given(
    label | st.just("*"),
    st.sampled_from(["a", "aaaa", "cname"]),
    st.builds(Naming, prefix=st.sampled_from(["r", "r.", "r.s.t.", "r.s.%{record_type}-", "%{record_type}-r."]))
    | st.builds(Naming, suffix=st.sampled_from(["r", ".r", "-r.s", "-.%{record_type}", ".%{record_type}.r"])),
)
def test_under_any_affix_that_was_not_given_a_mark_still_leads_to_its_record(host, kind, naming):
    ours = RecordSet(ZONE, f"{host}.example.test", kind.upper(), ("x",))
    holder = RecordSet(ZONE, mark_name(host, kind, replace(naming, wildcard="w")), "TXT", (OURS,))

    (mark,) = OwnerMarks([ours, holder], Naming()).all

    assert [*mark.covers, *mark.may_cover] == [ours]


@seeded
@given(st.text(st.characters(codec="utf-8"), min_size=1, max_size=200) | noise.filter(bool))
def test_our_mark_holds_any_name_and_external_dns_never_takes_it(cluster):
    value = own_mark.OwnMark(cluster, "0").value()

    assert own_mark.OwnMark.read(value).cluster == cluster
    assert external_dns.owner(value) is None
    assert max(map(len, value.split('"'))) <= 255
