"""magnum_cluster and magnum_cluster_info on the real API and conductor."""

import base64
import re
import uuid

import pytest
import yaml
from cryptography import x509
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.magnum import waiting
from tests.integration.magnum.product import (
    cluster,
    cluster_info,
    create,
    failure,
    nodegroup,
    once,
    outcomes,
    pretend_version,
    remove,
)
from tests.lab.clusters import magnum
from tests.lab.clusters.made import together


def counts(project, name="prod") -> dict[str, int]:
    groups = project.rest.list("magnum", f"/v1/clusters/{name}/nodegroups", "nodegroups")
    return {group["name"]: group["node_count"] for group in groups}


@pytest.mark.long
def test_every_override_is_honoured_and_an_omitted_one_inherits(project, build):
    site, keys = build.network("site", router=False, dhcp=False), [build.keypair(name) for name in ("base", "own")]
    inherited = {"docker_volume_size": 4, "floating_ip_enabled": True, "master_lb_enabled": True}
    magnum.template(build, keypair_id=keys[0], labels={"a": "1", "b": "2"}, **inherited)
    overrides = {"keypair": "own", "docker_volume_size": 9, "floating_ip_enabled": False, "master_lb_enabled": False}
    overrides |= {"fixed_network": site.network, "fixed_subnet": site.subnet}
    more = {"flavor": "medium", "master_flavor": "medium", "labels": {"b": 3, "c": True}, "merge_labels": True}

    result = once(project, cluster, magnum_template="kubernetes", node_count=0, **overrides, **more)
    once(project, cluster, "plain", magnum_template="kubernetes", labels={"c": "4"})

    own, plain = magnum.read(build, "prod"), magnum.read(build, "plain")
    assert own["status"] == result["cluster"]["status"] == "CREATE_COMPLETE"
    assert overrides.items() <= own.items()
    assert (own["flavor_id"], own["master_flavor_id"], own["node_count"]) == ("medium", "medium", 0)
    assert (own["labels"], plain["labels"]) == ({"a": "1", "b": "3", "c": "true"}, {"c": "4"})
    assert {**inherited, "keypair": "base", "flavor_id": "small"}.items() <= plain.items()
    assert not cluster(fixed_network="site", fixed_subnet="site")["changed"]
    with pytest.raises(Refusal, match="flavor_id is 'medium', not 'small'; label d is not set"):
        cluster(flavor="small", labels={"d": "1"}, node_count=2)

    (described,) = cluster_info(cluster_name="prod")["clusters"]
    assert (described["labels_overridden"], described["labels_added"]) == ({"b": "2"}, {"c": "true"})
    assert {group["name"]: group["min_node_count"] for group in described["nodegroups"]}["default-worker"] == 0


@pytest.mark.long
def test_resize_and_health_touch_only_the_default_workers(project, build):
    magnum.record(build, "prod", master_lb_enabled=True)
    nodegroup(node_count=2)

    once(project, cluster, node_count=3, master_count=3)
    assert counts(project) == {"default-master": 3, "default-worker": 3, "extra": 2}
    assert magnum.read(build, "prod")["status"] == "UPDATE_COMPLETE"

    once(project, cluster, health_status="UNHEALTHY", health_status_reason={"node-0.Ready": False})
    assert counts(project) == {"default-master": 3, "default-worker": 3, "extra": 2}

    once(project, cluster, node_count=0, health_status="HEALTHY")
    assert counts(project) == {"default-master": 3, "default-worker": 0, "extra": 2}
    (now,) = cluster_info()["clusters"]
    assert (now["health_status"], now["health_status_reason"]) == ("HEALTHY", {"node-0.Ready": "false"})


@pytest.mark.fast_tier
def test_named_nodes_go_but_no_typo_or_retain_mark_costs_one(project, build):
    _, first, kept = together(
        lambda: magnum.record(build, "prod", node_count=2, labels={"lab_stack_id": "kube-abcde"}),
        lambda: build.server("kube-abcde-default-worker-a"),
        lambda: build.server("kube-abcde-default-worker-b", metadata={"retain": "true"}),
    )

    with pytest.raises(Refusal, match="names typo, which is no server"):
        cluster(node_count=1, nodes_to_remove=["typo"])
    with pytest.raises(Refusal, match=r"of-another-group .*, not a node of default-worker"):
        cluster(node_count=1, nodes_to_remove=[build.server("of-another-group")])
    for named in ([], [kept]):
        with pytest.raises(Refusal, match=f"could delete server .*{kept}"):
            cluster(node_count=1, nodes_to_remove=named)
    once(project, cluster, node_count=1, nodes_to_remove=["kube-abcde-default-worker-a"])

    assert first not in project.snapshot("server") and kept in project.snapshot("server")
    assert counts(project)["default-worker"] == 1


