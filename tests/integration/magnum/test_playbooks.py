"""Runs the Magnum modules with ansible-playbook."""

import secrets

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.magnum.product import create, teardown
from tests.lab.clusters import magnum


@pytest.mark.long
def test_the_molecule_scenario_creates_grows_upgrades_and_deletes(project, molecule):
    run = molecule("magnum", env=project.env)

    assert run.rc == 0
    assert project.snapshot("magnum_cluster") == {}
    sent = [(write.method, write.path.split("/")[-1]) for write in project.writes()]
    created = ["clustertemplates", "clustertemplates", "clusters", "nodegroups", "resize", "upgrade"]
    assert sent[:-1] == [("POST", end) for end in created] and sent[-1][0] == "DELETE"


def test_create_cluster_makes_a_magnum_cluster_with_dns_and_a_kubeconfig(project, build, playbook, tmp_path):
    magnum.template(build, labels={"a": "1"})
    domain = f"t{secrets.token_hex(4)}.test"
    project.rest.post("designate", "/v2/zones", {"name": f"{domain}.", "email": "hostmaster@example.test"})
    before = project.snapshot("recordset", "magnum_cluster").keys()
    variables = {"cluster_backend": "magnum", "magnum_template": "kubernetes", "cluster_domain": f"prod.{domain}"}
    variables |= {"flavor": "medium", "root_volume_size": 5, "node_count": "2", "magnum_labels": {"b": "2"}}
    variables |= {"node_groups": [{"name": "gpu", "count": 0, "flavor": "small"}]}
    variables |= {"kubeconfig_path": str(tmp_path / "config")}
    assert [change.label for change in create(check=True, **variables).changes] == [
        "magnum cluster prod",
        "magnum nodegroup gpu",
    ]
    assert project.writes() == [] and not (tmp_path / "config").exists()

    run = playbook("create_cluster.yml", env=project.env, openstack_cloud="lab", cluster_name="prod", **variables)

    assert run.rc == 0
    assert magnum.read(build, "prod")["labels"] == {"a": "1", "b": "2", "boot_volume_size": "5"}
    groups = project.rest.list("magnum", "/v1/clusters/prod/nodegroups", "nodegroups")
    assert {group["name"]: (group["node_count"], group["flavor_id"]) for group in groups} == {
        "default-master": (1, "medium"),
        "default-worker": (2, "medium"),
        "gpu": (0, "small"),
    }
    addresses = {r["name"]: r["records"] for r in project.snapshot("recordset").values() if r["type"] == "A"}
    assert addresses[f"api.prod.{domain}."] == ["192.0.2.10"]
    assert (tmp_path / "config").stat().st_mode & 0o777 == 0o600
    assert not create(**variables).changed
    with pytest.raises(Refusal, match="cannot honour image"):
        create(**variables, image="lab-image")

    assert teardown(cluster_domain=f"prod.{domain}").complete
    assert project.snapshot("recordset", "magnum_cluster").keys() == before
