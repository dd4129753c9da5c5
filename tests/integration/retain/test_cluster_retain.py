"""cluster_retain, judged by what the services show and by what a teardown then does."""

from __future__ import annotations

from datetime import datetime, timedelta, timezone

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.provider import Context
from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.retain.run import set_marks
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.teardown import tear_down
from tests.lab.clusters.made import together

pytestmark = pytest.mark.fast_tier

OWNER = "cluster-owner=prod"
SOON, LATER = (str(datetime.now(timezone.utc).date() + timedelta(days=days)) for days in (10, 20))


def context(check=False, **options):
    where = {} if "vcenter_hostname" in options else {"openstack_cloud": "lab"}
    return Context.start(Request.parse({**where, "teardown_timeout": 300, **options}, check, needs_name=False))


def retain(**options):
    marking = set_marks(context(**options))
    assert marking.failure == ""
    return marking


def changed(**options):
    return retain(**options).as_dict()["changed"]


def marks_on(project, ids, *kinds):
    """Reads both tags and metadata, as sets of strings."""
    found = project.snapshot(*kinds).only(ids)
    return [
        {*found[each].get("tags", ()), *(f"{key}={value}" for key, value in found[each].get("metadata", {}).items())}
        - {""}
        for each in ids
    ]


@pytest.mark.real_services
def test_marks_come_and_go_on_every_service_and_other_tags_stay(project, build):
    site = build.network("net", router=False, dhcp=False, tags=[OWNER, "team=a"])
    ids = [
        site.network,
        *together(
            lambda: build.load_balancer("api", site.subnet, port=None, tags=[OWNER, "team=a"]).load_balancer,
            lambda: build.server("node", tags=[OWNER], metadata={"team": "a"}),
            lambda: build.volume("data", metadata={"cluster-owner": "prod", "team": "a"}),
            lambda: build.image("base", tags=[OWNER, "team=a"]),
        ),
    ]
    kinds, others = ("network", "load_balancer", "server", "volume", "image"), {OWNER, "team=a"}

    assert changed(id=ids, retain_until=SOON) and changed(id=ids, retain_until=LATER)
    assert marks_on(project, ids, *kinds) == [{*others, f"retain-until={LATER}"}] * 5
    assert changed(id=ids)
    sent = len(project.writes())
    assert not changed(id=ids) and not changed(id=ids, retain_until=LATER) and len(project.writes()) == sent

    preview = tear_down(context(check=True, cluster_name="prod", delete_volumes=True))
    assert {entry.id for entry in preview.entries if entry.reason.startswith("marked retain")} == set(ids)

    assert changed(id=ids, state="absent") and not changed(id=ids, state="absent")
    assert marks_on(project, ids, *kinds) == [others] * 5


def test_a_kind_means_this_clusters_alone(project, build):
    ids = [build.security_group("nodes", tags=tags) for tags in ([OWNER], ["cluster-owner=prod-2"], [])]

    retain(cluster_name="prod", kind=" Security Groups")

    assert ["retain" in tags for tags in marks_on(project, ids, "security_group")] == [True, False, False]
    retain(cluster_name="prod-2", name=["nodes"])
    assert ["retain" in tags for tags in marks_on(project, ids, "security_group")] == [True, True, False]


def test_a_protected_cluster_is_refused_until_the_mark_is_cleared(project, build):
    build.security_group("nodes", tags=[OWNER])
    kept = build.security_group("kept", tags=[OWNER, "retain"])

    retain(cluster_name="prod", mark="cluster-protected")
    with pytest.raises(Refusal, match="is protected"):
        tear_down(context(cluster_name="prod"))
    partly = retain(cluster_name="prod", id=[kept], mark="cluster-protected", state="absent")
    assert "still protected by the mark on security group nodes" in partly.warnings[0]

    retain(cluster_name="prod", mark="cluster-protected", state="absent")
    assert tear_down(context(cluster_name="prod")).complete
    assert list(project.snapshot("security_group")) == [kept]


def test_clearing_takes_every_spelling_and_says_what_still_keeps_it(project, build):
    tags = ["Retain", "RETAIN=yes", "retain_until=someday", "retainer", "kubernetes.io/cluster/prod=shared"]
    group = build.security_group("nodes", tags=tags, description="For the nodes, retain=audit")

    marking = retain(id=[group], state="absent")

    now = project.snapshot("security_group")[group]
    assert set(now["tags"]) == set(tags[3:]) and "retain" not in now["description"]
    assert "still stays: marked kubernetes.io/cluster/prod=shared" in marking.warnings[0]