@pytest.mark.fast_tier
def test_a_named_node_that_nova_is_still_deleting_is_waited_for_and_not_removed_twice(project, build, proxy):
    _, node = together(lambda: magnum.record(build, "prod", node_count=2), lambda: build.server("node"))
    leaving = {**project.rest.get("nova", f"/v2.1/servers/{node}")["server"], "OS-EXT-STS:task_state": "deleting"}
    seen_leaving = proxy.on("nova", "GET", f"/servers/{node}$", times=3, where=lambda _: bool(proxy.writes()))
    seen_leaving.answer(200, {"server": leaving})

    assert cluster(node_count=1, nodes_to_remove=["node"])["changed"]
    assert seen_leaving.hits == 3 and node not in project.snapshot("server")

    proxy.on("nova", "GET", r"/servers(/detail)?(\?|$)").answer(200, {"servers": [leaving]})
    assert not cluster(node_count=1, nodes_to_remove=["node"])["changed"]


@pytest.mark.fast_tier
def test_naming_a_node_that_is_leaving_already_does_not_spare_the_others_the_check(project, build, proxy):
    _, leaving, kept = together(
        lambda: magnum.record(build, "prod", node_count=2, labels={"lab_stack_id": "kube-abcde"}),
        lambda: build.server("kube-abcde-default-worker-a"),
        lambda: build.server("kube-abcde-default-worker-b", metadata={"retain": "true"}),
    )

    def show_leaving(page):
        for server in page["servers"]:
            if server["id"] == leaving:
                server["OS-EXT-STS:task_state"] = "deleting"

    proxy.on("nova", "GET", "/servers/detail").edit_json(show_leaving)

    with pytest.raises(Refusal, match=f"could delete server .*{kept}"):
        cluster(node_count=1, nodes_to_remove=[leaving])


@pytest.mark.fast_tier
def test_marks_stop_a_shrink_or_an_upgrade_that_could_take_what_they_keep(project, build):
    made = magnum.magnum(build, "prod", api_load_balancer=False, api_floating_ip=False, router=False)
    magnum.template(build, "new")
    marks = f"/v2.1/servers/{made.cp_0}/metadata"

    project.rest.post("nova", marks, {"metadata": {"retain": "true"}})
    with pytest.raises(Refusal, match=f"could delete server .*{made.cp_0}"):
        cluster(magnum_template="new")
    project.rest.post("nova", marks, {"metadata": {"cluster-protected": "true"}})
    with pytest.raises(Refusal, match="is protected"):
        cluster(node_count=0)
    assert project.writes() == []


def test_the_backend_leaves_a_size_that_was_not_given(build):
    magnum.record(build, "prod", node_count=5)

    planned = create(check=True, cluster_backend="magnum", node_groups=[{"name": "gpu", "count": 2}])

    assert [change.kind for change in planned.changes] == ["magnum_nodegroup"]


def test_an_upgrade_moves_to_the_template_and_an_older_play_does_not_move_it_back(project, build):
    new = magnum.template(build, "new", labels={"kube_tag": "v1.33.1"})
    magnum.record(build, "prod", magnum.template(build, "old", labels={"kube_tag": "v1.32.10"}))

    once(project, cluster, magnum_template="new", labels={"kube_tag": "v1.32.10"}, max_batch_size=2)
    with pytest.raises(Refusal, match=r"runs v1\.33\.1, and template old has the older v1\.32\.10"):
        cluster(magnum_template="old", node_count=2)

    now = magnum.read(build, "prod")
    assert (now["cluster_template_id"], now["status"]) == (new, "UPDATE_COMPLETE")
    assert cluster_info()["clusters"][0]["coe_version"] == "v1.33.1"


