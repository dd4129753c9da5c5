"""Our own finalizer and hook, and other people's hooks."""

from __future__ import annotations

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.kubernetes.runs import before_controllers, entry, outcome, save, tear_down
from tests.lab.clusters import capo as built
from tests.lab.clusters.workloads import service
from tests.lab.kubernetes.capo import Capo
from tests.lab.kubernetes.controller import OK_TO_DELETE
from tests.support.processes import wait_until

pytestmark = pytest.mark.fast_tier

PRE_DRAIN, PRE_TERMINATE = (f"{when}.delete.hook.machine.cluster.x-k8s.io" for when in ("pre-drain", "pre-terminate"))


class Elm:
    """A running cluster with an API address, a DNS record for that, and an add-on."""

    def __init__(self, management, project, build, google):
        self.management, self.team = management, management.new_namespace()
        self.made = built.capo(build, "elm", self.team, security_groups=False)
        self.cluster = Capo(management, project).record(self.made, self.team)
        self.addon = management.helm_autoscaler("cluster-autoscaler-elm", self.team)
        self.zone, self.address = (
            google.project.add_zone("example", "example.org."),
            build.address(self.made.api_floating_ip),
        )
        self.zone.put({"name": "api.elm.example.org.", "type": "A", "ttl": 60, "rrdatas": [self.address]})
        self.options = management.options | google.variables
        self.options |= {"openstack_cloud": project.cloud_name, "cluster_domain": "elm.example.org"}

    @property
    def record_and_addon(self):
        return ("api.elm.example.org.", "A") in self.zone.rrsets, self.management.exists(self.addon)

    @property
    def pinned(self):
        return self.management.api.list("OpenStackCluster")[0]["spec"].get("apiServerFloatingIP")

    def patch(self, change):
        self.management.api.patch(self.cluster, change)

    def delete_with_our_hook(self):
        self.patch({"spec": {"topology": {"class": "a"}}})
        self.management.hold(self.cluster)
        self.management.extension("clusterops-teardown")
        self.management.api.delete(self.cluster)
        wait_until(lambda: "status" in self.management.api.reread(self.cluster), "the hook to be called")


@pytest.fixture
def elm(management, project, build, google):
    return Elm(management, project, build, google)


def test_our_finalizer_goes_once_the_cloud_is_clean_and_never_before(management, project, build):
    team = management.new_namespace()
    cluster = management.cluster(team, "elm")
    network = build.network("own", router=False, dhcp=False, tags=[f"cluster-owner={team}:elm"])
    stranger = build.port(network.network, "strangers")
    management.hold(cluster)
    management.api.delete(cluster)
    options = management.options | {"openstack_cloud": project.cloud_name}

    held = tear_down(options, remove_finalizers=True)
    assert "clusterops.io/teardown holds it until" in entry(held, cluster).reason
    assert management.api.reread(cluster)["metadata"]["finalizers"] == ["clusterops.io/teardown"]

    project.rest.delete("neutron", f"/v2.0/ports/{stranger}")
    assert tear_down(options).complete
    assert not project.snapshot() and not management.exists(cluster)


def test_only_our_own_finalizer_is_removed(management):
    cluster = management.cluster(management.new_namespace(), "elm")
    management.api.patch(cluster, {"metadata": {"finalizers": ["clusterops.io/teardown", "example.com/billing"]}})

    report = tear_down(management.options, controller_timeout=1)

    assert "finalizer example.com/billing" in entry(report, cluster).reason
    assert management.api.reread(cluster)["metadata"]["finalizers"] == ["example.com/billing"]


def test_saving_pins_a_retained_address_names_what_it_cannot_save_and_disturbs_nothing(project, build, elm):
    build.tag("floatingips", elm.made.api_floating_ip, "retain")
    build.tag("routers", elm.made.router, "retain")
    elm.patch({"metadata": {"annotations": {"cluster-protected": "true"}}})
    before = project.snapshot()

    report = save(elm.options)

    assert elm.pinned == elm.address and elm.record_and_addon == (True, True)
    assert "deleting the Cluster would delete it" in entry(report, elm.made.router).reason
    assert "only a ClusterClass's cluster has a hook" in entry(report, elm.cluster).reason
    assert project.snapshot().keys() == before.keys()
    assert project.snapshot()[elm.made.api_floating_ip]["port_id"]
    assert not save(elm.options).changed


