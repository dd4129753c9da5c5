"""Finds the vCenter object that an option names by its name, inventory path or id."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ....core.errors import Refusal
from ....core.text import printable, some
from .collector import Records, name_of
from .sdk import vim
from .vcenter import VCenterClient


def the_datacenter(client: VCenterClient) -> tuple[Any, dict[str, Any]]:
    if len(client.datacenters) != 1:
        names = some(sorted(map(name_of, client.datacenters.values())), 10) or "none"
        raise Refusal(printable(f"vCenter's datacenters are: {names}."), "Set vcenter_datacenter to one.")
    ((key, record),) = client.datacenters.items()
    return vim.Datacenter(key), record


def vm_folder(client: VCenterClient) -> str:
    """The id of `vcenter_folder`, which is by default the datacenter's own folder of VMs."""
    datacenter, record = the_datacenter(client)
    if client.folder_path.strip("/") in ("", "vm", f"{name_of(record)}/vm"):
        return str(record["vmFolder"]._moId)
    folders = client.collector.everything(vim.Folder, ["name", "parent", "childType"], datacenter)
    of_vms = {key: folder for key, folder in folders.items() if "VirtualMachine" in folder["childType"]}
    return one("vcenter_folder", client.folder_path, of_vms, {**folders, datacenter._moId: record})


def folders_in_scope(client: VCenterClient) -> dict[str, bool]:
    """The folders that `vcenter_folder` can mean, with True, and all below them, with False. The keys are ids."""
    folders = client.collector.everything(vim.Folder, ["name", "parent"])
    ancestors = {**folders, **client.datacenters}
    tail = [part for part in client.folder_path.split("/") if part]

    def is_named(key: str) -> bool:
        path = _path(folders[key], ancestors)
        return not tail or client.folder_path in (key, path[-1]) or path[-len(tail) :] == tail

    def is_inside(key: str) -> bool:
        parent = folders.get(key, {}).get("parent")
        return key in folders and (is_named(key) or (parent is not None and is_inside(parent._moId)))

    return {key: is_named(key) and bool(tail) for key in folders if is_inside(key)}


def matching(wanted: str, candidates: Records, ancestors: Mapping[str, dict[str, Any]]) -> list[str]:
    paths = {key: _path(record, ancestors) for key, record in candidates.items()}
    tail = [part for part in wanted.split("/") if part]
    return [key for key, path in paths.items() if not tail or wanted in (key, path[-1]) or path[-len(tail) :] == tail]


def one(option: str, wanted: str, candidates: Records, ancestors: Mapping[str, dict[str, Any]]) -> str:
    """Returns the id of the one candidate whose id is `wanted`, or whose path ends in it.

    An empty `wanted` matches every candidate. Raises Refusal unless exactly one matches.
    """
    paths = {key: _path(record, ancestors) for key, record in candidates.items()}
    fitting = matching(wanted, candidates, ancestors)
    if len(fitting) == 1:
        return fitting[0]
    choices = some(sorted(f"{'/'.join(paths[key])} ({key})" for key in fitting or paths), 10) or "none"
    trouble = f"'{wanted}' matches {len(fitting) or 'nothing'}" if wanted else "is not set"
    raise Refusal(
        printable(f"{option} {trouble}."), printable(f"Give a name, a path or an id. The choices are {choices}.")
    )


def _path(record: dict[str, Any], ancestors: Mapping[str, dict[str, Any]]) -> list[str]:
    parent = ancestors.get(record["parent"]._moId) if record.get("parent") else None
    return [*(_path(parent, ancestors) if parent else ()), name_of(record)]
