from __future__ import annotations

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import WriteRefused
from ansible_collections.clusterops.teardown.plugins.module_utils.core.marks import Mark
from tests.integration.vsphere.product import outcome


def mark_all(product, things, add=(), remove=(), **options):
    ids = {getattr(thing, "_moId", thing) for thing in things}
    with product.provider(**options) as provider:
        for kind in provider.kinds:
            for resource in kind.list():
                if resource.id in ids:
                    kind.mark(resource, add, remove)


@pytest.mark.parametrize("dialect", ["/rest", "/api"])
def test_marks_can_be_set_and_cleared_on_vms_folders_and_volumes(vcenter, product, dialect):
    vcenter.front.dialect = dialect
    things = [vcenter.vm("node", on=False), vcenter.folder("place"), vcenter.volume("pvc-1", "kubernetes")]
    by_hand = vcenter.tag("Retain")

    mark_all(product, things, add=[Mark("cluster-owner", "team-a/elm"), Mark("retain")])
    kept = product.delete("elm", delete_volumes=True)
    assert [outcome(kept, thing) for thing in things] == ["retained"] * 3 and kept.cluster.namespace == "team-a"

    for thing in things:
        vcenter.attach(by_hand, thing)
    mark_all(product, things, remove=["retain"])
    assert product.delete("elm", delete_volumes=True).complete
    assert vcenter.vms() == {} and vcenter.folders() == set() and vcenter.volumes() == set()
    assert set(vcenter.tags()) == {"Retain", "retain"}, "the owner's tag goes with its last volume"


def test_the_client_refuses_every_write_in_check_mode(vcenter, product):
    for thing in (vcenter.vm("node"), vcenter.volume("pvc-1", "elm")):
        with pytest.raises(WriteRefused):
            mark_all(product, [thing], add=[Mark("retain")], check=True)
    assert vcenter.front.writes() == []
