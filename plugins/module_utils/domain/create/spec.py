"""The cluster that the user wants, in a form that every backend reads."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from typing import NamedTuple

from ...core import marks
from ...core.errors import Refusal
from ...core.marks import Mark
from ...core.settings import Settings
from ...core.text import printable
from ..molecule import MoleculeRun

CONTROL_PLANE = "control-plane"
DEFAULT_GROUP = "worker"
BASTION = "bastion"
# The options that each replace allowed_cidrs for one kind of traffic.
SSH_CIDRS, API_CIDRS, NODE_PORT_CIDRS = "ssh_allowed_cidrs", "api_allowed_cidrs", "node_port_allowed_cidrs"
ACCESS_LISTS = (SSH_CIDRS, API_CIDRS, NODE_PORT_CIDRS)


class DataVolume(NamedTuple):
    """A volume that each node of a group gets, and that outlives the node."""

    # Up to 24 lower-case letters, digits and hyphens.
    name: str
    # In GiB.
    size: int
    # Empty means the cloud's default, or the type that the volume has.
    type: str = ""


@dataclass(frozen=True)
class NodeGroup:
    """A set of identical nodes. A field that the group leaves out has the cluster-wide value, or else is empty."""

    name: str
    count: int
    flavor: str = ""
    image: str = ""
    # In GiB. Zero boots from the flavor's or the template's own disk.
    root_volume_size: int = 0
    root_volume_type: str = ""
    availability_zone: str = ""
    # The zones to spread the nodes over. A group has these or `availability_zone`, never both.
    availability_zones: tuple[str, ...] = ()
    user_data: str = field(default="", repr=False)
    data_volumes: tuple[DataVolume, ...] = ()
    # The user's own security groups, by name or id.
    security_groups: tuple[str, ...] = ()
    node_labels: Mapping[str, str] = field(default_factory=dict, hash=False)
    # Each is "key=value:Effect" or "key:Effect", as kubectl and Kubespray write it.
    node_taints: tuple[str, ...] = ()
    # The option that gives `count`. Empty when it was left out.
    sized_by: str = ""
    # The names of the fields that the user set. Only these are compared with existing nodes.
    given: frozenset[str] = frozenset()
    # Those of `given` that were set for this group alone, as by master_flavor or in its entry of node_groups.
    own: frozenset[str] = frozenset()


@dataclass(frozen=True)
class ClusterSpec:
    name: str
    # The value of the owner mark on the cluster's resources.
    key: str
    control_plane: NodeGroup
    node_groups: tuple[NodeGroup, ...]
    bastion: NodeGroup | None = None
    nodes_to_remove: tuple[str, ...] = ()
    allow_removal: bool = True
    external_network: str = ""
    fixed_network: str = ""
    fixed_subnet: str = ""
    subnet_cidr: str = ""
    dns_nameservers: tuple[str, ...] = ()
    allowed_cidrs: tuple[str, ...] = ()
    # Each of these three holds `allowed_cidrs` if it was left out.
    ssh_allowed_cidrs: tuple[str, ...] = ()
    api_allowed_cidrs: tuple[str, ...] = ()
    node_port_allowed_cidrs: tuple[str, ...] = ()
    # The ranges that a node may send from besides its own address, as CIDRs.
    allowed_address_pairs: tuple[str, ...] = ()
    # None of them reads as one of this collection's marks. If the option is not in `given`, the cluster's tags stay.
    resource_tags: Mapping[str, str] = field(default_factory=dict, hash=False)
    # True protects the cluster, False lifts the protection, and None leaves it as it is.
    protect: bool | None = None
    master_lb_enabled: bool = True
    floating_ip_enabled: bool = True
    api_port: int = 6443
    api_floating_ip: str = ""
    floating_ip_pool: tuple[str, ...] = ()
    allocate_floating_ips: bool = True
    # The name of the user's own keypair.
    keypair: str = ""
    ssh_public_key: str = ""
    # As the user typed it. Empty means beside the inventory.
    ssh_private_key_path: str = ""
    ssh_user: str = ""
    # Each is one of the backend's `retainable`.
    retain: frozenset[str] = frozenset()
    expires_in: timedelta | None = None
    # The backend replaces this with the cloud's time, because the reaper compares expiry marks with that clock.
    now: datetime = field(default_factory=lambda: datetime.now(timezone.utc))
    # As the user typed it. Empty when no inventory is wanted.
    inventory_path: str = ""
    # The names of the options that a variable or the template sets. Any other field holds a default.
    given: frozenset[str] = frozenset()
    # The options of one backend, and the run's files: `settings.of(VSphereCreateSettings)`. It includes the template.
    settings: Settings = field(default_factory=Settings, repr=False, compare=False)
    # The names of the options that were given as variables, not by the template.
    variables: frozenset[str] = frozenset()

    @property
    def groups(self) -> tuple[NodeGroup, ...]:
        return (self.control_plane, *self.node_groups, *filter(None, [self.bastion]))

    def sized_by(self, name: str) -> str:
        """The name of the option that sets this group's size, such as node_count. Empty if that option was left out."""
        option = "bastion_enabled" if name == BASTION else "node_groups"
        unlisted = option if option in self.given else ""
        return next((group.sized_by for group in self.groups if group.name == name), unlisted)

    def require_removal_allowed(self, what: str) -> None:
        if not self.allow_removal:
            raise Refusal(
                printable(f"This run would remove {what} from cluster {self.key}, and allow_removal is false."),
                "Leave the counts out to keep the nodes, or ask an administrator to remove them.",
            )

    def refuse_removal_by_template(self, option: str, what: str) -> None:
        """Refuses a removal that only the cluster template asks for.

        An earlier run may have overridden the template with a variable, such as node_count=5, that the user forgot this
        time.
        """
        if option in self.given and option not in self.variables:
            raise Refusal(
                printable(f"{option} in cluster_template would remove {what}, and a template holds only defaults."),
                f"Give {option} as a variable: the template's value to remove that, or the cluster's to keep it.",
            )

    def require_lifting_allowed(self) -> None:
        """Call it when protect is false and the cluster is protected."""
        if not self.allow_removal:
            raise Refusal(
                printable(f"protect=false would lift the protection of cluster {self.key}.")
                + " That is refused because allow_removal is false.",
                "Leave protect out, or ask an administrator to lift the protection.",
            )
        self.refuse_removal_by_template("protect", "the cluster's protection")

    def marks_for(self, role: str, retained: bool = False) -> list[Mark]:
        """The marks to send in the request that creates a resource."""
        found = [Mark(marks.OWNER, self.key), Mark(marks.ROLE, role), *self.settings.of(MoleculeRun).marks]
        return [*found, Mark(marks.RETAIN)] if retained else found

    @property
    def expires_at(self) -> datetime | None:
        return None if self.expires_in is None else self.now + self.expires_in

    @property
    def expiry_mark(self) -> Mark | None:
        return Mark(marks.EXPIRES, f"{self.expires_at:%Y-%m-%dT%H:%M:%SZ}") if self.expires_at else None
