"""What a purge deletes, leaves and refuses on OpenStack."""

import json
import time
from datetime import timedelta

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.provider import Context
from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.delete.run import delete_cluster
from tests.integration.create.clusters import SMALL, attempt, create
from tests.integration.purge.product import purge
from tests.integration.teardown.runs import delete, small
from tests.lab.clusters import extras, magnum, workloads
from tests.lab.clusters.capo import capo
from tests.lab.clusters.gardener import gardener
from tests.lab.clusters.kubespray import kubespray
from tests.lab.fast.states import STATES

pytestmark = pytest.mark.fast_tier
CAPO = "Created by cluster-api-provider-openstack cluster "


def released(fast, value="prod", *tags, **fields):
    return fast.build.floating_ip(tags=[f"cluster-released={value}", *tags], **fields)


def wait_an_hour(fast):
    fast.store.clock_ahead += timedelta(hours=1)


def strangers_port(fast):
    theirs = capo(fast.build, "other", api_load_balancer=False, api_floating_ip=False, security_groups=False)
    return theirs.cp_0_port


def delete_module(check, **options):
    request = Request.parse({"openstack_cloud": "lab", "cluster_name": "prod", **options}, check)
    return delete_cluster(Context.start(request), print, lambda value: False)


def test_it_previews_then_deletes_addresses_and_takes_data_only_when_asked(fast):
    neighbour, others = fast.load("neighbour"), fast.ids()
    prod = fast.load("capo")
    hint = delete_module(False, floating_ip_mode="disassociate").report["next_steps"]
    left, theirs = fast.ids(), {key: fast.record(key) for key in neighbour.ids}
    fast.exchanges.clear()

    previews = [purge(purge=False), purge(check=True)]
    assert fast.writes() == []
    assert [each.changed for each in previews] == [False, True]
    assert "purge=true" in previews[0].text
    assert hint[0]["command"].endswith("purge_cluster -e openstack_cloud=lab -e cluster_name=prod")

    first = purge()
    assert first.outcomes == previews[0].outcomes
    assert left - fast.ids() == {prod.api_floating_ip, prod.bastion_floating_ip, prod.web_floating_ip}
    assert first.text.startswith("Cluster default/prod on lab")
    assert "The purge is complete." in first.text
    assert "Data stays unless you set delete_volumes=true: 1 snapshot, 1 volume." in first.text

    assert purge(delete_volumes=True).report["warnings"] == []
    assert fast.ids() == others
    assert theirs == {key: fast.record(key) for key in neighbour.ids}
    assert not purge(delete_volumes=True).changed


@pytest.mark.parametrize("state", [state for state in STATES if state not in ("plain", "neighbour")])
def test_every_makers_teardown_leaves_enough_marks_for_a_purge(fast, state):
    before = fast.ids()
    name, made = STATES[state][0], fast.load(state)
    server = next(key for key, item in fast.snapshot().items() if item["kind"] == "server")
    volume = workloads.csi_volume(fast.build, "kubernetes", attached_to=server)
    csi_name = magnum.controller_name(fast.build, made) if "magnum" in state else name
    made = {**made, "attached": volume, "detached": workloads.csi_volume(fast.build, csi_name)}
    # Magnum would delete its own addresses whatever the mode.
    teardown = delete(name, floating_ip_mode="auto" if "magnum" in state else "disassociate")
    assert teardown.complete
    assert {volume, made["detached"]} <= teardown.having("retained")
    ours = {
        key
        for key in teardown.having("released") | teardown.having("retained")
        if key not in before and (teardown.outcomes[key] == "released" or "holds data" in teardown.reason(key))
    }

    result = purge(name, delete_volumes=True)

    assert result.complete
    assert {label for label, key in made.items() if key in ours & fast.ids()} == set()


def test_what_retain_ids_kept_is_found_again(fast):
    before, prod = fast.ids(), fast.load("capo")
    assert delete(retain_ids=[prod.worker_0_root, prod.cp_0_trunk, prod.web_load_balancer]).complete

    assert purge(retain_ids=[prod.worker_0_root], claim_ids=[prod.network], delete_volumes=True).complete
    assert fast.ids() - before == {prod.worker_0_root}
    assert purge(delete_volumes=True).complete
    assert fast.ids() == before


@pytest.mark.parametrize("kept", ["network", "api_load_balancer"])
def test_one_retained_part_goes_with_all_that_it_needed(fast, kept):
    before, prod = fast.ids(), fast.load("capo")
    assert delete(retain_ids=[getattr(prod, kept)]).complete

    assert purge(delete_volumes=True).complete
    assert fast.ids() == before


