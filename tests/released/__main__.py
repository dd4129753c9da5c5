"""`python -m tests.released 1.0.0 COMMIT` runs that commit's playbooks on the in-process OpenStack."""

from __future__ import annotations

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from pyVmomi import vim

from tests.lab.clusters import extras, workloads
from tests.lab.fast.cloud import FastCloud
from tests.lab.vsphere import fixtures as vsphere
from tests.released import FOLDER
from tests.support.environment import ROOT
from tests.support.playbooks import Playbooks

CLUSTER = {"cluster_name": "prod", "cluster_namespace": "team a", "openstack_cloud": "lab"}
VM_FIELDS = ("annotation", "instanceUuid")
MODULE = "clusterops.teardown."


def examples(source: Path) -> list[dict[str, str]]:
    """Every Ansible command and every block of YAML in the manual."""
    found = []
    for page in [source / "README.md", *sorted(source.glob("docs/*.md"))]:
        text = re.sub(r"\\\n\s*", "", page.read_text())
        commands = re.findall(r"^ *(ansible(?:-playbook)? .*)", text, re.MULTILINE)
        blocks = re.findall(r"^```yaml\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
        found += [{"page": page.name, "command": command} for command in commands]
        found += [{"page": page.name, "yaml": block} for block in blocks]
    return found


def awx_setup(source: Path) -> dict[str, str]:
    """The files that configure_awx.yml needs, by path."""
    paths = [source / "playbooks/configure_awx.yml", *sorted(source.glob("roles/awx/**/*.yml"))]
    return {str(path.relative_to(source)): path.read_text() for path in paths}


def record(source: Path, work: Path, target: Path) -> None:
    playbook = Playbooks(work)
    with FastCloud(work) as cloud:
        given = {"env": {**cloud.env, "ANSIBLE_COLLECTIONS_PATH": source / "playbooks/collections"}, "cwd": work}

        def run(name: str, **options: object) -> None:
            assert playbook(source / "playbooks" / name, **given, **CLUSTER, **options).rc == 0

        zone = cloud.record(extras.zone(cloud.build, "example"))["name"].rstrip(".")
        shape = {"image": "lab-image", "flavor": "small", "external_network": "public", "root_volume_size": 1}
        marks = {"retain": "network", "expires_in": "8h", "cluster_domain": f"prod.{zone}"}
        run("create_cluster.yml", **shape, **marks, status_path="status.json")
        owner = {"cluster-owner": "team%20a/prod"}
        cloud.build.volume("dated", metadata=owner)
        workloads.csi_volume(cloud.build, "guarded")
        cloud.build.image("guarded", tags=["cluster-owner=guarded"])
        address = cloud.build.floating_ip(tags=["cluster-owner=gone"])
        tasks = [
            {MODULE + "cluster_retain": {"name": "dated", "retain_until": "2999-03-31"}},
            {MODULE + "cluster_retain": {"cluster_name": "guarded", "mark": "cluster-protected"}},
            {
                MODULE + "floating_ip_release": {
                    "cluster_name": "gone",
                    "id": address,
                    "floating_ip_mode": "disassociate",
                }
            },
        ]
        assert playbook.tasks(tasks, **given).rc == 0
        run("delete_cluster.yml", check=True, delete_volumes=True, plan_path="plan.json", report_path="report.json")
        records = [[kind, key, each] for kind, held in cloud.store.records.items() for key, each in held.items()]

    target.mkdir(exist_ok=True)
    for name in ("plan.json", "report.json", "status.json"):
        shutil.copyfile(work / name, target / name)
    for name, rows in (("cloud.json", records), ("examples.json", examples(source))):
        (target / name).write_text("[\n" + ",\n".join(map(json.dumps, rows)) + "\n]\n")
    (target / "awx_setup.json").write_text(json.dumps(awx_setup(source), indent=1) + "\n")


def record_vsphere(source: Path, work: Path, target: Path) -> None:
    """The variables of a create, and the names and marks of the folder and the VMs that it made."""
    variables = {"image": "ubuntu", "vcenter_datacenter": "DC0", "node_groups": [{"name": "gpu"}], "node_count": 0}
    env = {"ANSIBLE_COLLECTIONS_PATH": source / "playbooks/collections"}
    (work / "vcsim").mkdir()
    with vsphere.running(*vsphere.prepare(work), work / "vcsim") as vcenter:
        template = vcenter.vm("ubuntu", template=True)
        given = {**vcenter.options, **variables, "cluster_name": "elm"}
        assert Playbooks(work)(source / "playbooks/create_cluster.yml", env=env, cwd=work, **given).rc == 0
        vms = {
            name: {"attributes": vcenter.attributes(vm), "config": {f: getattr(vm.config, f) for f in VM_FIELDS}}
            for name, vm in sorted(vcenter.vms().items())
            if vm != template
        }
        made = {"variables": variables, "folder": vcenter.attributes(vcenter.find(vim.Folder)["elm"]), "vms": vms}
    (target / "vsphere.json").write_text(json.dumps(made, indent=1) + "\n")


def main(release: str, commit: str) -> None:
    with tempfile.TemporaryDirectory() as source, tempfile.TemporaryDirectory() as work:
        archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", source], input=archive, check=True)
        record(Path(source), Path(work), FOLDER / release)
        record_vsphere(Path(source), Path(work), FOLDER / release)


if __name__ == "__main__":
    main(*sys.argv[1:])