def test_a_mark_that_is_switched_off_is_switched_on_and_one_with_a_reason_is_left(project, build):
    ids = [build.security_group("nodes", tags=[tag]) for tag in ("retain=false", "retain=audit")]

    retain(id=ids)

    assert marks_on(project, ids, "security_group") == [{"retain"}, {"retain=audit"}]


def test_a_wrong_choice_is_refused_before_any_mark_is_set(project, build):
    good = build.security_group("good", tags=[OWNER])
    stranger, _ = build.security_group("twin"), build.security_group("twin")
    cases = {
        "'twin' fits 2 resources": {"name": ["good", "twin"]},
        "'goo' matches no resource": {"id": [good], "name": ["goo"]},
        "not part of cluster 'prod'": {"id": [good, stranger], "cluster_name": "prod"},
        f"'{project.cloud.public_network_id}' matches no resource": {"id": [good, project.cloud.public_network_id]},
        "No mark can be put on server group": {"id": [good, build.server_group("nodes")]},
        "no cluster 'prdo'.*Near names: prod": {"cluster_name": "prdo", "kind": "security_group"},
        "has no volume": {"cluster_name": "prod", "kind": "security_group, volume"},
        "No resource is chosen": {"kind": "security_group"},
        "alone chooses no resource": {"cluster_name": "prod"},
        "id is empty": {"cluster_name": "prod", "kind": "security_group", "id": []},
        "kind 'group' is unknown": {"cluster_name": "prod", "kind": "group"},
        "not an IP address": {"address": ["203.0.113"]},
        "not a date": {"id": [good], "retain_until": "01/02/2031"},
        "has passed": {"id": [good], "retain_until": "2020-01-01"},
        "takes no date": {"id": [good], "retain_until": SOON, "mark": "cluster-protected"},
    }
    for words, options in cases.items():
        with pytest.raises(Refusal, match=words):
            retain(**options)

    assert project.writes() == []


def test_a_failed_listing_stops_a_choice_by_name_but_not_by_id(project, build, proxy):
    group = build.security_group("nodes")
    proxy.on("cinder").answer(403)

    with pytest.raises(Refusal, match=r"Could not list .*volume.*skip_kinds"):
        retain(name=["nodes"])

    assert changed(id=[group])


def test_one_refused_write_is_reported_and_the_others_are_done(project, build, proxy):
    ids = [build.security_group(name) for name in ("refused", "flaky")]
    proxy.on("neutron", "PUT", ids[0]).answer(403)
    proxy.on("neutron", "PUT", ids[1], times=1).lose_reply()

    marking = set_marks(context(id=ids))

    assert "security group refused" in marking.failure and "flaky" not in marking.failure
    assert marks_on(project, ids, "security_group") == [set(), {"retain"}]


def test_a_mark_that_cannot_be_cleared_is_not_reported_as_cleared(build):
    volume = build.volume("data", description="retain=audit")

    marking = set_marks(context(id=[volume], state="absent"))

    assert "still shows retain=audit" in marking.failure and not marking.as_dict()["changed"]


def test_it_marks_a_vm_on_vsphere(vcenter):
    for name in ("kept", "gone"):
        vcenter.attach(vcenter.tags().get(OWNER) or vcenter.tag(OWNER), vcenter.vm(name, on=False))

    assert changed(name=["kept"], **vcenter.options) and not changed(name=["kept"], **vcenter.options)

    tear_down(context(cluster_name="prod", **vcenter.options))
    assert set(vcenter.vms()) == {"kept"}


def test_the_module_previews_marks_by_address_and_is_idempotent(project, build, playbook):
    made = build.floating_ip(tags=[OWNER])
    address = build.address(made)
    task = {
        "clusterops.teardown.cluster_retain": {"openstack_cloud": "lab", "address": f" {address}", "retain_until": SOON}
    }

    run = playbook.tasks([{**task, "check_mode": True}, task, task], env=project.env, diff=True)

    assert run.rc == 0 and run.changed == 2 and len(project.writes()) == 1
    assert run.text.count(f"+floating ip {address} ({made}): retain-until={SOON}") == 2
    assert marks_on(project, [made], "floating_ip") == [{OWNER, f"retain-until={SOON}"}]


def test_an_empty_id_does_not_widen_the_choice_to_a_whole_kind(project, build, playbook):
    build.security_group("nodes", tags=[OWNER, "retain"])
    options = {"cluster_name": "prod", "kind": "security_group", "id": "", "state": "absent"}

    run = playbook.tasks([{"clusterops.teardown.cluster_retain": options}], env=project.env)

    assert "id is empty" in run.text
    assert project.writes() == []
