"""Checks, before the first change, that the user has the privileges for the planned changes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ....core.errors import AccessFault, Fault
from ..client.privileges import lacking
from ..client.sdk import vim
from .cluster_folder import ClusterFolder
from .data_volumes import DataVolumePlanner
from .placement import Placement

TO_MAKE_THE_FOLDER = ("Folder.Create", "Folder.Rename")
TO_MAKE_A_NODE = (
    "VirtualMachine.Inventory.CreateFromExisting",
    "VirtualMachine.Config.AdvancedConfig",
    "VirtualMachine.Config.Annotation",
    "VirtualMachine.Config.Settings",  # for instanceUuid
    "VApp.ApplicationConfig",  # for vAppConfigRemoved
    "VirtualMachine.Interact.PowerOn",
    "Global.SetCustomField",
)


def require_privileges(folder: ClusterFolder, placements: Iterable[Placement], volumes: DataVolumePlanner) -> None:
    home = vim.Folder(folder.id or folder.parent)
    needs: list[tuple[Any, Iterable[str]]] = [(vim.Folder(folder.parent), TO_MAKE_THE_FOLDER * folder.unfinished)]
    for placement in placements:
        needs += [
            (home, (*TO_MAKE_A_NODE, *placement.hardware_privileges)),
            (vim.VirtualMachine(placement.template.id), ["VirtualMachine.Provisioning.DeployTemplate"]),
            (placement.pool, ["Resource.AssignVMToPool"]),
            (placement.datastore, ["Datastore.AllocateSpace"]),
            (placement.network, ["Network.Assign"]),
        ]
    needs += [(home, sorted(volumes.privileges))]
    needs += [(vim.Datastore(key), ["Datastore.FileManagement"]) for key in sorted(volumes.datastores)]
    by_thing: dict[Any, dict[str, None]] = {}
    for thing, privileges in needs:
        by_thing.setdefault(thing, {}).update(dict.fromkeys(privileges))
    missing = [
        f"{privilege} on {thing._wsdlName} {thing._moId}"
        for thing, wanted in by_thing.items()
        if thing is not None and wanted
        for privilege in lacking(folder.client, [thing], wanted)
    ]
    if missing:
        cause = f"The vCenter user lacks {', '.join(missing)}."
        raise AccessFault(Fault.MISSING_RIGHT, cause, "Add what is missing to the user's role.")