@pytest.mark.long
def test_an_update_with_rollback_succeeds_or_fails_as_rolled_back(project, build):
    together(
        lambda: magnum.record(build, "prod"),
        lambda: magnum.record(build, "frail", labels={"lab_fail": "update"}),
        lambda: magnum.record(build, "capi", labels={"lab_stack_id": "kube-abcde"}),
    )

    once(project, cluster, node_count=2, rollback=True)
    failed = failure(cluster, "frail", node_count=2, rollback=True)

    assert counts(project)["default-worker"] == 2
    assert failed["changed"] and "ROLLBACK_COMPLETE" in failed["msg"]
    with pytest.raises(Refusal, match="Leave out rollback"):
        cluster("capi", node_count=2, rollback=True)


def test_a_202_that_ends_in_failure_fails_with_the_reason(project, build):
    magnum.record(build, "prod", magnum.template(build), labels={"lab_fail": "resize"})

    resized = failure(cluster, node_count=2)
    created = failure(cluster, "doomed", magnum_template="kubernetes", labels={"lab_fail": "create"})

    assert "UPDATE_FAILED" in resized["msg"] and "told to fail this resize" in resized["msg"]
    assert "CREATE_FAILED" in created["msg"]
    assert "resize" in cluster_info(cluster_name="prod")["clusters"][0]["faults"]["default-worker"]
    for name, status in (("prod", "UPDATE_FAILED"), ("doomed", "CREATE_FAILED")):
        with pytest.raises(Refusal, match=status):
            cluster(name, magnum_template="kubernetes")
    assert remove("doomed").complete and not magnum.read(build, "doomed")


def test_a_202_that_the_conductor_drops_is_no_success(build, proxy, monkeypatch):
    made = magnum.record(build, "prod")
    monkeypatch.setattr(waiting, "PICKUP_SECONDS", 1)
    proxy.on("magnum", "POST", "/resize").answer(202, {"uuid": made})

    assert "has not acted on it" in failure(cluster, node_count=2)["msg"]


@pytest.mark.fast_tier
def test_a_lost_reply_or_no_wait_makes_no_twin(project, build, proxy):
    magnum.template(build)
    proxy.on("magnum", "POST", "/clusters$", times=1).lose_reply()

    assert cluster(magnum_template="kubernetes")["cluster"]["status"] == "CREATE_COMPLETE"
    assert [cluster("quick", magnum_template="kubernetes", wait=False)["changed"] for _ in "12"] == [True, False]

    assert project.snapshot("magnum_cluster").names() == ["magnum_cluster prod", "magnum_cluster quick"]


@pytest.mark.fast_tier
def test_an_old_cloud_is_told_the_microversion_that_a_feature_needs(project, build, proxy):
    magnum.record(build, "prod")
    magnum.template(build, "new")
    cases = [
        (6, "resize from microversion 1.7", lambda: cluster(node_count=2)),
        (7, "upgrade from microversion 1.8", lambda: cluster(magnum_template="new")),
        (8, "node groups from microversion 1.9", nodegroup),
        (9, "zero nodes from microversion 1.10", lambda: cluster(node_count=0)),
        (9, "zero nodes from microversion 1.10", lambda: cluster("other", magnum_template="new", node_count=0)),
        (12, "taints from microversion 1.14", lambda: nodegroup(node_labels={"a": "b"})),
    ]
    for minor, message, call in cases:
        rule = pretend_version(proxy, minor)
        with pytest.raises(Refusal, match=f"{message}, and this cloud offers only 1.{minor}"):
            call()
        rule.remove()
    assert project.writes() == []

    pretend_version(proxy, 7)
    once(project, cluster, node_count=2)
    assert proxy.requests("magnum", "POST")[0].headers["openstack-api-version"] == "container-infra 1.7"
    assert counts(project)["default-worker"] == 2


@pytest.mark.long
def test_quota_is_told_from_policy_and_a_duplicated_name_lists_its_uuids(project, build):
    template = magnum.template(build)
    first, second = sorted(together(*[lambda: magnum.record(build, "prod", template)] * 2))
    quota = {"project_id": project.id, "resource": "Cluster", "hard_limit": 2}
    project.cloud.admin.post("magnum", "/v1/quotas", quota)
    reader = {"openstack_config_file": str(project.new_user(roles=["reader"]).clouds_yaml)}

    assert "quota is used up" in failure(cluster, "third", magnum_template=template)["msg"]
    assert "policy refuses" in failure(cluster, "third", magnum_template=template, **reader)["msg"]
    assert cluster_info()["quota"] == {"limit": 2, "used": 2}
    for module in (cluster, remove):
        with pytest.raises(Refusal, match=f"{first}, {second}"):
            module()
    assert outcomes(remove(cluster_id=first)) == {first: "deleted"}
    assert list(project.snapshot("magnum_cluster")) == [second]


