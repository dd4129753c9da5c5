"""One project holds a cluster from every maker, with names as alike as the makers allow."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.create.clusters import SMALL, create
from tests.integration.teardown.runs import delete, preview
from tests.lab.clusters.capo import capo
from tests.lab.clusters.kops import kops
from tests.lab.clusters.made import together
from tests.lab.clusters.magnum import magnum
from tests.lab.clusters.openshift import openshift
from tests.support.kinds_table import kinds_of

pytestmark = pytest.mark.fast_tier

# A kops name must have a dot; the other four are all `prod`.
NAMES = {"clusterops": "prod", "capo": "prod", "magnum": "prod", "openshift": "prod", "kops": "prod.k8s.local"}


def test_deleting_any_one_changes_nothing_of_the_rest(project, build):
    create(**SMALL)
    ids = {"clusterops": set(project.snapshot())}
    made = together(
        lambda: capo(build, "prod"),
        lambda: magnum(build, "prod", api_load_balancer=False, router=False),
        lambda: openshift(build, "prod-x7k2q"),
        lambda: kops(build, "prod.k8s.local", api_name=None),
    )
    ids |= {maker: cluster.ids for maker, cluster in zip(["capo", "magnum", "openshift", "kops"], made, strict=True)}
    before = project.snapshot()

    with pytest.raises(Refusal, match="fits 4 clusters"):
        delete("prod")
    # A run deletes only what is in its plan, so checking each preview covers every order of teardowns.
    for maker, name in NAMES.items():
        planned = preview(name, cluster_maker=maker)
        assert planned.complete
        assert planned.having("deleted") == set(planned.outcomes) <= ids[maker]
        assert {entry.kind for entry in planned.entries.values()} <= kinds_of(maker)
    for maker, name in NAMES.items():
        assert delete(name, cluster_maker=maker).complete
        before = before.without(ids[maker])
        assert project.snapshot() == before
    assert before == {}
