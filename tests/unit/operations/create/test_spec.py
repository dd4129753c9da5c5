"""Parsing the variables and the cluster template of create."""

import json
from datetime import datetime, timedelta, timezone

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.domain.create import inventory_file, kubespray
from ansible_collections.clusterops.teardown.plugins.module_utils.domain.create.backend import CreatedCluster, Host
from ansible_collections.clusterops.teardown.plugins.module_utils.domain.create.expiry import needs_renewal
from tests.unit.operations.create.specs import spec_of

TEMPLATE = "image: 24.10\nflavor: small\nmaster_count: 3\nnode_groups:\n  - {name: gpu, flavor: big}\n"
KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f"


def shape(spec):
    return [(group.name, group.count, group.flavor, group.image) for group in spec.groups]


def test_a_templates_values_are_read_as_typed():
    spec = spec_of(cluster_template="{node_count: 010, flavor: 22_04, image: no, master_lb_enabled: yes}")

    assert shape(spec)[1] == ("worker", 10, "22_04", "no")
    with pytest.raises(Refusal, match="node_count takes a whole number"):
        spec_of(cluster_template='{"node_count": Infinity}')


def test_the_least_input_is_one_control_plane_server_and_one_worker():
    assert shape(spec_of(image="i", flavor="f")) == [("control-plane", 1, "f", "i"), ("worker", 1, "f", "i")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_variable_beats_the_template_and_a_blank_one_does_not(tmp_path, encoding):
    (tmp_path / "t.yml").write_bytes(TEMPLATE.replace("\n", "\r\n").encode(encoding))
    spec = spec_of(cluster_template=str(tmp_path / "t.yml"), flavor=" large ", master_count="", node_count=0)
    assert shape(spec) == [
        ("control-plane", 3, "large", "24.10"),
        ("worker", 0, "large", "24.10"),
        ("gpu", 1, "big", "24.10"),
    ]


def test_numbers_in_a_template_are_taken_as_typed(tmp_path):
    (tmp_path / "t.yml").write_text("node_count: 010\nflavor: 22_04\nimage: 0x10\nmaster_flavor: 1:30\n")
    spec = spec_of(cluster_template=str(tmp_path / "t.yml"), node_groups="[{name: gpu, count: 011}]")
    assert shape(spec) == [
        ("control-plane", 1, "1:30", "0x10"),
        ("worker", 10, "22_04", "0x10"),
        ("gpu", 11, "22_04", "0x10"),
    ]


def test_a_json_template_indented_with_tabs_reads(tmp_path):
    text = json.dumps({"node_count": 4, "node_groups": [{"name": "gpu"}]}, indent="\t")
    (tmp_path / "t.json").write_text(text)
    for template in (text, str(tmp_path / "t.json")):
        assert [group.count for group in spec_of(cluster_template=template).node_groups] == [4, 1]


def test_nested_aliases_are_refused_before_they_are_written_out(tmp_path):
    levels = [f"&a{n + 1} [{', '.join([f'*a{n}'] * 9)}]" for n in range(12)]
    bomb = f"[&a0 x, {', '.join(levels)}]"
    (tmp_path / "t.yml").write_text(f"node_groups: {bomb}")
    for variables in ({"cluster_template": str(tmp_path / "t.yml")}, {"node_groups": bomb}):
        with pytest.raises(Refusal, match="repeats too much through YAML aliases"):
            spec_of(**variables)


@pytest.mark.parametrize(
    ("name", "is_new", "told"),
    [("prod", True, "prod"), ("prod", False, None), ("no", True, None), ("{{x}}", True, None)],
)
def test_kubespray_is_told_a_plain_name_of_a_cluster_that_it_has_not_named_already(name, is_new, told):
    cluster = CreatedCluster([Host("node", "worker", address="192.0.2.1")], named_in_inventory=is_new)
    (host,) = kubespray.hosts_of(spec_of(cluster_name=name), cluster)
    assert (host["vars"].get("cluster_name"), host["vars"].get("dns_domain")) == (told, told and "cluster.local")


def test_false_and_an_empty_list_beat_the_template():
    template = {"master_lb_enabled": True, "allowed_cidrs": ["0.0.0.0/0"]}
    spec = spec_of(cluster_template=template, master_lb_enabled="No", allowed_cidrs=[])
    assert (spec.master_lb_enabled, spec.allowed_cidrs) == (False, ())


@pytest.mark.parametrize(
    "groups", [{"gpu": {"count": "2"}}, json.dumps([{"name": "gpu", "count": 2}]), "- name: gpu\n  count: 2"]
)
def test_node_groups_in_any_form(groups):
    assert shape(spec_of(node_groups=groups))[2][:2] == ("gpu", 2)


def test_lists_as_a_survey_sends_them():
    spec = spec_of(allowed_cidrs="192.0.2.7\r\n198.51.100.0/24, 2001:DB8::/32", retain="Network, api-floating-ip")
    assert spec.allowed_cidrs == ("192.0.2.7/32", "198.51.100.0/24", "2001:db8::/32")
    assert spec.retain == {"network", "api_floating_ip"}


def test_a_public_key_from_text_or_a_file(tmp_path):
    (tmp_path / "id.pub").write_text(f"\ufeff{KEY} me@home\r\n")
    assert (
        spec_of(ssh_public_key=str(tmp_path / "id.pub")).ssh_public_key
        == KEY
        == spec_of(ssh_public_key=KEY).ssh_public_key
    )


def test_tags_in_a_file_or_a_survey_are_taken_as_typed():
    spec = spec_of(resource_tags="code: 010\r\ncountry: no\r\nversion: 1.10\r\nyear: 2031\r\nbilled:")
    assert spec.resource_tags == {"code": "010", "country": "no", "version": "1.10", "year": "2031", "billed": ""}


@pytest.mark.parametrize(
    "typed",
    [
        {"team": "pay", "cost_center": 4711},
        "team=pay,cost_center=4711",
        "team = pay\r\ncost_center = 4711\r\n",
        ["team=pay", "cost_center=4711"],
    ],
)
def test_tags_and_labels_take_a_whole_number_and_key_value_pairs(typed):
    spec = spec_of(resource_tags=typed, node_labels=typed)
    assert spec.resource_tags == spec.node_groups[0].node_labels == {"team": "pay", "cost_center": "4711"}


@pytest.mark.parametrize("size", [1024, "1024", 1024.0, "1024G", "1024 GB", "1024Gi", "1024gib", "1T", "1 TiB"])
def test_a_size_may_have_a_unit(size):
    group = spec_of(root_volume_size=size, data_volumes=[{"name": "data", "size": size}]).control_plane
    assert (group.root_volume_size, group.data_volumes[0].size) == (1024, 1024)


def test_a_zone_may_be_named_by_a_number():
    spec = spec_of(availability_zones=[1, 2], node_groups=[{"name": "gpu", "availability_zone": 3}])
    assert (spec.control_plane.availability_zones, spec.node_groups[1].availability_zone) == (("1", "2"), "3")


def test_the_nearest_zone_or_zones_win_and_labels_stay_off_the_control_plane():
    spec = spec_of(
        cluster_template={"availability_zone": "old"},
        availability_zones="a, b",
        node_labels={"tier": "web"},
        node_groups=[{"name": "gpu", "availability_zone": "c", "node_taints": [{"key": "gpu", "effect": "NoExecute"}]}],
    )
    assert [(g.availability_zone, g.availability_zones, g.node_labels, g.node_taints) for g in spec.groups] == [
        ("", ("a", "b"), {}, ()),
        ("", ("a", "b"), {"tier": "web"}, ()),
        ("c", (), {"tier": "web"}, ("gpu:NoExecute",)),
    ]


def test_the_bastion_gets_no_user_data():
    assert [group.user_data for group in spec_of(bastion_enabled=True, user_data="join").groups] == ["join", "join", ""]


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"cluster_template": {"flavour": "x"}}, "no option 'flavour'.*Did you mean flavor"),
        ({"cluster_template": "{node_count: 1, node_count: 2}"}, "sets 'node_count' twice"),
        ({"cluster_template": "{user_data: hunter2"}, "not valid YAML or JSON at line 1"),
        ({"cluster_template": "/no/such.yml"}, "cannot read"),
        ({"cluster_template": ["a"]}, "cluster_template takes a dictionary"),
        (
            {"cluster_template": {"user_data": {"token": "hunter2"}}},
            "user_data takes cloud-init's text, but it is a dictionary",
        ),
        ({"node_count": "many"}, "node_count"),
        ({"cluster_template": "{node_count: 0x10}"}, "node_count"),
        ({"cluster_template": "{flavor: false}"}, "flavor takes the name or id of one flavor, but it is false"),
        ({"cluster_template": "{node_count: false}"}, "node_count takes a whole number, such as 3, but it is false"),
        ({"cluster_template": {"image": 24.1}}, "image was read as the number 24.1"),
        ({"node_groups": {"gpu": {"flavor": 2204}}}, "flavor was read as the number 2204"),
        ({"node_count": -1}, "count of worker is -1"),
        ({"master_count": 0}, "delete_cluster.yml"),
        ({"node_groups": "gpu"}, "node_groups takes a list of groups"),
        ({"node_groups": [{"name": "bastion"}]}, "cannot be named"),
        ({"node_groups": [{"name": "a"}, {"name": "a"}]}, "Entry 2"),
        ({"node_groups": [{"name": "worker", "count": 2}], "node_count": 3}, "differ"),
        ({"allowed_cidrs": "203.0.113.7/2"}, "no host bits"),
        ({"retain": "netwrok"}, "it takes api_floating_ip"),
        ({"expires_in": "8"}, "not a length of time"),
        ({"ssh_public_key": "-----BEGIN OPENSSH PRIVATE KEY-----\nhunter2"}, "is a private key"),
        ({"ssh_user": "-oProxyCommand=x"}, "not a user name"),
        ({"api_floating_ip": "192.0.2.1", "floating_ip_enabled": False}, "Drop one"),
        ({"availability_zone": ["a", "b"]}, "takes the name of one zone, but it is a list.*use availability_zones"),
        ({"node_groups": [{"name": "a", "availability_zone": [1]}]}, "entry of node_groups: availability_zone takes"),
        ({"availability_zone": "a", "availability_zones": ["a"]}, "Both availability_zone and availability_zones"),
        ({"allowed_cidrs": {"office": "192.0.2.0/24"}}, "takes a list of address ranges.*it is a dictionary"),
        ({"allowed_address_pairs": [{"ip_address": "10.0.0.0/8"}]}, "takes a list of address ranges"),
        ({"allowed_address_pairs": "0.0.0.0/0"}, "would open every port"),
        ({"protect": "maybe"}, "protect takes true or false, but it is 'maybe'"),
        ({"protect": True, "expires_in": "8h"}, "never deletes a protected cluster"),
        ({"server_group_policy": "apart"}, "takes one of soft-anti-affinity, anti-affinity"),
        ({"resource_tags": "team=a,b"}, "resource_tags takes a dictionary"),
        ({"resource_tags": "team=a,team=b"}, "sets team twice"),
        ({"resource_tags": ["team"]}, "resource_tags takes a dictionary"),
        ({"resource_tags": {"version": 1.1}}, "version was read as 1.1.*in quotes"),
        ({"cluster_template": {"resource_tags": {"country": False}}}, "country was read as false"),
        ({"resource_tags": {"Team": "a", "team": "b"}}, "only in case"),
        ({"resource_tags": {"Cluster-Owner": "other"}}, "which cluster a resource belongs to"),
        ({"resource_tags": {"note": "x cluster-expires=2020-01-01"}}, "which cluster a resource belongs to"),
        *(
            ({"resource_tags": tag}, "reads as a mark that keeps a resource")
            for tag in ({"keep": "yes"}, {"retain": "false"}, {"note": "do not delete"}, {"cluster-protected": ""})
        ),
        ({"data_volumes": {"name": "data", "size": 1}}, "data_volumes takes a list of volumes"),
        ({"master_data_volumes": [{"name": "etcd", "size": "500M"}]}, "size takes a whole number of GiB"),
        ({"root_volume_size": 1.5}, "root_volume_size takes a whole number of GiB"),
        ({"availability_zones": [1.1]}, "availability_zones was read as the number 1.1"),
        ({"data_volumes": [{"name": "a", "size": 1}, {"name": "a", "size": 1}]}, "Entry 2 of data_volumes cannot be"),
        ({"data_volumes": [{"name": "a"}]}, "needs a size"),
        ({"node_labels": {"tier": "a b"}}, "not a Kubernetes label"),
        ({"node_taints": ["dedicated=gpu"]}, "not a Kubernetes taint"),
    ],
)
def test_a_mistake_is_named_and_no_secret_is_quoted(variables, message):
    with pytest.raises(Refusal, match=message) as refusal:
        spec_of(**variables)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(("hours_left", "renewed"), [(7.9, False), (7, True), (9, True), (-1, True)])
def test_an_expiry_stands_only_while_it_is_nearly_the_wanted_one(hours_left, renewed):
    old = (datetime.now(timezone.utc) + timedelta(hours=hours_left)).isoformat()
    assert needs_renewal([old], spec_of(expires_in="8h")) is renewed
    assert needs_renewal([old], spec_of()) and not needs_renewal([], spec_of())


def test_someone_elses_inventory_is_not_overwritten(tmp_path):
    (tmp_path / "hosts.yml").write_text("all: {}\n")
    with pytest.raises(Refusal, match="was not written by this playbook"):
        inventory_file.read(tmp_path / "hosts.yml")