def test_an_admin_reaches_another_project_only_by_naming_it(project, build, new_project):
    name = f"prod-{uuid.uuid4().hex[:8]}"
    made = magnum.record(build, name)
    admin = {"openstack_config_file": str(new_project(roles=["admin"]).clouds_yaml)}
    visiting = {**admin, "openstack_project": project.name}

    assert cluster_info(**admin)["clusters"] == []
    assert remove(name, **admin) is None and remove(made, **admin) is None
    assert [found["uuid"] for found in cluster_info(**visiting)["clusters"]] == [made]
    assert cluster(name, node_count=2, health_status="HEALTHY", **visiting)["changed"]
    assert (counts(project, made)["default-worker"], magnum.read(build, made)["health_status"]) == (2, "HEALTHY")
    with pytest.raises(Refusal, match="Log in to project"):
        nodegroup(cluster_name=name, **visiting)
    assert remove(name, **visiting).complete
    assert not magnum.read(build, made)


def test_the_kubeconfig_is_private_signed_written_once_and_one_clusters_alone(project, build, tmp_path):
    magnum.record(build, "prod")
    path = tmp_path / "kube/prod"

    result = once(project, cluster, kubeconfig_path=str(path))

    config = yaml.safe_load(path.read_text())
    server, user = config["clusters"][0]["cluster"], config["users"][0]["user"]
    signed = x509.load_pem_x509_certificate(base64.b64decode(user["client-certificate-data"]))
    authority = project.rest.get("magnum", "/v1/certificates/prod")["pem"]
    signed.verify_directly_issued_by(x509.load_pem_x509_certificate(authority.encode()))
    assert load_pem_private_key(base64.b64decode(user["client-key-data"]), None).public_key() == signed.public_key()
    assert signed.subject.rfc4514_string() == "O=system:masters,CN=admin"
    assert server["server"] == "https://192.0.2.10:6443"
    assert path.stat().st_mode & 0o777 == 0o600
    assert user["client-key-data"][100:140] not in repr(result)

    text = path.read_text()
    for written in (text, re.sub(r"# Cluster .*\n", "", text)):  # the second is as version 1.0 wrote it
        path.write_text(written)
        with pytest.raises(Refusal, match="is the kubeconfig of cluster prod"):
            cluster("dev", magnum_template="prod-template", kubeconfig_path=str(path))
        assert not cluster(kubeconfig_path=str(path))["changed"] and path.read_text() == written
    gone = text.replace(result["cluster"]["uuid"], str(uuid.uuid4()))
    path.write_text(gone)
    successor = {"magnum_template": "prod-template", "kubeconfig_path": str(path), "check": True}
    assert cluster("dev", **successor)["actions"][-1] == f"write {path}"
    path.write_text(gone.replace(project.id, "another"))
    with pytest.raises(Refusal, match="in project another"):
        cluster("dev", **successor)
    path.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    path.chmod(0o644)
    assert cluster(kubeconfig_path=str(path))["actions"] == [f"make {path} private"]
    assert path.stat().st_mode & 0o777 == 0o600
    path.write_text(text[: len(text) // 2])
    assert cluster(kubeconfig_path=str(path))["actions"] == [f"write {path}"]
    path.write_text("kind: Config\n")
    with pytest.raises(Refusal, match="a file of its own"):
        cluster(kubeconfig_path=str(path))


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        (" ", {}, "cluster_name is empty"),
        ("9 lives", {}, "Start with a letter"),
        ("prod", {}, "set magnum_template"),
        ("prod", {"magnum_template": "nope"}, "No cluster template is named 'nope'"),
        ("prod", {"node_count": -1}, "node_count is -1"),
        ("prod", {"wait_timeout": 0}, "wait_timeout is 0"),
    ],
)
def test_bad_input_is_refused_before_any_write(project, name, options, message):
    with pytest.raises(Refusal, match=message):
        cluster(name, **options)
    assert project.writes() == []


def test_a_half_written_cluster_that_breaks_magnums_listing_is_waited_out(proxy):
    detail = "Invalid input for field/attribute master_count. Value: '0'. Value should be greater or equal to 1"
    rule = proxy.on("magnum", "GET", "/clusters/detail", times=1).answer(400, {"errors": [{"detail": detail}]})

    assert (cluster_info()["clusters"], rule.hits) == ([], 1)
