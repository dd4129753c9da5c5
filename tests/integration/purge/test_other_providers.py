"""A purge on vSphere, on Cloud DNS and in a management cluster."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.dns.hosts import CloudDnsHost, registry
from tests.integration.kubernetes.runs import tear_down
from tests.integration.purge.product import purge_with, run_as_printed
from tests.lab.vsphere.clusters import marked_vm


def test_on_vsphere_it_deletes_the_clusters_volumes_and_leaves_the_users_disks(vcenter, tmp_path):
    options = {**vcenter.options, "cluster_name": "elm", "delete_volumes": True}
    vm = marked_vm(vcenter, "elm-0", "elm", on=False)
    default, detached = vcenter.volume("pvc-1", "kubernetes"), vcenter.volume("pvc-2", "elm")
    kept, others = vcenter.volume("pvc-3", "elm"), vcenter.volume("pvc-4", "elm2")
    vcenter.attach(vcenter.tag("retain"), kept)
    vcenter.attach_disk(vm, default)
    users_disk = vcenter.attach_disk(vm, vcenter.plain_disk("own/data.vmdk"))
    with pytest.raises(Refusal, match="still has nodes: vm elm-0"):
        purge_with(options)
    assert tear_down(options, delete_volumes=False).complete
    assert vcenter.volumes() == {default, detached, kept, others}

    first = purge_with(options)

    assert first.complete
    assert vcenter.volumes() == {kept, others}
    (command,) = first.commands
    assert options["vcenter_password"] not in command.replace(options["vcenter_username"], "")
    assert run_as_printed(command, tmp_path, {"VMWARE_PASSWORD": options["vcenter_password"]}).returncode == 0
    assert purge_with(options).complete
    assert vcenter.volumes() == {others}
    assert users_disk.exists()


def test_a_record_and_its_address_go_once_the_keep_mark_is_removed(google, fast, monkeypatch):
    dns, address = CloudDnsHost(google), fast.build.floating_ip(tags=["cluster-owner=elm"])
    zone, options = dns.zone("example.test"), {**dns.variables, "cluster_name": "elm", "openstack_cloud": "lab"}
    dns.add(zone, "shop.example.test", "A", fast.build.address(address))
    dns.add(zone, "a-shop.example.test", "TXT", registry("elm"), '"retain"')
    theirs = dns.published(zone, "blog.example.test", "oak")

    kept = purge_with(options)
    assert set(kept.outcomes.values()) == {"retained"}
    assert "Remove it from its TXT record by hand" in " ".join(kept.text.split())

    dns.add(zone, "a-shop.example.test", "TXT", registry("elm"))
    with monkeypatch.context() as patch, pytest.raises(Refusal, match="Only DNS names cluster elm"):
        for name in ("OS_CLOUD", "OS_CLIENT_CONFIG_FILE"):
            patch.delenv(name, raising=False)
        purge_with({**dns.variables, "cluster_name": "elm"})
    assert purge_with(options).complete
    assert dns.records(zone).keys() == theirs
    assert address not in fast.ids()


@pytest.mark.long
def test_a_retained_add_on_goes_after_its_cluster_and_its_keep_mark(management, tmp_path):
    team, options = management.new_namespace(), {**management.options, "cluster_name": "elm"}
    management.cluster(team, "elm")
    proxy = management.helm_autoscaler("cluster-autoscaler-elm", team, {"labels": {"do-not-delete": "true"}})
    with pytest.raises(Refusal, match="still exists, as capi cluster"):
        purge_with(options)
    assert tear_down(options).complete

    (command,) = purge_with(options).commands
    assert management.exists(proxy)
    assert run_as_printed(command, tmp_path).returncode == 0

    assert purge_with(options).complete
    assert not management.exists(proxy)
