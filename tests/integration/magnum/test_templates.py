"""magnum_cluster_template on the real API."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.magnum.product import failure, once, template
from tests.lab.clusters import magnum

BASE = {"image": "lab-image", "flavor": "small", "master_flavor": "small", "external_network": "public"}


def stored(project) -> list[dict]:
    found = project.rest.list("magnum", "/v1/clustertemplates", "clustertemplates")
    return [entry for entry in found if entry["project_id"] == project.id]


def test_a_template_is_created_updated_and_deleted(project):
    once(project, template, **BASE, labels={"a.b/c": True, "n": 3}, dns_nameservers=["192.0.2.1, 192.0.2.2"])
    (made,) = stored(project)
    assert (made["labels"], made["dns_nameserver"]) == ({"a.b/c": "true", "n": "3"}, "192.0.2.1,192.0.2.2")

    ids = {"image": project.cloud.image_id, "external_network": project.cloud.public_network_id}
    assert not template(**ids)["changed"]

    labels = {"a.b/c": "naïve 'quoted' \\ 🙂"}
    result = once(project, template, flavor="medium", labels=labels, floating_ip_enabled=False, docker_volume_size=5)
    (now,) = stored(project)
    assert (now["uuid"], now["flavor_id"], now["labels"]) == (made["uuid"], "medium", labels)
    assert (now["floating_ip_enabled"], now["docker_volume_size"]) == (False, 5)
    assert (result["diff"]["before"]["flavor_id"], result["diff"]["after"]["flavor_id"]) == ("small", "medium")

    once(project, template, state="absent")
    assert stored(project) == []


def test_deprecated_drivers_warn_and_passwords_stay_out_of_the_result(project):
    labels = {"cinder_csi_enabled": False, "grafana_admin_passwd": "hunter2"}
    options = {"docker_storage_driver": "overlay", "volume_driver": "cinder", "labels": labels}

    result = once(project, template, **BASE, **options, http_proxy="http://me:hunter2@proxy.invalid:3128")

    assert ["overlay2" in result["warnings"][0], "in-tree Cinder" in result["warnings"][1]] == [True, True]
    assert "hunter2" not in repr(result)
    assert "hunter2" in stored(project)[0]["http_proxy"]


def test_a_template_in_use_takes_only_what_magnum_allows(project, build):
    magnum.record(build, "prod", magnum.template(build))

    once(project, template, tags=["a", "b"])
    for options in ({"flavor": "medium", "tags": ["c"]}, {"state": "absent"}):
        with pytest.raises(Refusal, match="while cluster prod uses it"):
            template(**options)

    assert [(entry["tags"], entry["flavor_id"]) for entry in stored(project)] == [("a,b", "small")]


@pytest.mark.fast_tier
def test_a_duplicated_name_is_refused_with_the_uuids(project, build):
    first, second = sorted([magnum.template(build), magnum.template(build)])

    with pytest.raises(Refusal, match=f"{first}, {second}"):
        template(state="absent")
    template(first, state="absent")

    assert [entry["uuid"] for entry in stored(project)] == [second]


def test_a_policy_refusal_says_so(project):
    result = failure(template, **BASE, public=True)

    assert "policy refuses" in result["msg"] and "quota" not in result["msg"]
    assert not result["changed"]
