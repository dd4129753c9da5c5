"""The matrix of tests/unit/matrix for cluster_addon, on the real API server.

Kubernetes leaves empty labels and annotations out of every reply, so a missing field is not a blind spot here.
"""

import json
import math
from pathlib import Path

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core import executor, timing
from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import TeardownError
from tests.integration.kubernetes.runs import remove_addons
from tests.lab.kubernetes import crds
from tests.lab.tls_proxy import TlsProxy

ADD_ONS = ("HelmChartProxy", "HelmReleaseProxy", "ClusterResourceSet", "ConfigMap")
CASES = [
    *((kind, mark, "listing") for kind in (*ADD_ONS, "Cluster") for mark in ("protected", "retain")),
    # A release names its proxy as its owner, and a resource set names its ConfigMap.
    *((kind, mark, "omitted") for kind in ("HelmChartProxy", "ConfigMap") for mark in ("protected", "retain")),
    *((kind, "contested", "nothing") for kind in ADD_ONS),
]


@pytest.fixture
def run(management, vcsim, tmp_path, monkeypatch):
    """Builds a cluster with both forms of the autoscaler and removes them. Returns what was lost, and `complete`."""
    monkeypatch.setattr(timing, "backoff", lambda attempt, error: 0 if attempt < 2 else math.inf)
    monkeypatch.setattr(executor, "SHORTEST_POLL_SECONDS", 0.05)
    api, (tls, ca_file) = management.api, vcsim

    def run(kind, mark, blind_spot):
        team = management.new_namespace()
        chart = management.helm_autoscaler("cluster-autoscaler-elm", team)
        resource_set, manifests = management.resource_set_autoscaler("cluster-autoscaler-elm", team)
        made = [management.cluster(team, "elm"), chart, management.release(chart), resource_set, manifests]
        things, rival = {thing["kind"]: thing for thing in made}, management.cluster(team, "oak")
        marks = {"protected": {"cluster-protected": "true"}, "retain": {"retain": "true"}}
        marks["contested"] = {"cluster-owner": f"{team}/oak"}
        api.patch(things[kind], {"metadata": {"annotations": marks.get(mark, {})}})

        def omit(listing):
            listing["items"] = [
                i for i in listing["items"] or () if i["metadata"]["uid"] != things[kind]["metadata"]["uid"]
            ]

        with TlsProxy("kubernetes", api.url, api.ca_file, tls) as proxy:
            listings = proxy.on(method="GET", path=rf"/{crds.plural(kind)}(\?|$)")
            if blind_spot == "listing":
                listings.answer(503)
            elif blind_spot == "omitted":
                listings.edit_json(omit)
            config = json.loads(Path(api.kubeconfig()).read_text())
            server = {"server": f"https://127.0.0.1:{proxy.port}", "certificate-authority": str(ca_file)}
            config["clusters"][0]["cluster"] = server
            (tmp_path / "kubeconfig").write_text(json.dumps(config))
            options = management.options | {"management_kubeconfig": str(tmp_path / "kubeconfig")}
            try:
                complete = remove_addons(options, cluster_namespace=team, teardown_timeout=30).complete
            except TeardownError as refusal:
                print(refusal)
                complete = False
        lost = {name for name, thing in things.items() if not management.exists(thing)}
        assert management.untouched(rival)
        for thing in (*made, rival):
            api.purge(thing)
        return lost, complete

    return run


def test_with_no_mark_and_no_blind_spot_both_forms_go(run):
    assert run("Cluster", "unmarked", "nothing") == (set(ADD_ONS), True)


@pytest.mark.parametrize(("kind", "mark", "blind_spot"), CASES)
def test_blind(run, kind, mark, blind_spot):
    lost_in_sight, complete_in_sight = run(kind, mark, "nothing")
    assert not lost_in_sight if mark == "protected" else kind not in lost_in_sight
    if blind_spot != "nothing":
        lost, complete = run(kind, mark, blind_spot)

        assert lost <= lost_in_sight
        assert not complete or (complete_in_sight and lost == lost_in_sight)