def test_every_part_that_a_create_retained_goes_once_its_mark_is_cleared(fast):
    before = fast.ids()
    create(**SMALL | {"master_lb_enabled": True, "retain": ["network", "router", "security_groups", "load_balancer"]})
    assert delete().complete
    for kept in fast.ids() - before:
        if "retain" in (tags := fast.record(kept).get("tags") or ()):
            fast.edit(kept, tags=[tag for tag in tags if tag != "retain"])
    wait_an_hour(fast)

    assert purge().complete
    assert fast.ids() == before


@pytest.mark.parametrize("rebuilt", [False, True])
def test_a_create_that_has_no_server_yet_is_not_purged(fast, rebuilt):
    if rebuilt:
        create(**SMALL)
        assert delete(retain_ids=[*fast.snapshot("network")][-1:]).complete
    fast.on("nova", "POST", "/servers$").answer(400)
    assert attempt(**SMALL).failures

    with pytest.raises(Refusal, match="may be under construction"):
        purge()


def test_a_create_that_has_made_only_its_network_is_not_purged_with_its_predecessors_leftovers(fast):
    released(fast)
    workloads.csi_volume(fast.build, "prod")
    fast.build.network("prod", tags=["cluster-owner=prod"])
    before = fast.ids()

    with pytest.raises(Refusal, match=r"may be under construction.*claim_ids="):
        purge(delete_volumes=True)

    assert fast.ids() == before


@pytest.mark.parametrize("later", [released, lambda fast: workloads.csi_volume(fast.build, "prod")])
def test_a_new_network_is_purged_if_a_later_leftover_shows_that_its_cluster_ran(fast, later):
    before = fast.ids()
    fast.build.network("prod", tags=["cluster-owner=prod"])
    fast.store.clock_ahead += timedelta(seconds=5)
    later(fast)

    assert purge(delete_volumes=True).complete
    assert fast.ids() == before


def waiting_for_its_first_server(fast):
    capo(fast.build, "prod", servers=False)


def waiting_for_its_security_groups(fast):
    capo(fast.build, "prod", servers=False, security_groups=False, api_load_balancer=False, api_floating_ip=False)


def waiting_for_its_load_balancer(fast):
    balancer = fast.build.load_balancer("api", fast.build.network("site").subnet).load_balancer
    fast.edit(balancer, tags=["cluster-owner=prod"], provisioning_status="PENDING_CREATE")


def protected(fast):
    released(fast, "prod", "cluster-protected")


def running(fast):
    fast.load("capo")


def unproven_node(fast):
    made = capo(fast.build, "prod", api_load_balancer=False, api_floating_ip=False)
    fast.edit(made.cp_0_port, description="")


def magnum_record(fast):
    made = fast.load("plain")
    fast.edit(made.magnum_cluster, name="prod")


def unmarked_nodes_behind_a_service(fast):
    theirs = fast.build.network("terraform")
    port = fast.build.port(theirs.network)
    fast.build.server("node", [port])
    workloads.service(fast.build, "prod", theirs.subnet, node_ports=[port])


def servers_not_listed(fast):
    fast.on("nova", "GET", "/servers/detail").answer(403)


@pytest.mark.parametrize(
    ("arrange", "options", "says"),
    [
        (protected, {}, "is protected"),
        (running, {}, "still has nodes: server"),
        (waiting_for_its_first_server, {}, "may be under construction: it has .*delete_cluster.yml"),
        (waiting_for_its_security_groups, {}, "may be under construction: .* is less than 15 minutes old"),
        (waiting_for_its_load_balancer, {}, "may be under construction: load balancer api .* is PENDING_CREATE"),
        (unproven_node, {}, "may still have nodes: server"),
        (magnum_record, {}, "still exists, as magnum cluster prod"),
        (unmarked_nodes_behind_a_service, {}, "names it and serves server node"),
        (servers_not_listed, {}, "Could not list server"),
        (running, {"skip_kinds": ["server"]}, "skip_kinds names server"),
        (running, {"skip_kinds": ["port"]}, "skip_kinds names port"),
        (magnum_record, {"skip_kinds": ["magnum_cluster"]}, "skip_kinds names magnum_cluster"),
        (released, {"vcenter_hostname": "127.0.0.1", "cluster_providers": ["openstack"]}, "credentials for vsphere"),
    ],
)
def test_it_refuses_a_cluster_that_is_protected_or_may_have_nodes(fast, arrange, options, says):
    released(fast)
    arrange(fast)
    fast.exchanges.clear()

    with pytest.raises(Refusal, match=says):
        purge(delete_volumes=True, **options)

    assert fast.writes() == []


