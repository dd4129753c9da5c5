"""Listings across projects, and clusters whose public template an admin has hidden."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.magnum.product import (
    cluster,
    cluster_info,
    create,
    nodegroup,
    remove,
    teardown,
    template_info,
)
from tests.lab.clusters import magnum
from tests.lab.clusters.build import Build


@pytest.fixture
def admin(new_project):
    return new_project(roles=["admin"])


def hide(admin, template):
    admin.rest.call(
        "magnum", "PATCH", f"/v1/clustertemplates/{template}", [{"op": "replace", "path": "/hidden", "value": True}]
    )


def test_an_admin_lists_the_clusters_and_templates_of_every_project_only_when_asking(project, build, admin):
    name = f"c{project.id}"
    template = magnum.template(build, name, http_proxy="http://user:s3cret@proxy.test:3128")
    made = magnum.record(build, name, template)
    login = {"openstack_cloud": admin.cloud_entry}

    (found,) = cluster_info(**login, all_projects=True, cluster_name=name)["clusters"]
    (described,) = template_info(**login, all_projects=True, name=name)["templates"]

    assert (found["uuid"], found["project_name"], len(found["nodegroups"])) == (made, project.name, 2)
    assert described["used_by"] == [{"name": name, "uuid": made, "project_id": project.id}]
    assert described["project_name"] == project.name and "s3cret" not in str(described)
    assert template_info(**login, name=name)["templates"] == cluster_info(**login)["clusters"] == []
    assert [each["uuid"] for each in template_info(name=template)["templates"]] == [template]
    for module in (cluster_info, template_info):
        with pytest.raises(Refusal, match="all_projects needs the admin role"):
            module(all_projects=True)


def test_a_cluster_converges_after_its_template_was_hidden_and_a_change_names_the_fix(project, admin, tmp_path):
    name = f"public-{project.id}"
    template = magnum.template(Build(admin), name, public=True)
    wanted = {"node_count": 2, "flavor": "small", "floating_ip_enabled": False, "kubeconfig_path": f"{tmp_path}/config"}
    playbook = {
        "cluster_backend": "magnum",
        "node_groups": [{"name": "gpu", "count": 1, "image": "lab-image"}],
        **wanted,
    }
    made = create(magnum_template=name, **playbook).cluster.details["id"]
    hide(admin, template)
    writes = len(project.writes())

    for spelling in (name, template):
        assert not cluster(magnum_template=spelling, **wanted)["changed"]
        assert not create(magnum_template=spelling, **playbook).changed
    assert not nodegroup("gpu", node_count=1)["changed"]
    assert cluster_info(cluster_name="prod")["clusters"][0]["uuid"] == made
    fix = f"openstack coe cluster template update {template} replace hidden=false"
    for change in (lambda: cluster(node_count=3), lambda: nodegroup("new"), cluster_info):
        with pytest.raises(Refusal, match=fix):
            change()
    assert fix in teardown().not_checked[0].reason
    assert len(project.writes()) == writes
    assert remove(openstack_cloud=admin.cloud_entry, openstack_project=project.id).complete


def test_a_new_template_with_the_name_of_the_hidden_one_starts_no_upgrade(project, build, proxy):
    """Before Magnum 23, a member reads such a cluster as usual. The project's own template plays that case."""
    old = magnum.template(build, "k8s")
    magnum.record(build, "prod", old)
    hide(project.new_user(["admin"]), old)

    def without_it(page):
        return {"clustertemplates": [each for each in page["clustertemplates"] if each["uuid"] != old]}

    proxy.on("magnum", "GET", "/clustertemplates$").edit_json(without_it)
    assert not cluster(magnum_template="k8s")["changed"]
    with pytest.raises(Refusal, match="No cluster template is named 'k9s'"):
        cluster(magnum_template="k9s")
    new = magnum.template(build, "k8s")

    result = cluster(magnum_template="k8s")

    assert not result["changed"] and new in result["warnings"][0]
    assert cluster(magnum_template=new, check=True)["diff"]["after"] == {"magnum_template": f"k8s ({new})"}
