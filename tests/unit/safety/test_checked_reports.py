"""The report agrees with the final listing (docs/safety.md, rule 17)."""

from ansible_collections.clusterops.teardown.plugins.module_utils.core.summary import summary_lines, what_is_left
from tests.integration.teardown.runs import delete, small
from tests.lab.clusters import extras
from tests.lab.clusters.workloads import csi_volume, join_load_balancer, service


def test_a_retained_resource_that_has_gone_fails_the_run_and_is_read_first(fast):
    small(fast.build)
    volume = csi_volume(fast.build, "prod")
    fast.on("neutron", "DELETE", nth=1).before(lambda _: fast.remove(volume))

    run = delete()

    assert (run.complete, run.outcomes[volume], run.report.entries[0].id) == (False, "failed", volume)
    lines = summary_lines(run.report)
    for text in (lines[lines.index("Needs your action (1)") + 1], what_is_left(run.report)):
        assert f"({volume}) is GONE: it was to stay" in text


def test_what_stays_but_is_not_listed_any_more_is_confirmed_by_id(fast):
    site = fast.build.network("site", router=False)
    users = fast.build.load_balancer("hand-made", site.subnet, port=None)
    small(fast.build)
    join_load_balancer(fast.build, "prod", users.load_balancer)
    fast.on("neutron", "DELETE", nth=1).before(lambda _: fast.hide(users.load_balancer))

    run = delete()

    assert (run.complete, run.outcomes[users.load_balancer]) == (True, "retained")


def test_a_server_that_loses_its_port_and_then_goes_is_not_reported_as_retained(fast):
    prod = small(fast.build, servers=True)

    def detach_and_change(_):
        fast.remove(prod.cp_0_port)
        fast.edit(prod.cp_0, metadata={"note": "x"})

    fast.on("nova", "GET", prod.cp_0, nth=1).before(detach_and_change)
    fast.on("neutron", "DELETE", prod.network).before(lambda _: fast.remove(prod.cp_0))

    assert delete().outcomes[prod.cp_0] == "deleted"


def test_a_second_run_with_cluster_maker_finds_what_the_first_has_tagged(fast):
    prod = small(fast.build, servers=True)
    web = service(
        fast.build, "kubernetes", prod.subnet, node_ports=[prod.cp_0_port], security_group=True, floating_ip=False
    )
    refusal = fast.on("neutron", "DELETE", web.security_group).answer(403)
    assert not delete(cluster_maker="capo").complete
    assert fast.ids() == {web.security_group}
    refusal.remove()

    assert delete(cluster_maker="capo").outcomes == {web.security_group: "deleted"}


def test_a_marked_container_goes_whatever_its_name(fast):
    small(fast.build)
    extras.container(fast.build, "backups", {"cluster-owner": "prod"})
    unmarked = extras.container(fast.build, "prod-media")

    assert delete().complete and fast.ids() == {unmarked}
    assert len(fast.requests("swift", "HEAD", unmarked)) == 1


def test_a_router_interface_that_listings_begin_to_leave_out_is_still_removed(fast):
    fast.load("capo")
    (interface,) = (id for id in fast.ids() if fast.record(id).get("device_owner") == "network:router_interface")
    fast.on("nova", "DELETE", nth=1).before(lambda _: fast.hide(interface))

    run = delete(teardown_timeout=5)

    assert (run.complete, run.outcomes[interface]) == (True, "deleted")
    assert interface not in fast.ids()