def test_a_node_that_appears_during_the_run_stops_it(fast):
    first, second = released(fast), released(fast)
    new = []

    def add_node(exchange):
        new.append(fast.insert("server", name="prod-cp-0", metadata={"cluster-owner": "prod"}))

    fast.on("neutron", "DELETE", nth=1).before(add_node)

    result = purge()

    assert not result.complete
    assert "still has nodes" in result.failure
    assert new[0] in fast.ids()
    assert {first, second} & fast.ids() == set()


def test_an_address_that_is_in_use_reserved_or_the_users_stays(fast):
    port = strangers_port(fast)
    attached, forwarded, free = released(fast), released(fast), released(fast, "prod", "cluster-reserved=1-old")
    fast.edit(attached, port_id=port)
    fast.build.port_forwarding(forwarded, port)
    reserved = released(fast, "prod", f"cluster-reserved={int(time.time())}-{port}")
    pooled, api = released(fast, "prod", "ci-pool"), released(fast)
    capos_pool = released(fast, "prod", "cluster-api-provider-openstack-fip-pool-edge")
    before = fast.snapshot()

    result = purge(floating_ip_pool=["ci-pool"], api_floating_ip=fast.build.address(api))

    assert fast.snapshot() == {key: item for key, item in before.items() if key != free}
    assert result.complete
    assert {key for key, outcome in result.outcomes.items() if outcome == "retained"} == {
        *(attached, forwarded, reserved, pooled, api, capos_pool)
    }
    assert "in use by server other-" in result.reason(attached)
    assert "in use by port forwarding" in result.reason(forwarded)


@pytest.mark.parametrize("how", ["attached", "reserved"])
def test_an_address_that_is_taken_after_planning_stays(fast, how):
    port, address = strangers_port(fast), released(fast)
    tags = ["cluster-released=prod", f"cluster-reserved={int(time.time())}-{port}"]
    change = {"port_id": port} if how == "attached" else {"tags": tags}
    fast.on("neutron", "GET", f"/floatingips/{address}", nth=1).before(lambda exchange: fast.edit(address, **change))

    assert purge().outcomes == {address: "retained"}
    assert address in fast.ids()


def test_an_address_that_a_dns_record_points_at_stays(fast):
    address, free = released(fast), released(fast)
    extras.recordset(fast.build, extras.zone(fast.build, "company"), "shop", "A", fast.build.address(address))

    result = purge()

    assert (result.outcomes[address], result.outcomes[free]) == ("retained", "deleted")
    assert "in use by dns record shop." in result.reason(address)


@pytest.mark.parametrize("options", [{}, {"owner_tags": ["cluster=prod"]}])
def test_what_a_tagged_cluster_left_is_purged_with_or_without_its_tags(fast, options):
    before, network = fast.ids(), fast.build.network("tf", tags=["cluster=prod"])
    port = fast.build.port(network.network, tags=["cluster=prod"])
    server = fast.build.server("node", [port], metadata={"cluster": "prod"})
    fast.build.floating_ip(tags=["cluster=prod"])
    workloads.csi_volume(fast.build, "kubernetes", attached_to=server)
    workloads.csi_volume(fast.build, "prod")
    with pytest.raises(Refusal, match="still has nodes"):
        purge(owner_tags=["cluster=prod"], delete_volumes=True)
    assert delete(owner_tags=["cluster=prod"], floating_ip_mode="disassociate").complete
    assert len(fast.ids() - before) == 3

    assert purge(delete_volumes=True, **options).complete
    assert fast.ids() == before


def test_a_tagged_clusters_nodes_are_unseen_without_its_tags_so_any_unknown_server_refuses(fast):
    volume = fast.insert("volume", metadata={"cluster-owner": "@tagged/prod"})
    fast.build.server("database")

    with pytest.raises(Refusal, match=r"may still have nodes: server database.*Give the owner_tags"):
        purge(delete_volumes=True)

    assert purge(delete_volumes=True, owner_tags=["cluster=prod"]).outcomes == {volume: "deleted"}


