"""One project holds a cluster from every maker, with names as alike as the makers allow."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.frontend.options import MAKER_NAMES
from tests.integration.create.clusters import SMALL, create
from tests.integration.teardown.runs import delete, preview
from tests.lab.clusters.capo import capo
from tests.lab.clusters.gardener import gardener
from tests.lab.clusters.kops import kops
from tests.lab.clusters.kubespray import kubespray
from tests.lab.clusters.magnum import magnum
from tests.lab.clusters.openshift import openshift
from tests.lab.clusters.tagged import tagged
from tests.lab.fast.cloud import FastProject
from tests.support.kinds_table import kinds_of

pytestmark = pytest.mark.fast_tier

LEAN = {"api_load_balancer": False, "router": False}


def heat(build):
    if isinstance(build.project, FastProject):  # the fast tier cannot create a stack with resources
        return build.project.fast.load("magnum_heat")
    return magnum(build, "prod", "heat")


def by_tags(build):
    made = tagged(build)
    build.wait_until_nova_shows(made.floating_ip, made.node)


# Every cluster is called `prod`, except that a kops name must have a dot. `capi` owns nothing on OpenStack.
BUILDERS = {
    "clusterops": lambda build: create(**SMALL),
    "capo": lambda build: capo(build, "prod"),
    "magnum-capi": lambda build: magnum(build, "prod", "capi", **LEAN),
    "magnum-helm": lambda build: magnum(build, "prod", "helm", **LEAN),
    "magnum-heat": heat,
    "openshift": lambda build: openshift(build, "prod-x7k2q"),
    "kops": lambda build: kops(build, "prod.k8s.local", api_name=None),
    "kubespray": lambda build: kubespray(build, "prod", ["master_nf"], server_group=True),
    # Cluster API's cluster is `default/prod` too.
    "gardener": lambda build: gardener(build, "shoot--default--prod", server_groups=True),
    "tagged": by_tags,
}


def options_that_pick(label, resources):
    maker = label.partition("-")[0]
    options = {"name": "prod.k8s.local" if maker == "kops" else "prod", "cluster_maker": maker}
    for record in resources.of("magnum_cluster"):
        options |= {"name": record["name"], "cluster_id": record["id"]}
    return options | ({"owner_tags": ["cluster=prod"]} if maker == "tagged" else {})


def test_every_maker_on_openstack_has_a_cluster_here():
    assert {label.partition("-")[0] for label in BUILDERS} == set(MAKER_NAMES) - {"capi"}


def test_deleting_any_one_changes_nothing_of_the_rest(project, build):
    """`make long` runs it on the lab."""
    before, made = project.snapshot(), {}
    for label, builder in BUILDERS.items():
        builder(build)
        earlier, before = before, project.snapshot()
        made[label] = before.without(earlier)
    picking = {label: options_that_pick(label, resources) for label, resources in made.items()}

    with pytest.raises(Refusal, match=r"fits \d clusters"):
        delete("prod")
    # A run deletes only what is in its plan, so checking each preview covers every order of teardowns.
    for label, options in picking.items():
        planned = preview(**options)
        assert planned.complete and planned.having("deleted"), label
        assert planned.having("deleted") == set(planned.outcomes) <= set(made[label]), label
        assert {entry.kind for entry in planned.entries.values()} <= kinds_of(options["cluster_maker"])
    for label, options in picking.items():
        assert delete(**options).complete, label
        before = before.without(made[label])
        assert project.snapshot() == before, label
    assert before == {}