def test_at_our_hook_only_records_and_addons_go_and_the_sweep_does_the_rest(management, project, build, elm):
    build.tag("floatingips", elm.made.api_floating_ip, "retain")
    elm.delete_with_our_hook()
    before = project.snapshot()

    assert before_controllers(elm.options, controller_timeout=1).complete
    assert elm.pinned == elm.address and elm.record_and_addon == (False, False)
    assert project.snapshot().keys() == before.keys()

    elm.patch({"metadata": {"annotations": {OK_TO_DELETE: ""}}})
    assert tear_down(elm.options).complete
    assert list(project.snapshot()) == [elm.made.api_floating_ip] and not management.exists(elm.cluster)


def test_our_hook_holds_a_cluster_that_is_protected_retained_or_would_lose_something(project, build, elm):
    elm.delete_with_our_hook()
    build.port(elm.made.network, "strangers")
    with pytest.raises(Refusal, match="port strangers"):
        before_controllers(elm.options)
    elm.patch({"metadata": {"annotations": {"retain": "true"}}})
    assert outcome(before_controllers(elm.options), elm.cluster) == "blocked"
    elm.patch({"metadata": {"annotations": {"cluster-protected": "true"}}})
    with pytest.raises(Refusal, match="is protected"):
        before_controllers(elm.options)

    assert elm.management.writes() == project.writes() == []


def test_our_hook_leaves_records_and_addons_while_another_extension_may_hold_the_cluster(management, elm):
    elm.delete_with_our_hook()
    backup = management.extension("backup")

    assert before_controllers(elm.options).complete
    assert elm.record_and_addon == (True, True)

    management.api.patch(backup, {"spec": {"namespaceSelector": {"matchLabels": {"backed-up": "true"}}}})
    assert before_controllers(elm.options).complete
    assert elm.record_and_addon == (False, False)


def test_an_extension_that_cluster_api_has_not_asked_yet_may_have_a_hook(management, elm):
    elm.delete_with_our_hook()
    new = management.api.create("ExtensionConfig", None, "not-discovered", spec={})

    assert before_controllers(elm.options).complete
    assert elm.record_and_addon == (True, True)

    management.api.patch(new, {"status": {"conditions": [{"type": "Discovered", "status": "True"}]}})
    assert before_controllers(elm.options).complete
    assert elm.record_and_addon == (False, False)


@pytest.mark.parametrize("holder", ["extension", "machine"])
def test_a_cluster_stays_whole_while_someone_elses_hook_holds_it(management, project, build, elm, holder):
    web = service(build, "elm", elm.made.subnet)
    if holder == "extension":
        management.extension("backup")
        elm.patch({"spec": {"topology": {"class": "a"}}})
        held, let_go = elm.cluster, {OK_TO_DELETE: ""}
    else:
        held, let_go = management.api.get("Machine", elm.team, "elm-cp-0"), {f"{PRE_DRAIN}/backup": None}
        management.api.patch(held, {"metadata": {"annotations": dict.fromkeys(let_go, "")}})

    report = tear_down(elm.options, controller_timeout=1)

    assert elm.record_and_addon == (True, True)
    assert all(project.snapshot()[address]["port_id"] for address in (elm.made.api_floating_ip, web.floating_ip))
    assert (outcome(report, elm.cluster), outcome(report, elm.addon)) == ("blocked", "blocked")
    management.api.patch(held, {"metadata": {"annotations": let_go}})
    wait_until(lambda: holder == "extension" or not management.exists(held), "the Machine to go")
    assert outcome(tear_down(elm.options, check=True), elm.addon) == "deleted"


@pytest.mark.parametrize(
    ("key", "value", "waits"),
    [
        (f"{PRE_TERMINATE}/rke2-cleanup", "", False),
        (f"{PRE_DRAIN}/rke2-lb-exclusion", "", False),
        (PRE_TERMINATE, "k3s", False),
        (PRE_TERMINATE, "backup", True),
        (f"{PRE_TERMINATE}/kthrees-cleanup", "", True),
    ],
)
def test_only_a_control_planes_own_hooks_are_not_waited_for(management, key, value, waits):
    machine = management.part(management.cluster(management.new_namespace(), "elm"), "Machine", "elm-cp-0")
    management.api.patch(machine, {"metadata": {"annotations": {key: value}}})

    assert (key in " ".join(tear_down(management.options, check=True).warnings)) is waits
