"""Every resource has one place in the account, and what a teardown gives back is what its preview deletes."""

from __future__ import annotations

import random
from collections import Counter
from functools import partial

import pytest

from tests.integration.fleet.product import account, by_key, find, having, network, ours, quotas, reap, rows
from tests.integration.teardown.runs import delete, preview, small
from tests.lab.clusters import extras
from tests.lab.clusters.build import Build
from tests.lab.clusters.capo import capo
from tests.lab.clusters.gardener import gardener
from tests.lab.clusters.kubespray import kubespray
from tests.lab.clusters.tagged import tagged
from tests.lab.clusters.workloads import csi_volume, ingress, service

pytestmark = pytest.mark.fast_tier

COUNTED = ("server", "floating_ip", "volume", "load_balancer", "network")
TOTAL_OF_KIND = {
    **{kind: f"{kind}s" for kind in ("server", "volume", "load_balancer", "network", "subnet", "router", "snapshot")},
    "floating_ip": "addresses",
    "security_group": "security_groups",
}


def previewed(cluster, **options):
    """What a real preview deletes, by the names of the totals."""
    result = preview(cluster["name"], cluster_key=cluster["key"], **options)
    deleted = Counter(entry.kind for entry in result.entries.values() if entry.outcome.value == "deleted")
    return {total: deleted[kind] for kind, total in TOTAL_OF_KIND.items()}


def promised(cluster):
    return {total: cluster["gives_back"][total] for total in TOTAL_OF_KIND.values()}


def random_project(build, chance):
    """Builds a project, and returns the statuses of those resources whose status follows from how they were made."""
    expected, site = {}, build.network("site", cidr="10.9.0.0/24")
    names = chance.sample(["prod", "prod-2", "shop"], 2)
    # The last two have the same marks, and are told apart only by their networks.
    for name, namespace in [(names[0], "a"), (names[0], "b"), (names[1], "a"), (names[1], "a")][: chance.randint(2, 4)]:
        made = capo(build, name, namespace, api_load_balancer=chance.random() < 0.5, root_volumes=chance.random() < 0.5)
        expected |= dict.fromkeys((made.cp_0, made.network), "cluster")
        if chance.random() < 0.6:
            service(build, chance.choice([name, "kubernetes"]), made.subnet, node_ports=[made.cp_0_port])
        csi_volume(build, chance.choice([name, "kubernetes"]), attached_to=chance.choice([None, made.cp_0]))
        if chance.random() < 0.5:
            build.tag("networks", made.network, "keep")
        if chance.random() < 0.5:
            build.attach(made.cp_0, theirs := build.volume("supplied"))
            expected[theirs] = "other_use"
    mine = build.server("mine", [port := build.port(site.network)])
    expected |= {mine: "other_use", site.network: "other_use", build.floating_ip(port): "other_use"}
    for name in ("one", "two"):
        build.server(name, metadata={"cluster-owner": name})
    more = [
        ("idle", build.floating_ip),
        ("idle", partial(build.volume, "spare")),
        ("idle", partial(network, build, "empty")),
        ("idle", lambda: build.load_balancer("bare", site.subnet).load_balancer),
        ("other_use", lambda: build.load_balancer("used", site.subnet, members=["10.9.0.9"]).load_balancer),
        ("leftover", partial(build.floating_ip, tags=["cluster-released=gone"])),
        ("leftover", partial(build.floating_ip, tags=[f"cluster-released={names[0]}"])),
        ("leftover", partial(csi_volume, build, "gone")),
        ("leftover", partial(csi_volume, build, "cluster.local")),
        ("leftover", partial(ours, build, "kept", "retain")),
        ("cluster", partial(network, build, "shared", "cluster-owner=one", "cluster-owner=two")),
    ]
    return expected | {make(): status for status, make in chance.choices(more, k=14)}


@pytest.mark.parametrize("seed", [*range(4), *(pytest.param(seed, marks=pytest.mark.long) for seed in range(4, 40))])
def test_every_resource_is_listed_exactly_once_and_each_teardown_gives_back_what_its_preview_deletes(fast, seed):
    expected = random_project(fast.build, random.Random(seed))

    report = account()

    listed = Counter(row["id"] for row in report["account"]["resources"] if row["kind"] in COUNTED)
    assert listed == Counter(fast.snapshot(*COUNTED).keys())
    assert {id: rows(report)[id]["status"] for id in expected} == expected
    assert sum(report["account"]["summary"].values()) == len(rows(report))
    assert {key: promised(each) for key, each in by_key(report).items()} == {
        key: previewed(each) for key, each in by_key(report).items()
    }
    assert fast.writes() == []


