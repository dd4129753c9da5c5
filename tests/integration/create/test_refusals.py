"""Input that only the cloud can check, such as a flavor's name, is refused before the first write."""

from __future__ import annotations

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.create.clusters import PRIVATE, attempt


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"flavor": "smal"}, "flavor 'smal' was not found.*medium, small"),
        ({"image": "LAB-IMAGE"}, "image 'LAB-IMAGE' was not found.*lab-image"),
        ({"external_network": None}, "external_network is not set.*public"),
        ({"fixed_network": "nowhere"}, "fixed_network 'nowhere' was not found"),
        ({"keypair": "mine"}, "keypair 'mine' was not found"),
        ({"availability_zone": "moon"}, "availability_zone 'moon' was not found.*nova"),
        ({"availability_zone": "nova,zone-b"}, "takes the name of one zone.*use availability_zones"),
        ({"data_volumes": [{"name": "a", "size": 1, "type": "gold"}]}, "type in data_volumes 'gold' was not found"),
        ({"security_groups": "web"}, "security_groups 'web' was not found.*default"),
        ({"root_volume_size": 1, "root_volume_type": "gold"}, "root_volume_type 'gold' was not found"),
        ({"load_balancer_provider": "f5"}, "load_balancer_provider 'f5' was not found"),
        ({"floating_ip_pool": "spare"}, "floating_ip_pool names spare"),
        ({"subnet_cidr": "10.0.0.0/30"}, "does not hold 7 IPv4 addresses"),
        ({"master_lb_enabled": False, "master_count": 3}, "there can be only one"),
    ],
)
def test_a_mistake_is_named(project, options, message):
    with pytest.raises(Refusal, match=message):
        attempt(**options)
    assert project.writes() == []


def test_every_quota_that_is_too_small_is_named(project):
    admin = project.cloud.admin
    admin.put("neutron", f"/v2.0/quotas/{project.id}", {"quota": {"floatingip": 0, "network": 1}})
    admin.put(
        "nova",
        f"/v2.1/os-quota-sets/{project.id}",
        {"quota_set": {"instances": 3, "server_group_members": 2, "metadata_items": 11}},
    )
    admin.put(
        "cinder",
        f"/v3/os-quota-sets/{project.id}",
        {"quota_set": {"gigabytes": 7, "volumes___DEFAULT__": 4, "per_volume_gigabytes": 4}},
    )
    admin.put("octavia", f"/v2/lbaas/quotas/{project.id}", {"quota": {"load_balancer": 0}})

    with pytest.raises(Refusal) as refusal:
        attempt(
            node_count=3, root_volume_size=2, master_data_volumes=[{"name": "a", "size": 5}], resource_tags={"a": "b"}
        )

    for shortage in (
        "floatingip: needs 1",
        "instances: needs 4",
        "members: needs 3",
        "gigabytes: needs 13",
        "volumes___DEFAULT__: needs 5",
        "per_volume_gigabytes: needs 5",
        "metadata_items: needs 12",
    ):
        assert shortage in str(refusal.value)
    assert "load_balancer: needs 1" in str(refusal.value) and "network" not in str(refusal.value)
    assert project.writes() == []


@pytest.mark.fast_tier
def test_a_name_that_another_makers_cluster_has_is_refused(project, build):
    description = "Created by cluster-api-provider-openstack cluster default-prod"
    build.network("k8s-clusterapi-cluster-default-prod", description=description, router=False, dhcp=False)
    with pytest.raises(Refusal, match="holds cluster default/prod, made by capo"):
        attempt()
    assert attempt(check_mode=True, cluster_namespace="other").changed


@pytest.mark.fast_tier
def test_a_users_subnet_without_a_router_cannot_have_an_address(project, build):
    build.network("mine", router=False, dhcp=False)
    with pytest.raises(Refusal, match="has no router"):
        attempt(fixed_network="mine")


def test_a_listing_that_fails_is_not_taken_for_an_empty_one(project, proxy):
    proxy.on("nova", "GET", "/servers/detail").answer(403)
    with pytest.raises(Refusal, match="server could not be listed"):
        attempt()
    assert proxy.writes() == []


def test_a_cloud_without_octavia_says_how_to_do_without(project, proxy):
    proxy.drop_service("octavia")
    with pytest.raises(Refusal, match="master_lb_enabled=false"):
        attempt()


@pytest.mark.fast_tier
def test_a_retained_root_disk_is_not_booted_by_a_new_node(project, build):
    own = {"cluster-owner": "prod", "cluster-role": "node-disk", "retain": "true"}
    build.volume("prod-control-plane-0-root", description="cluster-role=node.control-plane.0", metadata=own)

    with pytest.raises(Refusal, match=r"root disk of an earlier node.* is marked retain"):
        attempt(**PRIVATE, root_volume_size=1)
    assert project.writes() == []
