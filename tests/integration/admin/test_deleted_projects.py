"""Keystone deletes a project without telling the other services. An admin then names it by its id."""

import secrets
import uuid

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.fleet.product import find
from tests.integration.purge.product import purge
from tests.integration.teardown.runs import delete, hashed, small
from tests.lab.clusters import extras, magnum, workloads

OWNED = {"cluster-owner": "prod"}


def security_groups(admin, project_id):
    groups = admin.root.list("neutron", "/v2.0/security-groups?fields=project_id", "security_groups")
    return [group for group in groups if group["project_id"] == project_id]


@pytest.mark.long
@pytest.mark.parametrize("how", ["project deleted", "project disabled"])
def test_every_service_gives_up_the_cluster_of_a_project_that_is_gone(project, build, admin, how):
    made = small(build, servers=True, api_load_balancer=True, root_volumes=True)
    build.keypair(hashed(project, "prod", "key"))
    build.server_group(hashed(project, "prod", "group"))
    build.image("node", tags=["cluster-owner=prod"], visibility="community")
    extras.share(build, "files", metadata=OWNED)
    extras.container(build, "state", OWNED, ["object"])
    extras.stack(build, "extras", tags=["cluster-owner=prod"])
    extras.zone(build, "prod", description="cluster-owner=prod")
    build.volume("not-the-clusters")
    admin.grant("ResellerAdmin", admin.home)
    admin.make_leave(project, how)

    run = admin.delete(project, delete_volumes=True)

    assert run.complete and run.outcomes[made.network] == run.outcomes["state"] == "deleted"
    assert admin.left_in(project) == ["volume not-the-clusters"] and admin.keypairs(project) == set()
    assert admin.home.rest.request("swift", "HEAD", f"/v1/AUTH_{project.id}/state").status_code == 404


@pytest.mark.parametrize("driver", ["helm", *(pytest.param(name, marks=pytest.mark.long) for name in ("capi", "heat"))])
def test_a_magnum_cluster_goes_with_its_credential_and_a_second_run_succeeds(project, build, admin, driver):
    cheap = {"api_load_balancer": False, "api_floating_ip": False, "security_groups": False}
    made = magnum.magnum(build, "prod", driver, router=False, servers=False, **({} if driver == "heat" else cheap))
    magnum.credential(build, made.magnum_cluster, "capi" if driver == "capi" else "helm")
    admin.make_leave(project, "project deleted")

    assert admin.delete(project).complete
    assert admin.left_in(project) == [] and admin.credentials(project) == set()
    again = admin.delete(project, openstack_project=str(uuid.UUID(project.id)).upper())
    assert again.complete and not again.changed


def test_an_id_that_no_service_knows_is_refused_and_gets_no_default_security_group(project, admin):
    typo = secrets.token_hex(16)

    for _ in range(2):
        with pytest.raises(Refusal, match=f"Keystone has no project {typo}, and no resource"):
            admin.delete(project, openstack_project=typo)
    with pytest.raises(Refusal, match="If the project was deleted, give its id"):
        admin.delete(project, openstack_project=project.id[:-1])
    with pytest.raises(Refusal, match="not a project that this login can reach"):
        delete(openstack_project=typo)
    assert security_groups(admin, typo) == []


def test_a_preview_makes_no_default_security_group_in_the_project(project, build, admin):
    group = build.server_group(hashed(project, "prod", "group"))
    admin.make_leave(project, "project deleted")

    assert admin.delete(project, check=True).outcomes == {group: "deleted"}
    assert security_groups(admin, project.id) == []
    assert admin.delete(project).complete


@pytest.mark.long
def test_an_ingress_stops_the_run_and_its_secrets_are_named(project, build, admin):
    made = small(build)
    workloads.ingress(build, "prod", made.subnet, floating_ip=False, security_group=False)
    admin.make_leave(project, "project deleted")

    stopped = admin.delete(project)

    assert not stopped.changed and {failure.kind for failure in stopped.report.not_checked} >= {"secret"}
    assert "openstack secret delete" in stopped.report.not_checked[0].reason
    assert admin.delete(project, skip_kinds=["secret", "secret_container"]).complete
    assert admin.left_in(project) == []


@pytest.mark.parametrize("how", ["user disabled", "project deleted"])
def test_what_a_members_delete_left_is_listed_and_purged_after_the_member_has_gone(project, build, admin, how):
    small(build)
    build.floating_ip(description="cluster-owner=prod")
    workloads.csi_volume(build, "prod")
    extras.container(build, "state", OWNED, ["object"])
    project.forbid_floating_ip_delete()
    first = delete()
    assert sorted(first.outcomes[id] for id in project.snapshot()) == ["released", "retained", "retained"]
    admin.grant("ResellerAdmin", admin.home)
    admin.make_leave(project, how)

    listed = find(openstack_cloud=admin.home.cloud_entry, openstack_projects=[project.id])
    purged = purge(**admin.options(project), delete_volumes=True)

    assert {cluster["project_id"] for cluster in listed.values()} == {project.id}
    assert purged.complete and list(purged.outcomes.values()) == ["deleted"] * 3
    assert admin.left_in(project) == []
    assert admin.home.rest.request("swift", "HEAD", f"/v1/AUTH_{project.id}/state").status_code == 404