@pytest.mark.parametrize("state", ["capo", "add_ons", "kops", "openshift", "magnum_capi", "magnum_helm"])
def test_each_installers_cluster_gives_back_what_its_preview_deletes(fast, state):
    fast.load(state)

    report = account()

    (cluster,) = report["clusters"]
    assert promised(cluster) == previewed(cluster)
    assert any(promised(cluster).values())
    assert (cluster["gives_back_note"], having(report, "idle")) == ("", set())


def test_kubesprays_gardeners_and_tagged_clusters_give_back_what_their_previews_delete(fast):
    build, keys = fast.build, {"owner_tag_keys": "cluster"}
    spray = kubespray(build, "spray", root_volume=True, load_balancer=True)
    service(build, "cluster.local", spray.subnet, node_ports=[spray.node_port])
    csi_volume(build, "cluster.local", attached_to=spray.node)
    gardener(build, "shoot--dev--app", boot_volume=True), gardener(build, "shoot--dev--asleep", pools=())
    tagged(build, "own")

    report = account(**keys)

    clusters = {cluster["name"]: cluster for cluster in report["clusters"]}
    assert set(clusters) == {"spray", "app", "asleep", "own"}
    assert {name: promised(each) for name, each in clusters.items()} == {
        name: previewed(each, **keys) for name, each in clusters.items()
    }
    # Kubespray never attaches the address of a node that boots from a volume.
    assert (having(report, "idle"), having(report, "leftover")) == ({spray.node_floating_ip}, set())
    assert "hibernated" in clusters["asleep"]["may_run_unseen"]


def test_a_cluster_says_when_only_a_preview_can_tell_and_a_protected_one_gives_back_nothing(fast):
    fast.load("magnum_heat")
    site = fast.build.network("site")
    guest = small(fast.build, "guest", network=site)
    service(fast.build, "kubernetes", site.subnet, node_ports=[guest.cp_0_port])
    ours(fast.build, "safe", "cluster-protected")

    clusters = {cluster["name"]: cluster for cluster in account()["clusters"]}

    assert (
        clusters["heat"]["gives_back"] is None and "contents of its Heat stack" in clusters["heat"]["gives_back_note"]
    )
    assert "only its members show whether load balancer kube_service_kube" in clusters["guest"]["gives_back_note"]
    assert (clusters["safe"]["gives_back_note"], set(clusters["safe"]["gives_back"].values())) == (
        "it is protected",
        {0},
    )


def test_what_a_teardown_left_is_listed_with_its_cluster_and_why_it_stayed(fast):
    prod = fast.load("capo")
    fast.build.tag("subnets", prod.subnet, "keep")
    before = rows(account())[prod.volume]

    result = delete("prod")
    report = account()

    assert (before["status"], before["reason"][:24]) == ("cluster", "a teardown would keep it")
    assert having(report, "leftover") == result.having("retained") | result.having("released")
    whys = {id: (row["cluster"], row["why"]) for id, row in rows(report).items() if row["status"] == "leftover"}
    assert {prod.volume: ("default/prod", "data"), prod.subnet: ("default/prod", "keep_mark")}.items() <= whys.items()
    assert (whys[prod.network], whys[prod.web_floating_ip]) == (
        ("default/prod", "needed"),
        ("default/prod", "released"),
    )
    assert set(by_key(report)["default/prod"]["gives_back"].values()) == {0}
    assert "delete_volumes=true" in rows(report)[prod.volume]["command"]
    assert "delete_volumes" not in rows(report)[prod.web_floating_ip]["command"]


def test_no_purge_is_offered_where_it_would_be_refused_or_the_address_is_in_use_again(fast):
    build = fast.build
    old = csi_volume(build, "prod")
    fast.edit(old, created_at="2020-01-01T00:00:00")
    prod = capo(build, "prod")
    current, released = csi_volume(build, "prod"), build.floating_ip(tags=["cluster-released=prod"])
    reused = build.floating_ip(build.port(prod.network), tags=["cluster-released=gone"])
    node = build.server("kept-0", metadata={"cluster-owner": "kept"}, tags=["keep"])
    guarded = ours(build, "safe", "cluster-protected", "retain")

    found = rows(account())

    assert [(found[id]["status"], found[id]["command"]) for id in (old, released, guarded, node)] == [
        ("leftover", "")
    ] * 4
    assert "may be running" in found[old]["advice"] and "protected" in found[guarded]["advice"]
    assert (found[current]["status"], found[reused]["status"]) == ("cluster", "other_use")
    assert found[node]["why"] == "keep_mark" and "delete_cluster.yml" in found[node]["advice"]


