from __future__ import annotations

import json

import pytest

from tests.lab.vsphere.clusters import openshift

CLUSTER = {"cluster_name": "elm", "vcenter_datacenter": "DC0", "image": "ubuntu", "master_count": 1, "node_count": 1}


def awx(vcenter):
    """What AWX's VMware vCenter credential sets, and the lab's port."""
    return {
        "VMWARE_HOST": vcenter.options["vcenter_hostname"],
        "VMWARE_PORT": str(vcenter.options["vcenter_port"]),
        "VMWARE_USER": vcenter.options["vcenter_username"],
        "VMWARE_PASSWORD": vcenter.options["vcenter_password"],
        "VMWARE_VALIDATE_CERTS": "False",
    }


def test_a_wrong_password_creates_nothing_and_the_never_provisioned_cluster_can_be_deleted(vcenter, playbook, tmp_path):
    vcenter.vm("ubuntu", template=True)
    mistyped = {"env": {**awx(vcenter), "VMWARE_PASSWORD": "mistyped-one"}, "status_path": tmp_path / "status.json"}

    create = playbook("create_cluster.yml", **mistyped, **CLUSTER)

    assert create.rc != 0 and "password is wrong" in create.text and "mistyped-one" not in create.output
    assert vcenter.front.names().count("Login") == 1, "each further try brings a lockout nearer"

    delete = playbook("delete_cluster.yml", cluster_name="elm", **mistyped)

    assert "the cloud was not looked at" in delete.text.lower()
    assert (delete.rc, delete.changed, delete.report["complete"]) == (0, 0, True), delete.output
    assert vcenter.front.writes() == [] and set(vcenter.vms()) == {"ubuntu"} and vcenter.folders() == set()


def test_an_install_goes_by_its_metadata_and_no_password_is_shown(vcenter, playbook, tmp_path):
    install = openshift(vcenter, "a-long-name-that-was-x7k2q")
    platform = {"VCenters": [{"vCenter": "127.0.0.1", "username": "installer", "password": "from-the-file"}]}
    metadata = tmp_path / "metadata.json"
    metadata.write_text(
        json.dumps({"clusterName": "a-long-name-that-was-cut", "infraID": install.infra_id, "vsphere": platform})
    )

    run = playbook("delete_cluster.yml", verbosity=3, cluster_metadata=str(metadata), **vcenter.options)

    assert run.rc == 0 and run.outcome(install.tag) == "deleted", run.output
    assert vcenter.vms() == {} and vcenter.categories() == {} and vcenter.front.open_sessions == 0
    assert "from-the-file" not in run.output and "s3cret" not in run.output


def test_the_credential_check_names_a_missing_privilege(vcenter, playbook):
    vcenter.front.denied = {"Folder.Delete"}
    run = playbook("check_credentials.yml", env=awx(vcenter))
    assert run.rc != 0 and "Folder.Delete on datacenter" in run.text
    assert vcenter.front.writes() == [] and vcenter.front.open_sessions == 0


@pytest.mark.long
def test_the_molecule_scenario(vcenter, molecule):
    vcenter.vm("ubuntu", template=True)
    run = molecule("vsphere", env=awx(vcenter))
    assert run.rc == 0, run.output
    assert vcenter.front.names().count("CloneVM_Task") == 3
    assert set(vcenter.vms()) == {"ubuntu"} and vcenter.folders() == set()


def test_cluster_retain_marks_a_clusters_vms_once_and_the_teardown_keeps_them(vcenter, playbook, product):
    openshift(vcenter, "elm-x7k2q")
    task = {"clusterops.teardown.cluster_retain": {"cluster_name": "elm", "kind": "vm"}}

    run = playbook.tasks([task, task], env=awx(vcenter))

    assert (run.rc, run.changed) == (0, 1), run.output
    assert product.delete("elm").complete and len(vcenter.vms()) == 2
