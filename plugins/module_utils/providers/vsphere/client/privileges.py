"""Asks vCenter which privileges the session has."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from ....core.discovery.provider import Rights
from .collector import name_of
from .paths import vm_folder
from .sdk import vim
from .vcenter import VCenterClient

ON_VMS = (
    "VirtualMachine.Interact.PowerOff",
    "VirtualMachine.Config.RemoveDisk",
    "VirtualMachine.Inventory.Delete",
    "Folder.Delete",
    "Global.SetCustomField",
)
ON_VCENTER = ("Cns.Searchable", "StorageProfile.View")
# Only some teardowns need these privileges, so a missing one is a warning.
SOMETIMES = {
    "StorageProfile.Update": "delete OpenShift's storage policy",
    "InventoryService.Tagging.DeleteTag": "delete OpenShift's tag",
    "InventoryService.Tagging.DeleteCategory": "delete OpenShift's tag category",
    "Host.Inventory.EditCluster": "delete OpenShift's VM groups and rules",
    "InventoryService.Tagging.CreateCategory": "mark a volume",
    "InventoryService.Tagging.CreateTag": "mark a volume",
    "InventoryService.Tagging.AttachTag": "mark a volume",
    "Datastore.Browse": "confirm that a detached disk is still there",
    "Global.ManageCustomFields": "define a mark's custom attribute",
}


def lacking(client: VCenterClient, entities: Sequence[Any], privileges: Iterable[str]) -> list[str]:
    """The privileges that the session has on none of the entities."""
    wanted = list(privileges)
    manager = client.session.content.authorizationManager
    answers = manager.HasPrivilegeOnEntities(list(entities), client.session.key, wanted) if entities else ()
    granted = {each.privId for answer in answers for each in answer.privAvailability if each.isGranted}
    return [privilege for privilege in wanted if privilege not in granted]


def teardown_rights(client: VCenterClient) -> Rights:
    if client.folder_path:
        folders, where = [vim.Folder(vm_folder(client))], f"folder {client.folder_path}"
    else:
        folders = [datacenter["vmFolder"] for datacenter in client.datacenters.values()]
        where = "datacenter " + (" or ".join(sorted(map(name_of, client.datacenters.values()))) or "(none is visible)")
    absent = lacking(client, folders, ON_VMS)
    absent += lacking(client, [client.session.content.rootFolder], (*ON_VCENTER, *SOMETIMES))
    needed = {**dict.fromkeys(ON_VMS, where), **dict.fromkeys(ON_VCENTER, "vCenter")}
    warnings = [
        f"Without the privilege {name}, a run cannot {use}. Add it to the user's role if you need that."
        for name, use in SOMETIMES.items()
        if name in absent
    ]
    if not client.endpoint.verified:
        warnings.append("vCenter's certificate was not verified. Set vcenter_validate_certs to true.")
    return Rights(
        proved=tuple(f"{name} on {place}" for name, place in needed.items() if name not in absent),
        missing=tuple(f"{name} on {place}" for name, place in needed.items() if name in absent),
        unknown=("Datastore.FileManagement on the datastores of volumes, for delete_volumes",),
        warnings=tuple(warnings),
    )