def test_no_purge_is_offered_for_a_cluster_that_may_be_under_construction(fast):
    capo(fast.build, "prod", servers=False)
    released = fast.build.floating_ip(tags=["cluster-released=prod"])

    row = rows(account())[released]

    assert row["command"] == "" and "delete_cluster.yml" in row["advice"]


def test_containers_secrets_and_credentials_are_listed_only_if_they_are_a_clusters(fast):
    build, owner = fast.build, {"cluster-owner": "gone"}
    small(build, "live")
    expected = {
        extras.container(build, "state", owner, ["object"]): ("leftover", "gone", "data"),
        extras.container(build, "kept", {**owner, "keep": "true"}): ("leftover", "gone", "keep_mark"),
        extras.secret(build, "kube_ingress_old_default_shop_tls", {"retain": "true"}): ("leftover", "old", "keep_mark"),
        extras.application_credential(build, "ci", description="cluster-owner=gone retain")["id"]: (
            *("leftover", "gone", "keep_mark"),
        ),
        extras.container(build, "empty", {"cluster-owner": "forgotten"}): ("cluster", "forgotten", ""),
    }
    own = [extras.container(build, "photos"), extras.secret(build, "tls"), extras.application_credential(build, "me")]

    report = account()

    found = rows(report)
    assert {id: (found[id]["status"], found[id]["cluster"], found[id]["why"]) for id in expected} == expected
    assert found.keys().isdisjoint([*own[:2], own[2]["id"]])
    assert "-e cluster_name=gone -e delete_volumes=true" in found["state"]["command"]
    assert (by_key(report)["gone"]["remnant"], by_key(report)["forgotten"]["state"]) == (True, "remnant")


def test_a_container_listing_that_is_forbidden_gives_a_warning_and_a_skipped_one_is_not_sent(fast):
    refused = fast.on("swift", "GET").answer(403)

    assert (account(skip_kinds=["container"])["warnings"], refused.hits) == ([], 0)
    report = account()
    assert report["complete"] and report["warnings"][0].startswith("Leftovers of kind container are not shown")


def test_a_default_named_load_balancer_is_not_counted_while_it_may_serve_someone_elses_server(fast):
    prod = capo(fast.build, "prod", api_load_balancer=False, api_floating_ip=False)
    fast.build.server("colleague", [port := fast.build.port(prod.network)])
    service(fast.build, "kubernetes", prod.subnet, node_ports=[port])

    (cluster,) = account()["clusters"]

    assert promised(cluster) == previewed(cluster)
    assert "only its members show" in cluster["gives_back_note"]


def test_the_requests_do_not_grow_with_clusters_or_load_balancers_and_the_reaper_sends_none_of_the_accounts(fast):
    def requests_of(run):
        before = len(fast.project.requests())
        run()
        return Counter((each.service, each.method, each.path) for each in fast.project.requests()[before:])

    def add(name):
        made = capo(fast.build, name)
        service(fast.build, name, made.subnet, node_ports=[made.cp_0_port])
        ingress(fast.build, name, made.subnet, floating_ip=False, security_group=False)
        extras.secret(fast.build, "Private Key")
        fast.build.load_balancer(f"users-{name}", made.subnet, members=["10.6.0.9"])

    add("c0")
    for_one = requests_of(account)
    for number in range(1, 6):
        add(f"c{number}")

    assert requests_of(account) == for_one
    assert requests_of(reap) == requests_of(find)
    assert (for_one - requests_of(find)).total() <= 14
    assert "account" not in reap()