def test_kubesprays_addresses_go_only_when_claimed_and_its_volume_is_found(fast):
    before, made = fast.ids(), kubespray(fast.build, "prod")
    workloads.csi_volume(fast.build, "cluster.local", attached_to=made.node)
    addresses = {made.master_floating_ip, made.node_floating_ip}
    assert delete().complete

    first = purge(delete_volumes=True)
    assert fast.ids() - before == addresses
    assert {first.outcomes[key] for key in addresses} == {"unproven"}

    assert purge(claim_ids=[*addresses]).complete
    assert fast.ids() == before


def test_a_hibernated_shoot_is_refused_and_a_deleted_ones_volumes_are_purged(fast):
    before = fast.ids()
    gardener(fast.build, "shoot--dev--prod", pools=())
    workloads.csi_volume(fast.build, "shoot--dev--prod")
    with pytest.raises(Refusal, match="hibernated"):
        purge(delete_volumes=True)
    assert len(delete().having("retained")) == 1

    assert purge(delete_volumes=True).complete
    assert fast.ids() == before


def test_a_released_address_that_the_user_has_since_given_to_a_create_stays(fast):
    address = released(fast, "prod", "cluster-released-by=default:prod", description=f"{CAPO}default-prod")
    create(**SMALL, api_floating_ip=address)
    assert delete().complete

    assert purge().outcomes == {}
    assert address in fast.ids()


def test_disassociate_mode_sends_no_delete_for_an_address(fast):
    address = released(fast)

    assert purge(floating_ip_mode="disassociate").outcomes == {address: "retained"}
    assert fast.writes() == []


def test_a_volume_that_is_attached_or_reserved_stays(fast):
    owner, server = {"cluster-owner": "default/prod"}, fast.build.server("rescue")
    attached = workloads.csi_volume(fast.build, "prod", attached_to=server)
    fast.edit(attached, metadata={**fast.record(attached)["metadata"], **owner})
    reserved, free = fast.insert("volume", metadata=owner, status="reserved"), fast.insert("volume", metadata=owner)

    result = purge(delete_volumes=True)

    assert result.complete
    assert result.outcomes == {attached: "retained", reserved: "retained", free: "deleted"}
    assert [write.method for write in fast.writes()] == ["DELETE"]


def test_detached_volumes_of_a_cluster_that_may_run_on_unmarked_nodes_need_a_claim(fast):
    attached = workloads.csi_volume(fast.build, "prod", attached_to=fast.build.server("terraform-node"))
    detached = workloads.csi_volume(fast.build, "prod")

    assert purge(delete_volumes=True).outcomes == {attached: "retained", detached: "unproven"}
    assert purge(delete_volumes=True, claim_ids=[detached]).outcomes == {attached: "retained", detached: "deleted"}


def test_a_network_and_a_load_balancer_that_someone_now_uses_stay(fast):
    made = small(fast.build)
    port = fast.build.port(made.network)
    fast.build.server("colleague", [port])
    members = [fast.record(port)["fixed_ips"][0]["ip_address"]]
    balancer = fast.build.load_balancer("api", made.subnet, members=members).load_balancer
    fast.edit(balancer, tags=["cluster-owner=default:prod"])
    wait_an_hour(fast)
    before = fast.ids()

    result = purge()

    assert result.complete
    assert before - fast.ids() == {made.cp_0_port}
    assert "in use by server colleague" in result.reason(balancer)


def test_an_unmarked_address_goes_only_when_claimed_and_free(fast):
    free, used, anothers = fast.build.floating_ip(), fast.build.floating_ip(), released(fast, "dev")
    fast.edit(used, port_id=strangers_port(fast))

    assert purge().outcomes == {}
    with pytest.raises(Refusal, match="nothing ties"):
        purge(claim_ids=[anothers])
    assert purge(claim_ids=[free, used]).outcomes == {free: "deleted", used: "retained"}


def test_namesakes_that_were_deleted_one_after_the_other_are_told_apart(fast):
    addresses = {}
    for namespace in ("default", "team-b"):
        made = small(fast.build, "prod", namespace)
        addresses[namespace] = fast.build.floating_ip(tags=[f"cluster-owner={namespace}:prod"])
        assert delete(cluster_namespace=namespace, floating_ip_mode="disassociate").complete
        assert made.network not in fast.ids()

    with pytest.raises(Refusal, match=r"fits 2 clusters.*cluster_namespace=default.*cluster_namespace=team-b"):
        purge()
    typo = purge(cluster_namespace="team-c")
    assert typo.outcomes == {}
    assert "Near names: default/prod, team-b/prod" in typo.text
    assert purge(cluster_namespace="team-b").outcomes == {addresses["team-b"]: "deleted"}
    assert purge().outcomes == {addresses["default"]: "deleted"}


