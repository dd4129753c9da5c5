"""Names the files on the controller that belonged to a deleted cluster. It deletes none of them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ...core.entry import Entry
from ...core.errors import Refusal
from ...core.files import path_of
from ...core.model import Outcome
from ...core.report import Report
from ...core.request import Request
from ...core.settings import Options
from ...core.text import clean, printable
from ...domain.create import inventory_file
from ...domain.create.inventory_file import WrittenInventory
from ...domain.openstack.kinds import SERVER
from ...domain.vsphere.names import VM

# Where inventories usually are, for a delete that was not given inventory_path.
_USUAL_PLACES = ("*.y*ml", "inventor*/*.y*ml", "inventor*/*/*.y*ml")
_KEY = "the SSH key {} (unless you use it elsewhere)"


@dataclass(frozen=True)
class StaleFileSettings:
    inventory: str
    key: str
    kubeconfig: str

    @classmethod
    def parse(cls, options: Options) -> StaleFileSettings:
        return cls(*(clean(options.get(f"{name}_path")) for name in ("inventory", "ssh_private_key", "kubeconfig")))


def with_stale_files(report: Report, request: Request) -> Report:
    if report.check_mode or not report.complete or any(map(_is_staying_node, report.entries)):
        return report
    files: dict[str, None] = {}
    with suppress(OSError):  # a folder that cannot be read must not cost the report of a finished delete
        for file in _stale(report, request.settings.of(StaleFileSettings)):
            files[file] = None
    if not files:
        return report
    warning = f"These files of the cluster are now stale, and are yours to delete: {', '.join(files)}."
    return replace(report, warnings=(*report.warnings, printable(warning)))


def _is_staying_node(entry: Entry) -> bool:
    return entry.kind in (SERVER, VM) and entry.outcome is not Outcome.DELETED


def _stale(report: Report, given: StaleFileSettings) -> Iterator[str]:
    keys, kubeconfigs = [], []
    for inventory in _inventories(report, given.inventory):
        yield f"the inventory {inventory.path}"
        keys.append(inventory.key_path)
        kubeconfigs.append(str(inventory.path.parent / "artifacts/admin.conf"))  # Kubespray's kubeconfig_localhost
    # These two name no cluster, so they count only if this run found one.
    if keys or report.having(Outcome.DELETED):
        keys.append(given.key)
        kubeconfigs.append(given.kubeconfig)
    for wording, paths in ((_KEY, keys), ("the kubeconfig {}", kubeconfigs)):
        yield from (wording.format(path_of(path).resolve()) for path in paths if path and path_of(path).is_file())


def _inventories(report: Report, given: str) -> Iterator[WrittenInventory]:
    cluster = report.cluster
    named = inventory_file.inventory_path(given, cluster.key)
    # Without DNS and Kubernetes, whose places are no part of an inventory's identity.
    places = [report.places[name] for name in ("openstack", "vsphere") if name in report.places]
    for path in [named] if named else sorted(path for each in _USUAL_PLACES for path in Path.cwd().glob(each)):
        with suppress(OSError, Refusal):
            found = inventory_file.read(path) if path.is_file() and inventory_file.is_ours(path) else None
            if found and any(found.is_for(cluster.name, inventory_file.identity(cluster.key, p)) for p in places):
                yield found
