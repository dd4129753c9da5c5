"""Tearing down a Magnum cluster. The lab's driver runs Magnum's own pre-delete, and deletes real Heat stacks."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.magnum.product import outcomes, remove, teardown
from tests.lab.clusters import extras, workloads
from tests.lab.clusters import magnum as lab
from tests.lab.clusters.made import together

pytestmark = pytest.mark.fast_tier

# A network, a subnet and one port.
SMALL = {"router": False, "servers": False, "api_load_balancer": False, "api_floating_ip": False}
SMALL |= {"security_groups": False}


def fail_to_delete(build, cluster: str) -> str:
    build.rest.delete("magnum", f"/v1/clusters/{cluster}")
    return lab.wait_for(build, cluster, "DELETE_FAILED")["status_reason"]


def service_address(build, name: str, **fields) -> str:
    return build.floating_ip(
        description=f"Floating IP for Kubernetes external service a/b from cluster {name}", **fields
    )


@pytest.mark.real_services
def test_delete_failed_under_the_admin_only_policy_is_gone_after_one_run(project, build, playbook):
    made = lab.magnum(build, "prod", **{**SMALL, "router": True, "api_floating_ip": True})
    services = together(
        *(
            lambda name=name: workloads.service(build, made.magnum_cluster, made.subnet, name, port=None)
            for name in "ab"
        )
    )
    addresses = {made.api_floating_ip, *(service.floating_ip for service in services)}

    project.forbid_floating_ip_delete()
    assert "delete_floatingip" in fail_to_delete(build, made.magnum_cluster)

    run = playbook("delete_cluster.yml", env=project.env, openstack_cloud="lab", cluster_name="prod")
    again = teardown()

    left = project.snapshot()
    assert run.rc == 0 and run.report["cluster"]["maker"] == "magnum"
    assert left.keys() == addresses
    assert [address["port_id"] for address in left.values()] == [None] * 3
    assert {run.outcome(address) for address in addresses} == {"released"}
    assert run.outcome(made.magnum_cluster) == "deleted"
    assert again.complete and not again.changed


@pytest.mark.real_services
def test_a_retained_address_escapes_the_pre_delete_even_when_attached_again(project, build, proxy):
    made = lab.magnum(build, "prod", **{**SMALL, "router": True})
    kept = service_address(build, made.magnum_cluster, tags=["retain"])
    credential = lab.credential(build, made.magnum_cluster)
    workloads.service(build, made.magnum_cluster, made.subnet, floating_ip=kept, port=None)
    preview = teardown(check=True)
    assert project.writes() == []

    def controller_rebuilds(_exchange):
        workloads.service(build, made.magnum_cluster, made.subnet, floating_ip=kept, port=None)

    proxy.on("magnum", "DELETE", times=1).before(controller_rebuilds)
    report = teardown(made.magnum_cluster)

    assert report.complete and outcomes(report) == outcomes(preview)
    assert (outcomes(report)[kept], outcomes(report)[credential]) == ("retained", "deleted")
    assert project.snapshot().keys() == {kept}
    by_magnum = [r.path for r in project.requests(caller="magnum") if "/floatingips?" in r.path]
    assert by_magnum, "the pre-delete never looked for the address"
    assert outcomes(teardown()) == {kept: "retained"}


@pytest.mark.parametrize("driver", ["capi", "helm"])
def test_a_namesake_is_untouched_and_a_run_cut_off_after_magnums_delete_is_finished_by_name(
    project, build, proxy, driver
):
    ours, theirs = together(*[lambda: lab.magnum(build, "prod", driver, **SMALL)] * 2)
    volume = workloads.csi_volume(build, lab.controller_name(build, ours))
    before = project.snapshot().only(theirs.ids)
    with pytest.raises(Refusal, match=f"cluster_id={ours.magnum_cluster}"):
        teardown()

    rules = [
        proxy.on(service, "DELETE", r"/(ports|networks|volumes)/[^/]*$").answer(400)
        for service in ("neutron", "cinder")
    ]
    assert not teardown(cluster_id=ours.magnum_cluster, delete_volumes=True).complete
    assert not lab.read(build, ours.magnum_cluster)
    assert {volume, ours.network} <= project.snapshot("volume", "network").keys()
    for rule in rules:
        rule.remove()
    with pytest.raises(Refusal, match="fits 2 clusters"):
        teardown()
    report = teardown(cluster_id=ours.magnum_cluster, delete_volumes=True)

    assert report.complete and report.cluster.maker == "magnum"
    assert project.snapshot() == before


def test_data_and_addresses_are_hidden_from_the_janitor_before_magnum_deletes(project, build, proxy):
    made = lab.magnum(build, "prod", "helm", **SMALL)
    name = lab.controller_name(build, made)
    volume = workloads.csi_volume(build, name)
    copy, address = workloads.csi_snapshot(build, name, volume), service_address(build, name, tags=["retain"])
    named = workloads.csi_snapshot(build, name, volume, metadata={"csi.storage.k8s.io/volumesnapshot/name": "daily"})
    marked = workloads.csi_snapshot(build, name, volume, metadata={"example.com/pinned": "yes"})
    seen = {}
    proxy.on("magnum", "DELETE").before(lambda _: seen.update(project.snapshot("volume", "snapshot", "floating_ip")))
    announced = {entry.id for entry in teardown(check=True).entries if "to hide it from Magnum" in entry.reason}
    assert announced == {volume, copy, named, marked, address} and project.writes() == []

    report = teardown()

    assert report.complete and {e.id for e in report.entries if "to hide it from Magnum" in e.reason} == announced
    assert not any(workloads.CSI_CLUSTER in seen[data]["metadata"] for data in (volume, copy, named, marked))
    assert seen[named]["metadata"]["csi.storage.k8s.io:volumesnapshot:name"] == "daily"
    assert not seen[address]["description"].startswith("Floating IP")
    assert project.snapshot().keys() == {volume, copy, named, marked, address}
    assert teardown(delete_volumes=True, retain_tags=["example.com/pinned"]).complete
    assert project.snapshot().keys() == {volume, marked, address}
    assert outcomes(teardown(delete_volumes=True)) == {volume: "deleted", marked: "deleted", address: "retained"}


def test_magnum_is_not_asked_to_delete_what_skip_kinds_hides(project, build):
    record = lab.record(build, "prod")

    report = teardown(skip_kinds=["server"])

    assert outcomes(report) == {record: "blocked"} and "server" in report.entries[0].reason
    assert project.writes() == []


def test_what_cluster_api_would_take_refuses_the_run_unless_the_spec_names_it(project, build):
    address = build.floating_ip()
    made = lab.magnum(build, "prod", labels={"api_server_floating_ip": build.address(address)}, **SMALL)
    described = project.snapshot("subnet")[made.subnet]["description"]
    project.rest.put("neutron", f"/v2.0/floatingips/{address}", {"floatingip": {"description": described}})
    other = build.floating_ip(description=described)

    for options, loss in [
        ({"retain_ids": [other]}, other),
        ({"floating_ip_mode": "disassociate"}, other),
        ({"retain_ids": [made.cp_0_port]}, made.cp_0_port),
    ]:
        with pytest.raises(Refusal, match=f"cannot be put out of Magnum's reach.*{loss}"):
            teardown(**options)
    assert project.writes() == []

    assert teardown().complete
    assert not teardown().changed
    assert project.snapshot().keys() == {address}


@pytest.mark.real_services
def test_heat_is_refused_a_retained_address_and_otherwise_deletes_through_magnum(project, build):
    made = lab.magnum(build, "prod", "heat", router=False, address=True)
    volume, strangers = workloads.csi_volume(build, "kubernetes"), workloads.csi_volume(build, "kubernetes")
    build.attach(made.master, volume)
    with pytest.raises(Refusal, match=f"cannot be put out of Magnum's reach.*{made.api_floating_ip}"):
        teardown(retain_ids=[made.api_floating_ip])
    assert project.writes() == []

    report = teardown(delete_volumes=True)

    assert report.complete and outcomes(report)[strangers] == "unproven"
    assert project.snapshot().keys() == {strangers}
    assert [r for r in project.requests(caller="magnum") if (r.service, r.method) == ("heat", "DELETE")]


@pytest.mark.real_services
def test_a_heat_delete_that_fails_during_the_run_is_swept_and_sent_again(project, build):
    lab.magnum(build, "prod", "heat", router=False, servers=False, labels={"lab_fail": "first_delete"})

    assert teardown().complete

    assert project.snapshot().names() == []
    assert len([request for request in project.writes() if request.service == "magnum"]) == 2


@pytest.mark.real_services
def test_an_undeletable_address_in_a_heat_stack_is_named_and_the_rest_goes(project, build):
    made = lab.magnum(build, "prod", "heat", router=False, servers=False, address=True)
    project.forbid_floating_ip_delete()
    fail_to_delete(build, made.magnum_cluster)

    report = teardown()

    assert project.snapshot().keys() == {made.api_floating_ip, made.stack, made.magnum_cluster}
    (entry,) = [entry for entry in report.entries if entry.id == made.magnum_cluster]
    assert not report.complete and f"{build.address(made.api_floating_ip)}, which was released" in entry.reason
    project.cloud.admin.delete("neutron", f"/v2.0/floatingips/{made.api_floating_ip}")
    assert teardown().complete
    assert project.snapshot().names() == []


def test_a_delete_that_keeps_failing_ends_with_magnums_reason(project, build, proxy):
    made = lab.record(build, "prod")
    deletes = proxy.on("magnum", "DELETE").answer(204)

    def failed(document):
        for record in document.get("clusters", [document]):
            record.update(status="DELETE_FAILED", status_reason=f"the driver is broken ({deletes.hits})")

    proxy.on("magnum", "GET", "/clusters/").edit_json(failed)

    (entry,) = teardown().entries

    assert (entry.id, entry.outcome.value, deletes.hits) == (made, "failed", 3)
    assert "the driver is broken" in entry.reason


def test_a_failed_listing_on_either_side_holds_the_cluster_back(project, build, proxy):
    made = lab.magnum(build, "prod", **SMALL)

    for name, service, path in (("prod", "neutron", "/floatingips"), (made.magnum_cluster, "magnum", "/clusters")):
        service_address(build, made.magnum_cluster)
        rule = proxy.on(service, "GET", path).answer(403)
        assert not teardown(name).complete
        rule.remove()

    assert project.writes() == []


def test_labels_keep_and_protect_and_another_makers_namesake_is_not_the_modules(project, build):
    together(*(lambda n=n: lab.record(build, n, labels={n: "true"}) for n in ("retain", "cluster-protected")))
    build.network("prod", tags=["cluster-owner=prod"], router=False, dhcp=False)

    assert set(outcomes(remove("retain")).values()) == {"retained"}
    with pytest.raises(Refusal, match="is protected"):
        remove("cluster-protected")
    assert remove("prod") is None
    assert project.writes() == []


def test_certificates_that_outlived_their_record_are_unproven_until_claimed(project, build):
    secret = extras.secret(build, "Certificate")
    container = extras.secret_container(build, "prod", [secret])

    assert outcomes(teardown())[container] == "unproven"
    assert teardown(claim_ids=[container]).complete
    assert project.snapshot("secret", "secret_container").names() == []


def test_an_address_that_another_cluster_has_taken_over_keeps_its_owner(project, build):
    address = service_address(build, lab.record(build, "prod"), tags=["cluster-owner=team:oak"])

    assert outcomes(teardown())[address] == "unproven"
    assert project.snapshot("floating_ip")[address]["tags"] == ["cluster-owner=team:oak"]


def test_an_address_that_appears_late_is_hidden_by_a_step_before_magnum_deletes(project, build, proxy):
    record, late, seen = lab.record(build, "prod"), [], {}
    fresh_read = proxy.on("magnum", "GET", f"/clusters/{record}$", times=1)
    fresh_read.before(lambda _: late.append(service_address(build, record, tags=["retain"])))
    proxy.on("magnum", "DELETE").before(lambda _: seen.update(project.snapshot("floating_ip")))

    report = teardown()

    assert report.complete and seen[late[0]]["description"].startswith("Kept: ")
    assert ["to hide it from Magnum" in entry.reason for entry in report.entries if entry.id in late] == [True]
