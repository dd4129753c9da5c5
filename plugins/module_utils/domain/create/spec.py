"""The cluster that the user wants, whatever builds it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from typing import Any

from ...core import marks
from ...core.errors import Refusal
from ...core.marks import Mark
from ...core.text import printable

CONTROL_PLANE = "control-plane"
DEFAULT_GROUP = "worker"
BASTION = "bastion"


@dataclass(frozen=True)
class NodeGroup:
    """Each field is filled in from the cluster's own where the group gives none. Empty means not given."""

    name: str
    count: int
    flavor: str = ""
    image: str = ""
    # In GiB. Zero boots from the flavor's or the template's own disk.
    root_volume_size: int = 0
    root_volume_type: str = ""
    availability_zone: str = ""
    user_data: str = field(default="", repr=False)
    # The option that gives `count`. Empty when it was left out.
    sized_by: str = ""
    # The fields that an option gives. Existing nodes are compared only in these.
    given: frozenset[str] = frozenset()


@dataclass(frozen=True)
class ClusterSpec:
    name: str
    # The value of its owner mark.
    key: str
    control_plane: NodeGroup
    node_groups: tuple[NodeGroup, ...]
    bastion: NodeGroup | None = None
    nodes_to_remove: tuple[str, ...] = ()
    external_network: str = ""
    fixed_network: str = ""
    fixed_subnet: str = ""
    subnet_cidr: str = ""
    dns_nameservers: tuple[str, ...] = ()
    allowed_cidrs: tuple[str, ...] = ()
    master_lb_enabled: bool = True
    floating_ip_enabled: bool = True
    api_port: int = 6443
    api_floating_ip: str = ""
    floating_ip_pool: tuple[str, ...] = ()
    allocate_floating_ips: bool = True
    # The name of the user's own keypair.
    keypair: str = ""
    ssh_public_key: str = ""
    ssh_user: str = ""
    # Each is one of the backend's `retainable`.
    retain: frozenset[str] = frozenset()
    expires_in: timedelta | None = None
    # A builder sets it by the cloud's clock once the cloud has answered, since the reaper goes by that clock.
    now: datetime = field(default_factory=lambda: datetime.now(timezone.utc))
    # Every option that was given, over the template's. A backend reads its own options here.
    options: Mapping[str, Any] = field(default_factory=dict, repr=False)
    # The names of the options that were given as variables, not by the template.
    variables: frozenset[str] = frozenset()

    @property
    def groups(self) -> tuple[NodeGroup, ...]:
        return (self.control_plane, *self.node_groups, *filter(None, [self.bastion]))

    def sized_by(self, name: str) -> str:
        """The option that says how many nodes this group has, or that it has none. Empty when it was left out."""
        option = "bastion_enabled" if name == BASTION else "node_groups"
        unlisted = option if option in self.options else ""
        return next((group.sized_by for group in self.groups if group.name == name), unlisted)

    def refuse_removal_by_template(self, option: str, what: str) -> None:
        """A variable may have overridden the template in an earlier run, and been forgotten in this one."""
        if option in self.options and option not in self.variables:
            raise Refusal(
                printable(f"{option} in cluster_template would remove {what}, and a template holds only defaults."),
                f"Give {option} as a variable: the template's value to remove that, or the cluster's to keep it.",
            )

    def marks_for(self, role: str, retained: bool = False) -> list[Mark]:
        """What a resource carries from the request that creates it."""
        found = [Mark(marks.OWNER, self.key), Mark(marks.ROLE, role)]
        return [*found, Mark(marks.RETAIN)] if retained else found

    @property
    def expires_at(self) -> datetime | None:
        return None if self.expires_in is None else self.now + self.expires_in

    @property
    def expiry_mark(self) -> Mark | None:
        return Mark(marks.EXPIRES, f"{self.expires_at:%Y-%m-%dT%H:%M:%SZ}") if self.expires_at else None