def test_a_mark_with_only_a_name_is_unproven_while_a_namesake_exists(fast):
    capo(fast.build, "prod", "team-b", api_load_balancer=False, api_floating_ip=False)
    described, bare = released(fast, description=f"{CAPO}default-prod"), released(fast)
    theirs = released(fast, "team-b:prod")

    assert purge(cluster_namespace="default").outcomes == {described: "deleted", bare: "unproven"}
    assert purge(cluster_namespace="default", claim_ids=[bare]).outcomes == {bare: "deleted"}
    assert theirs in fast.ids()


@pytest.mark.parametrize(
    ("value", "name", "options"),
    [
        ("prod", "prod", {"cluster_namespace": "default"}),
        ("default:prod", "prod", {}),
        ("ocp-x7k2p", "ocp-x7k2p", {}),
        ("ocp@ocp-x7k2p", "ocp", {}),
        ("@kops:dev.k8s.local", "dev.k8s.local", {"cluster_maker": "kops"}),
        ("my%20cluster", "my cluster", {}),
        ("default:prod@@7f3a91c2", "prod", {"cluster_key": "default/prod@@7f3a91c2"}),
    ],
)
def test_each_form_of_the_mark_that_earlier_versions_wrote_is_purged(fast, value, name, options):
    address, similar = released(fast, value), released(fast, value.replace(name[:2], f"x{name[:2]}"))

    assert purge(name, **options).outcomes == {address: "deleted"}
    assert similar in fast.ids()


def test_a_name_that_left_nothing_succeeds_and_names_similar_ones(fast):
    released(fast, "prod-2")

    result = purge()

    assert (result.complete, result.changed) == (True, False)
    assert "Near names: prod-2" in result.text


def test_a_forbidden_delete_fails_with_the_admins_command(fast):
    address, kept = released(fast), released(fast)
    fast.on("neutron", "DELETE").answer(403)

    result = purge(retain_ids=[kept])

    assert result.outcomes == {address: "failed", kept: "retained"}
    assert "The purge of cluster prod is incomplete" in result.failure
    (cause,) = result.report["causes"]
    assert cause["who"] == "admin"
    assert f"-e openstack_project={fast.project.id} " in cause["command"]
    assert cause["command"].endswith(f"-e cluster_name=prod -e retain_ids={kept} -e purge=true")


def test_a_plan_limits_the_purge_and_is_not_interchangeable_with_a_teardowns(fast):
    planned = released(fast)
    plan, teardowns = purge(purge=False).plan, delete_module(True, floating_ip_mode="delete").values["plan"]
    late = released(fast)

    with pytest.raises(Refusal, match="is for a teardown, but this run is a purge"):
        purge(approved_plan=teardowns)
    with pytest.raises(Refusal, match="is for a purge, but this run is a teardown"):
        delete_module(False, floating_ip_mode="delete", approved_plan=plan)
    with pytest.raises(Refusal, match="damaged"):
        delete_module(False, approved_plan={key: value for key, value in plan.items() if key != "operation"})
    with pytest.raises(Refusal, match="there is no approved_plan"):
        purge(require_approved_plan=True)
    assert not purge(approved_plan=plan, purge=False).changed
    assert fast.writes() == []

    assert purge(approved_plan=json.dumps(plan)).outcomes == {planned: "deleted", late: "blocked"}


def test_dns_alone_does_not_show_that_the_cluster_is_gone(fast):
    zone = extras.zone(fast.build, "prod", description="cluster-owner=default/prod")

    with pytest.raises(Refusal, match=r"Only DNS names cluster default/prod.*set claim_ids=") as refusal:
        purge()
    assert zone in fast.ids()

    assert purge(claim_ids=[refusal.value.fix.rpartition("=")[2].rstrip(".")]).complete
    assert zone not in fast.ids()


def test_a_mark_that_cluster_retain_cannot_clear_is_named_without_a_command(fast):
    volume = fast.insert("volume", metadata={"cluster-owner": "prod"}, description="please keep")

    result = purge(delete_volumes=True)

    assert (result.outcomes, result.commands) == ({volume: "retained"}, [])
    assert "Remove it from its description by hand" in " ".join(result.text.split())


def test_a_suggested_command_holds_no_password(fast):
    released(fast, "prod", "retain")
    entry = fast.project.cloud_entry

    result = purge(openstack_cloud=entry)

    assert len(result.commands) == 1
    assert entry["auth"]["password"] not in json.dumps(result.report)
