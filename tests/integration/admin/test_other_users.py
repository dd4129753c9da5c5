"""An admin deletes the cluster of a user who has left, with what only that user could see."""

import uuid

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.core.summary import summary_lines
from ansible_collections.clusterops.teardown.plugins.module_utils.frontend.reports.cluster import cluster_page
from ansible_collections.clusterops.teardown.plugins.module_utils.frontend.reports.spreadsheet import report_csv
from tests.integration.create.clusters import PRIVATE, PUBLIC_KEY, create
from tests.integration.teardown.runs import delete, hashed
from tests.lab.clusters import extras, magnum
from tests.lab.clusters.build import Build
from tests.lab.clusters.kops import FINGERPRINT
from tests.lab.openstack.project import Project

OWNED = {"cluster-owner": "prod"}
KOPS = {"KubernetesCluster": "prod", "k8s": "prod", "KopsInstanceGroup": "nodes", "KopsName": "nodes-1"}
NO_ROLE = ("container", "secret", "secret_container")


def in_other_project(member, other):
    """The same user's builder, in another project."""
    member.cloud.admin.put(
        "keystone", f"/v3/projects/{other.id}/users/{member.user_id}/roles/{member.cloud.roles['member']}"
    )
    there = Project.__new__(Project)
    vars(there).update({**vars(member), "id": other.id, "name": other.name})
    vars(there).pop("rest", None)
    return Build(there)


@pytest.mark.parametrize(
    "how", ["user deleted", *(pytest.param(how, marks=pytest.mark.long) for how in ("user disabled", "role removed"))]
)
def test_the_clusters_keypair_goes_and_the_users_and_admins_other_keypairs_stay(project, build, admin, how):
    create(**PRIVATE, ssh_public_key=PUBLIC_KEY)
    (key,) = admin.keypairs(project)
    others = {build.keypair("laptop"), build.keypair(hashed(project, "dev", "key"))}
    Build(admin.home).keypair(key)
    admin.make_leave(project, how)

    planned = admin.delete(project, check=True)
    run = admin.delete(project)

    assert run.complete and run.outcomes == planned.outcomes and run.outcomes[key] == "deleted"
    assert admin.left_in(project) == []
    assert (admin.keypairs(project), admin.keypairs(admin.home)) == (others, {key})


def test_keypairs_of_one_name_go_from_each_user_even_after_the_servers_have_gone(project, build, admin):
    gone, key = project.new_user(), hashed(project, "prod", "key")
    build.keypair(key)
    Build(gone).server("node", key_name=Build(gone).keypair(key), metadata=OWNED)
    assert delete().complete and admin.keypairs(gone) == {key}
    build.keypair(key)
    admin.make_leave(gone, "role removed")

    run = admin.delete(project)

    assert run.complete and list(run.outcomes.values()) == ["deleted", "deleted"]
    assert admin.keypairs(project) == admin.keypairs(gone) == set()


def test_a_keypair_stays_while_its_user_has_it_on_a_server_in_another_project(project, build, admin, new_project):
    key = build.keypair(f"kubernetes-prod-{FINGERPRINT}")
    build.server("nodes-h2m7wd", key_name=key, metadata=KOPS)
    elsewhere = new_project()
    in_other_project(project, elsewhere).server("nodes-k3n8xe", key_name=key, metadata=KOPS)

    run = admin.delete(project)

    assert run.complete and admin.left_in(project) == []
    assert run.outcomes[key] == "retained" and elsewhere.id in run.reason(key)
    assert admin.keypairs(project) == {key}


def test_a_members_own_keypair_stays_when_the_servers_have_a_colleagues_of_that_name(project, build):
    colleague, key = Build(project.new_user()), build.keypair(f"kubernetes-prod-{FINGERPRINT}")
    colleague.server("nodes-h2m7wd", key_name=colleague.keypair(key), metadata=KOPS)

    run = delete()

    assert run.complete and colleague.project.user_id in run.reason(key)
    assert set(project.snapshot("server", "keypair")) == {key}


@pytest.mark.long
def test_an_admin_in_the_same_project_removes_a_colleagues_keypair(project, build):
    key = build.keypair(hashed(project, "prod", "key"))
    build.server("node", key_name=key, metadata=OWNED)

    assert delete(openstack_cloud=project.new_user(["admin"]).cloud_entry).outcomes[key] == "deleted"
    assert project.snapshot("server", "keypair") == {}


def test_magnums_credential_goes_and_those_for_other_clusters_and_projects_stay(project, build, admin, new_project):
    cluster = magnum.record(build, "prod", labels={"lab_driver": "capi", "lab_stack_id": "kube-a1b2c"})
    ours = magnum.credential(build, cluster)
    others = {
        magnum.credential(build, str(uuid.uuid4())),
        extras.application_credential(build, "ci")["id"],
        magnum.credential(in_other_project(project, new_project()), cluster, "helm"),
    }
    admins = magnum.credential(Build(admin.home), cluster)

    run = admin.delete(project)

    assert run.complete and run.outcomes == {cluster: "deleted", ours: "deleted"}
    assert (admin.credentials(project), admin.credentials(admin.home)) == (others, {admins})


