"""teardown_scope: workloads, with the management cluster given."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.kubernetes.runs import outcome, tear_down
from tests.lab.clusters import capo as built
from tests.lab.clusters.workloads import service
from tests.lab.kubernetes.capo import Capo

pytestmark = pytest.mark.fast_tier


def test_a_service_goes_once_a_cluster_object_accounts_for_the_nodes_and_that_object_stays(management, project, build):
    team = management.new_namespace()
    options = management.options | {"openstack_cloud": project.cloud_name, "teardown_scope": "workloads"}
    made = built.capo(build, "elm", team)
    installers = project.snapshot()
    web = service(build, "elm", made.subnet, node_ports=[made.cp_0_port], floating_ip=False)
    with pytest.raises(Refusal, match=f"has no Cluster {team}/elm"):
        tear_down(options)
    cluster = Capo(management, project).record(made, team)
    addon = management.helm_autoscaler("cluster-autoscaler-elm", team)

    report = tear_down(options)

    assert report.complete and outcome(report, web.load_balancer) == "deleted"
    assert outcome(report, cluster) == outcome(report, addon) == "retained"
    assert management.writes() == [] and project.snapshot() == installers