@pytest.mark.long
@pytest.mark.real_services
def test_on_the_real_services_the_totals_are_the_clouds_and_fall_by_what_the_teardown_was_to_give_back(
    project, build, new_project
):
    admin, other = project.cloud.admin, new_project()
    admin.put("neutron", f"/v2.0/quotas/{project.id}", {"quota": {"floatingip": 3, "router": -1}})
    admin.put("nova", f"/v2.1/os-quota-sets/{project.id}", {"quota_set": {"cores": 7}})
    admin.put("cinder", f"/v3/os-quota-sets/{project.id}", {"quota_set": {"gigabytes": 50}})
    admin.put("octavia", f"/v2/lbaas/quotas/{project.id}", {"quota": {"loadbalancer": 4}})
    prod = capo(build, "prod", root_volumes=True)
    data, address = csi_volume(build, "prod"), build.floating_ip()
    lent, group = build.network("lent", router=False, cidr="10.7.0.0/24"), build.security_group("lent")
    bare = build.load_balancer("bare", build.network("site", router=False, dhcp=False).subnet).load_balancer
    policy = {"object_type": "security_group", "object_id": group, "action": "access_as_shared"}
    project.rest.post("neutron", "/v2.0/rbac-policies", {"rbac_policy": {**policy, "target_tenant": other.id}})
    admin.post("neutron", "/v2.0/ports", {"port": {"network_id": lent.network, "project_id": other.id}})
    theirs = network(Build(other), "theirs")
    policy = {"object_type": "network", "object_id": theirs, "action": "access_as_shared", "target_tenant": project.id}
    other.rest.post("neutron", "/v2.0/rbac-policies", {"rbac_policy": policy})

    before = account()
    listed = Counter(row["id"] for row in before["account"]["resources"] if row["kind"] in COUNTED)
    assert listed == Counter(project.snapshot(*COUNTED).keys())
    assert delete("prod").complete
    after = account()

    assert (before["warnings"], having(before, "idle"), having(after, "leftover")) == ([], {address, bare}, {data})
    limits = {"addresses": 3, "routers": -1, "cores": 7, "gigabytes": 50, "load_balancers": 4}
    assert {name: quotas(before)[name]["limit"] for name in limits} == limits
    for quota in quotas(before).values():
        assert quota["used"] == quota["cluster"] + quota["leftover"] + quota["idle"] + quota["other_use"], quota
    fell = {name: quota["used"] - quotas(after)[name]["used"] for name, quota in quotas(before).items()}
    assert by_key(before)["default/prod"]["gives_back"] == fell
    assert (fell["servers"], fell["gigabytes"], prod.cp_0 in rows(after)) == (1, 1, False)


def test_a_quota_that_cannot_be_read_is_unknown_and_a_missing_service_has_none(fast):
    fast.load("capo")
    fast.drop_service("octavia")
    fast.on("nova", "GET", "/os-quota-sets").answer(403, {})
    fast.on("neutron", "GET", "/quotas/.*/details").answer(404, {})
    fast.on("neutron", "GET", "/quotas/[^/]*$").answer(200, {"quota": {"network": 5, "router": -1}})
    fast.on("cinder", "GET", "/os-quota-sets").answer(200, {"quota_set": {"volumes": "many"}})

    report = account()

    found = {name: (quota["used"], quota["limit"]) for name, quota in quotas(report).items()}
    assert {"servers": (3, None), "networks": (1, 5), "routers": (1, -1), "volumes": (4, None)}.items() <= found.items()
    assert "load_balancers" not in found and report["complete"]
    assert [warning[:34] for warning in report["warnings"]] == [
        "The nova quota could not be read i",
        "The cinder quota could not be read",
    ]


def test_on_vsphere_it_has_totals_leftovers_and_what_a_teardown_gives_back(vcenter):
    vm = vcenter.vm("prod-0")
    vcenter.set_attribute(vm, "cluster-owner", "prod")
    live, left = vcenter.volume("pvc-live", "prod", gigabytes=2), vcenter.volume("pvc-left", "gone", gigabytes=3)
    stray = vcenter.volume("pvc-stray", "kubernetes")
    vcenter.attach_disk(vm, live)

    report = account(openstack_cloud=None, **vcenter.options)

    found = {id: (row["status"], row["cluster"], row["why"]) for id, row in rows(report).items()}
    assert [found[id] for id in (vm._moId, live, left, stray)] == [
        ("cluster", "prod", ""),
        ("cluster", "prod", ""),
        ("leftover", "gone", "data"),
        ("leftover", "", "unproven"),
    ]
    assert {row["name"] for row in rows(report).values() if row["kind"] == "vm"} == set(vcenter.vms())
    gives_back = by_key(report)["prod"]["gives_back"]
    assert (gives_back["servers"], gives_back["cores"], gives_back["gigabytes"]) == (1, vm.config.hardware.numCPU, 0)
    assert {key: quotas(report)["gigabytes"][key] for key in ("used", "limit", "leftover")} == {
        "used": 6,
        "limit": -1,
        "leftover": 4,
    }