def test_a_credential_that_is_all_that_is_left_of_a_cluster_is_found_by_its_name(project, build, admin):
    credential = magnum.credential(build, str(uuid.uuid4()), "helm")

    assert admin.delete(project).outcomes == {credential: "deleted"}
    assert admin.credentials(project) == set()


def trusts(project):
    return project.cloud.admin.list("keystone", f"/v3/OS-TRUST/trusts?trustor_user_id={project.user_id}", "trusts")


def trustee(project, cluster):
    """A trustee and its trust, as Magnum's trust manager makes them."""
    user = project.cloud.admin.post("keystone", "/v3/users", {"user": {"name": f"{cluster}_{project.id}"}})["user"]
    trust = {"trustor_user_id": project.user_id, "trustee_user_id": user["id"], "project_id": project.id}
    project.rest.post(
        "keystone", "/v3/OS-TRUST/trusts", {"trust": {**trust, "impersonation": True, "roles": [{"name": "member"}]}}
    )
    return user["id"]


@pytest.mark.parametrize("recorded", [False, pytest.param(True, marks=pytest.mark.long)])
def test_a_heat_clusters_trustee_goes_with_its_trust_and_a_neighbours_stays(project, build, admin, recorded):
    made = magnum.magnum(build, "prod", "heat", recorded=recorded, router=False, servers=False)
    ours, neighbours = trustee(project, made.magnum_cluster), trustee(project, uuid.uuid4())

    run = admin.delete(project)

    assert run.complete and run.outcomes[ours] == "deleted" and admin.left_in(project) == []
    assert "trustee" not in " ".join(run.report.warnings)
    assert [trust["trustee_user_id"] for trust in trusts(project)] == [neighbours]
    assert admin.root.request("keystone", "GET", f"/v3/users/{ours}").status_code == 404


@pytest.mark.parametrize("how", ["user disabled", pytest.param("role removed", marks=pytest.mark.long)])
def test_a_stack_whose_user_has_left_goes_after_the_command_that_the_report_gives(project, build, admin, how):
    stack = extras.stack(build, "extras", tags=["cluster-owner=prod"])
    (heats,) = trusts(project)
    trustee(project, uuid.uuid4())
    admin.make_leave(project, how)

    stopped = admin.delete(project)

    assert stopped.outcomes == {stack: "blocked"}
    assert stopped.report.causes[0].remedy.command == f"openstack trust delete {heats['id']}"
    admin.root.delete("keystone", f"/v3/OS-TRUST/trusts/{heats['id']}")
    assert admin.delete(project).complete and admin.left_in(project) == []


@pytest.mark.long
def test_a_disabled_users_heat_built_magnum_cluster_goes_after_the_command_that_the_report_gives(project, build, admin):
    magnum.magnum(build, "prod", "heat", router=False, servers=False)
    admin.make_leave(project, "user disabled")

    stopped = admin.delete(project, teardown_timeout=90)

    (command,) = {cause.remedy.command for cause in stopped.report.causes if cause.remedy}
    assert not stopped.complete and command.startswith("openstack trust delete ")
    for trust in command.split()[3:]:
        admin.root.delete("keystone", f"/v3/OS-TRUST/trusts/{trust}")
    assert admin.delete(project, teardown_timeout=90).complete and admin.left_in(project) == []


def test_heat_is_not_asked_to_delete_a_keypair_that_has_the_name_of_the_admins_own(project, build, admin):
    key = {"type": "OS::Nova::KeyPair", "properties": {"name": "ops", "public_key": PUBLIC_KEY}}
    extras.stack(build, "keys", {"key": key}, tags=["cluster-owner=prod"])
    Build(admin.home).keypair("ops")

    with pytest.raises(Refusal, match="delete your own keypair ops"):
        admin.delete(project)

    assert admin.keypairs(admin.home) == admin.keypairs(project) == {"ops"}


@pytest.mark.parametrize(
    ("role", "unseen"),
    [(None, NO_ROLE), pytest.param("ResellerAdmin", NO_ROLE[1:], marks=pytest.mark.long), ("member", ())],
    ids=lambda value: str(value),
)
def test_containers_and_secrets_go_with_the_role_for_them_or_else_that_role_is_named(
    project, build, admin, role, unseen
):
    secret = extras.secret(build, "kube_ingress_prod_default_shop_tls")
    made = {extras.container(build, "state", OWNED): "container", secret: "secret"}
    extras.container(Build(admin.home), "state", OWNED)
    extras.secret(Build(admin.home), "kube_ingress_prod_default_shop_tls")
    admins = admin.home.snapshot(*NO_ROLE)
    if role:
        admin.grant(role, project if role == "member" else admin.home)

    run = admin.delete(project)

    assert set(project.snapshot(*NO_ROLE)) == {id for id, kind in made.items() if kind in unseen}
    assert admin.home.snapshot(*NO_ROLE) == admins
    command = f"openstack role add --user {admin.home.user_id} --project {project.id} member"
    assert (command in " ".join(run.report.warnings)) is bool(unseen)
    lines, document = summary_lines(run.report), run.report.as_dict()
    assert run.report.needs_role == unseen and ("is complete" in lines[1]) is not bool(unseen)
    assert (f"      {command}" in lines[-3:]) is ("not all checked" in cluster_page(document)) is bool(unseen)
    assert report_csv(document).count("not checked") == len(unseen)
