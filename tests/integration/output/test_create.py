"""The preview, diff and causes of create, and an address in a teardown's diff."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.provider import Context
from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.create.result import (
    as_result,
    refused_result,
)
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.create.scale_down import CannotShrink
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.dns.cluster_records import publish
from tests.integration.create.clusters import LEAST, PRIVATE, attempt, create, named, servers
from tests.integration.magnum import product as magnum_product
from tests.integration.teardown.runs import preview, release
from tests.lab.clusters import extras, magnum


def shown(outcome):
    """The summary with single spaces, and the diff's two sides as lines."""
    result = as_result(outcome)
    print("\n".join(result.values["summary"]))
    return " ".join(" ".join(result.values["summary"]).split()), *(side.splitlines() for side in result.diff.values())


def test_a_preview_of_ten_nodes_fits_a_screen_and_says_what_each_group_gets_once(fast):
    groups = [{"name": "gpu", "count": 2, "flavor": "medium", "root_volume_size": 20}]
    outcome = create(check_mode=True, master_count=3, node_count=5, node_groups=groups, allowed_cidrs="192.0.2.0/24")

    text, before, after = shown(outcome)

    assert len(as_result(outcome).values["summary"]) <= 34
    assert text.startswith(f"Cluster prod on lab, region RegionOne, project {fast.project.name} Preview: nothing")
    assert f"Will be created ({len(outcome.changes)})" in text
    assert [text.count(fact) for fact in ("flavor medium (", "volume (20 GiB)", "image lab-image")] == [1, 1, 2]
    assert [host.name for host in outcome.cluster.hosts if host.name not in text] == []
    assert "tcp 22 from 192.0.2.0/24" in text and "10.6.0.0/24" in text
    assert before == [] and len(after) == len(outcome.changes) and "volume prod-gpu-1-root: 20 GiB" in after


def test_a_changed_value_is_shown_before_and_after(fast):
    create(allowed_cidrs="192.0.2.0/24", dns_nameservers="192.0.2.1", expires_in="1h")
    old = servers(fast.project)["prod-control-plane-0"]["metadata"]["cluster-expires"]
    wanted = {"allowed_cidrs": "198.51.100.0/24", "dns_nameservers": "192.0.2.2", "expires_in": "9h"}

    text, before, after = shown(create(check_mode=True, **wanted))

    assert "dns_nameservers: 192.0.2.1 -> 192.0.2.2" in text and f"cluster-expires: {old} -> 20" in text
    assert "remove rule tcp 22 from 192.0.2.0/24" in text and "add rule tcp 22 from 198.51.100.0/24" in text
    assert "listener prod-api: allowed_cidrs 10.6.0.0/24, 192.0.2.0/24" in before
    assert "listener prod-api: allowed_cidrs 10.6.0.0/24, 198.51.100.0/24" in after


def test_the_users_address_on_a_departing_node_is_shown_as_detached(fast):
    create(master_lb_enabled=False, node_count=1)
    address = fast.build.floating_ip(named(fast.snapshot("port"), "port", "prod-worker-0")["id"])
    name = f"floating IP {fast.build.address(address)}"

    for check_mode in (True, False):
        text, before, after = shown(create(check_mode=check_mode, node_count=0))

        assert f"= {name} it is not the cluster's;" in text and "server prod-worker-0" in before
        assert after == [f"{name}: detached"] and any(line.startswith(f"{name}: attached to port") for line in before)
    assert fast.record(address)["port_id"] is None


def test_a_teardowns_diff_shows_a_retained_address_that_is_detached_and_one_that_is_released(fast):
    prod = fast.load("capo")
    fast.build.tag("floatingips", prod.api_floating_ip, "retain")

    def sides(result, address):
        return [line for side in result.report.as_diff().values() for line in side.splitlines() if address in line]

    before, after = sides(preview(), prod.api_floating_ip)
    assert ", attached to " in before and after.endswith(", detached")
    released = release(check=True, cluster_name="prod", id=prod.web_floating_ip, floating_ip_mode="disassociate")
    assert sides(released, prod.web_floating_ip)[1].endswith(", released")


