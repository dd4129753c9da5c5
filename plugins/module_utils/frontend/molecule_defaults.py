"""The defaults of a cluster that molecule_create.yml makes. A variable or the cluster template replaces each."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..core.errors import Refusal
from ..core.request import Request
from ..core.text import items
from ..domain.create.backend import CreateBackend
from ..domain.molecule import MoleculeRun

DEFAULT_EXPIRY = "4h"
# Leaves room in a description of 255 characters for the role, the expiry and molecule's mark.
LONGEST_KEY = 90


def with_molecule_defaults(given: dict[str, Any], backend: CreateBackend, request: Request) -> dict[str, Any]:
    run = request.settings.of(MoleculeRun)
    if not run:
        return given
    if "expires_in" in backend.unsupported:
        raise Refusal(
            f"molecule_create.yml cannot use the {backend.name} backend, which gives no hosts and takes no expiry.",
            "Import create_cluster.yml and delete_cluster.yml instead, or choose another cluster_backend.",
        )
    if len(request.wanted.key) > LONGEST_KEY:
        raise Refusal(f"cluster_name is longer than {LONGEST_KEY} characters.", "Shorten it, or leave it out.")
    if given.get("protect"):
        raise Refusal(
            "protect is true, so neither molecule_destroy.yml nor the reaper could delete this cluster.",
            "Set protect to false for the scenario.",
        )
    given = {"expires_in": DEFAULT_EXPIRY, **given}
    if not any(given.get(name) for name in ("keypair", "ssh_public_key", "ssh_private_key_path")):
        given["ssh_private_key_path"] = run.key_path
    # An existing cluster keeps the rules and the endpoint that this run leaves out.
    if run.waits_for_ssh and not run.node_ids and "allowed_cidrs" not in backend.unsupported:
        _require_ssh_access(given)
        if _needs_bastion(given):
            given.setdefault("bastion_enabled", True)
    return given


def _require_ssh_access(given: Mapping[str, Any]) -> None:
    option = "ssh_allowed_cidrs" if "ssh_allowed_cidrs" in given else "allowed_cidrs"
    if not items(given.get(option)) and not any(given[name] for name in given if name.endswith("security_groups")):
        raise Refusal(
            f"{option} admits nobody, so SSH could never reach the nodes.",
            f"Set {option} to the range that this machine connects from, such as 198.51.100.0/24. "
            "If the scenario does not log in to the nodes, set wait_for_ssh to false.",
        )


def _needs_bastion(given: Mapping[str, Any]) -> bool:
    """On a new network whose only floating IP is the load balancer's, no node can be reached."""
    on_new_network = not (given.get("fixed_network") or given.get("fixed_subnet"))
    return on_new_network and given.get("master_lb_enabled", True) and given.get("floating_ip_enabled", True)
