"""Clusters as their installers leave them on vSphere."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from tests.lab.vsphere.vcenter import VCenter

INSTALLER = "Added by openshift-install do not remove"


@dataclass
class Install:
    infra_id: str
    tag: str
    folder: Any
    vms: list[Any]
    template: Any
    policy: str


def openshift(vcenter: VCenter, infra_id: str, nodes: int = 1, folder: Any = None) -> Install:
    """Creates an OpenShift install. A given `folder` is the user's own, so it is not tagged."""
    tag = vcenter.tag(infra_id, f"openshift-{infra_id}", INSTALLER)
    folder = folder or vcenter.folder(infra_id, tags=[tag])
    vms = [vcenter.vm(f"{infra_id}-master-{n}", folder=folder, tags=[tag]) for n in range(nodes)]
    template = vcenter.vm(f"{infra_id}-rhcos", folder=folder, tags=[tag], template=True)
    vcenter.attach(tag, vcenter.datastore)
    return Install(infra_id, tag, folder, vms, template, vcenter.policy(f"openshift-storage-policy-{infra_id}"))


def marked_vm(vcenter: VCenter, name: str, cluster: str, **more: Any) -> Any:
    vm = vcenter.vm(name, **more)
    vcenter.set_attribute(vm, "cluster-owner", cluster)
    return vm