def test_each_node_that_cannot_go_is_one_cause(fast):
    create(**{**PRIVATE, "node_count": 2})
    locked, kept = (servers(fast.project)[f"prod-worker-{number}"] for number in (0, 1))
    fast.edit(locked["id"], locked=True)
    fast.edit(kept["id"], metadata={**kept["metadata"], "retain": "true"})

    with pytest.raises(CannotShrink) as refusal:
        attempt(node_count=0)

    result = refused_result(refusal.value)
    causes = {cause["resource"]["id"]: cause["type"] for cause in result.values["causes"]}
    assert causes == {locked["id"]: "obstacle", kept["id"]: "retained"}
    assert "\n".join([*result.values["summary"], result.failure_after_summary]).count(locked["id"]) == 1


def test_a_failed_create_is_the_cause_of_what_waited_for_it(fast):
    fast.on("neutron", "POST", "/networks").answer(403)

    (cause,) = as_result(attempt(**PRIVATE)).values["causes"]

    assert (cause["type"], cause["resource"]["name"]) == ("failed", "prod-network")
    assert {blocked["kind"] for blocked in cause["blocks"]} == {"subnet", "port", "server"}


def test_a_magnum_preview_shows_the_template_flavors_and_counts(fast):
    magnum.template(fast.build)
    given = {"cluster_backend": "magnum", "magnum_template": "kubernetes", "flavor": "medium"}

    text, _, _ = shown(magnum_product.create(True, **given, node_count=2, node_groups=[{"name": "gpu", "count": 4}]))
    assert "image lab-image, 1 control-plane node of flavor medium, 2 workers of flavor medium" in text
    assert "gpu 4 nodes" in text

    magnum_product.create(**given, node_count=2)
    text, before, after = shown(magnum_product.create(True, **given, node_count=3))
    assert "nodes in default-worker: 2 -> 3" in text and (before[0][-1], after[0][-1]) == ("2", "3")


def test_a_preview_lists_the_dns_records_of_addresses_that_do_not_exist_yet(fast, playbook):
    zone = fast.record(extras.zone(fast.build, "example"))["name"]
    given = {"cluster_name": "prod", "cluster_domain": f"prod.{zone}", "bastion_enabled": True, **LEAST}

    run = playbook("create_cluster.yml", env=fast.project.env, check=True, diff=True, **given)

    assert run.rc == 0 and fast.writes() == []
    for host in ("api", "api.internal", "bastion"):
        assert run.text.count(f"+ A record {host}.prod.{zone.rstrip('.')} (known after the run); TTL 60") == 1


def test_a_preview_can_use_only_a_template_that_it_would_have_made(fast, playbook):
    magnum.template(fast.build, "old")

    def task(module, **options):
        return {f"clusterops.teardown.{module}": {"openstack_cloud": "lab", **options}, "register": "last"}

    def refused(name, **keywords):
        cluster = task("magnum_cluster", cluster_name="prod", magnum_template=name)
        return {**cluster, **keywords, "failed_when": "'No cluster template is named' not in last.msg | default('')"}

    tasks = [
        task("magnum_cluster_template", name="New", image="lab-image", master_lb_enabled=True),
        task("magnum_cluster", cluster_name="prod", magnum_template="{{ last.template.uuid }}", master_count=3),
        task("cluster_infrastructure", cluster_name="dev", cluster_backend="magnum", magnum_template="New"),
        task("magnum_cluster_template", name="old", state="absent"),
        refused("old"),
        refused("misspelt"),
        refused("New", check_mode=False),
    ]

    run = playbook.tasks(tasks, env=fast.project.env, check=True)

    assert (run.rc, run.changed, fast.writes()) == (0, 4, [])


def test_a_dns_record_that_changes_shows_both_targets_and_only_a_preview_takes_pending(fast):
    domain = "prod." + fast.record(extras.zone(fast.build, "example"))["name"]

    def published(target, check=False):
        options = {
            "openstack_cloud": "lab",
            "cluster_name": "prod",
            "cluster_domain": domain,
            "api_addresses": [target],
        }
        return " ".join(" ".join(publish(Context.start(Request.parse(options, check))).summary_lines(check)).split())

    assert published("192.0.2.1").startswith("DNS records created (1)")
    assert "192.0.2.1 -> 192.0.2.2; TTL 60;" in published("192.0.2.2", check=True)
    assert published("192.0.2.1") == "The cluster's DNS records are up to date."
    with pytest.raises(Refusal, match="cannot point at 'pending'"):
        published("pending")
