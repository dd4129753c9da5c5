"""What create and delete do on vSphere when molecule's playbooks call them."""

import base64
import json
import subprocess

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.lab.vsphere.storage import Storage

CLUSTER = {"vcenter_datacenter": "DC0", "image": "ubuntu", "node_count": 0}


@pytest.fixture
def molecule_run(vcenter, tmp_path):
    vcenter.vm("ubuntu", template=True)
    return {"pipeline": "gitlab-1", "waits_for_ssh": True, "key_path": str(tmp_path / "key")}


def test_the_nodes_get_the_generated_key_and_another_machine_destroys_them(vcenter, product, molecule_run):
    (host,) = product.create("elm", **CLUSTER, molecule_run=molecule_run).hosts

    settings = {each.key: each.value for each in vcenter.vms()[host["name"]].config.extraConfig}
    public = subprocess.check_output(["ssh-keygen", "-yf", host["vars"]["ansible_ssh_private_key_file"]], text=True)
    assert json.loads(base64.b64decode(settings["guestinfo.metadata"]))["public-keys-data"] == public.strip()
    assert product.delete("elm", molecule_run={"pipeline": "local"}).complete
    assert set(vcenter.vms()) == {"ubuntu"} and vcenter.folders() == set()


def test_a_cluster_that_molecule_did_not_make_is_refused(vcenter, product, molecule_run):
    product.create("elm", **CLUSTER)
    writes = len(vcenter.front.writes())

    with pytest.raises(Refusal, match="molecule did not make"):
        product.delete("elm", molecule_run=molecule_run)
    with pytest.raises(Refusal, match="molecule did not make"):
        product.create("elm", **CLUSTER, molecule_run=molecule_run)

    assert len(vcenter.front.writes()) == writes


def test_a_data_volume_that_a_real_cluster_has_used_is_no_longer_molecules(vcenter, product, molecule_run):
    Storage(vcenter)
    for _ in range(2):  # the second run gets the volume back
        product.create("elm", **CLUSTER, master_data_volumes=[{"name": "etcd", "size": 1}], molecule_run=molecule_run)
        product.delete("elm", molecule_run=molecule_run)
    product.create("elm", **CLUSTER)
    product.delete("elm")

    with pytest.raises(Refusal, match="molecule did not make its data volume"):
        product.delete("elm", molecule_run=molecule_run, delete_volumes=True)
