"""Works out who may reach SSH, the API and the node ports, from the variables and the cluster's rules.

A list that was once given by its own variable is marked as separate on the nodes' security group. From then on
allowed_cidrs does not change it, so that a later run with only allowed_cidrs cannot open SSH again. The same
mark keeps the top-level security_groups off the control plane or the workers, once they have had their own.
"""

from __future__ import annotations

from ....core import marks
from ....domain.create.spec import (
    ACCESS_LISTS,
    API_CIDRS,
    BASTION,
    CONTROL_PLANE,
    DEFAULT_GROUP,
    NODE_PORT_CIDRS,
    SSH_CIDRS,
    NodeGroup,
)
from ....domain.openstack import kinds
from ..client.session import Record
from .networking import SUBNET
from .state import CreateState

NODES = "nodes"
SSH, NODE_PORTS = (22, 22), (30000, 32767)
RULE_ROLE = "rule"
_SEPARATE = "cluster-own-access"
# The two groups that every run includes, each with the option that holds its own security groups.
OWN_GROUPS_OPTION = {CONTROL_PLANE: "master_security_groups", DEFAULT_GROUP: "node_groups"}


def is_ours(rule: Record) -> bool:
    return marks.Mark(marks.ROLE, RULE_ROLE) in marks.in_description(rule["description"] or "")


def our_rules(state: CreateState, role: str) -> list[Record]:
    group = state.own.get((kinds.SECURITY_GROUP, role))
    return list(filter(is_ours, group.facts["security_group_rules"])) if group else []


def list_behind(role: str, first_port: int | None) -> str:
    """The access list that a rule in this security group comes from."""
    return API_CIDRS if role == CONTROL_PLANE else SSH_CIDRS if first_port == SSH[0] else NODE_PORT_CIDRS


def separate_tag(name: str) -> str:
    return f"{_SEPARATE}={name}"


def separate_lists(state: CreateState) -> list[str]:
    group = state.own.get((kinds.SECURITY_GROUP, NODES))
    return [name for name in ACCESS_LISTS if group and separate_tag(name) in group.seen_tags]


def missing_tags(state: CreateState) -> list[str]:
    """The marks for what this run makes separate."""
    spec, group = state.spec, state.own.get((kinds.SECURITY_GROUP, NODES))
    names = [name for name in ACCESS_LISTS if name in spec.given]
    names += [each.name for each in spec.groups if each.name in OWN_GROUPS_OPTION and "security_groups" in each.own]
    return [tag for tag in map(separate_tag, names) if not (group and tag in group.seen_tags)]


def keeps_own_groups(state: CreateState, group: NodeGroup) -> bool:
    """Whether an earlier run gave this group its own security groups, and this run leaves that option out."""
    nodes = state.own.get((kinds.SECURITY_GROUP, NODES))
    is_separate = nodes and separate_tag(group.name) in nodes.seen_tags
    return bool(is_separate) and OWN_GROUPS_OPTION.get(group.name) not in state.spec.given


def option_behind(state: CreateState, name: str) -> str:
    """The option that sets this list in this run. Empty if the list stays as the cluster has it."""
    if name in state.spec.given:
        return name
    return "allowed_cidrs" if "allowed_cidrs" in state.spec.given and name not in separate_lists(state) else ""


def admitted(state: CreateState, name: str) -> set[str]:
    """The ranges that our rules admit for this list, which may include the cluster's subnet."""
    return {
        rule["remote_ip_prefix"]
        for role in (NODES, CONTROL_PLANE, BASTION)
        for rule in our_rules(state, role)
        if rule["remote_ip_prefix"] and list_behind(role, rule["port_range_min"]) == name
    }


def left_out_lists(state: CreateState) -> dict[str, tuple[str, ...]]:
    """The present value of each list that no option sets."""
    present = {name: admitted(state, name) for name in ACCESS_LISTS}
    if SUBNET in state.own:  # the firewall adds it again where it belongs
        present[NODE_PORT_CIDRS].discard(state.own[SUBNET].facts["cidr"])
    if not any(state.node_parts(kinds.SERVER)):
        # The first run was interrupted, perhaps between two groups' rules. It had one value for the lists that follow
        # allowed_cidrs.
        following = [name for name in ACCESS_LISTS if name not in separate_lists(state)]
        shared = next((present[name] for name in (SSH_CIDRS, NODE_PORT_CIDRS) if name in following), set())
        present |= {name: present[name] or shared for name in following}
    return {name: tuple(sorted(cidrs)) for name, cidrs in present.items() if not option_behind(state, name)}


def admitted_api_port(state: CreateState) -> int | None:
    return next((rule["port_range_min"] for rule in our_rules(state, CONTROL_PLANE)), None)


def warnings(state: CreateState, subnet: str) -> list[str]:
    spec, found = state.spec, []
    outside = {name: [cidr for cidr in getattr(spec, name) if cidr != subnet] for name in ACCESS_LISTS}
    is_deliberate = {SSH_CIDRS, API_CIDRS} <= {*spec.given, *separate_lists(state)}
    if not (spec.ssh_allowed_cidrs or outside[API_CIDRS] or is_deliberate):
        found.append(
            "allowed_cidrs is empty, so neither SSH nor the API is reachable from outside. "
            "To reach them, set it to your address ranges."
        )
    for name in ACCESS_LISTS if "allowed_cidrs" in spec.given else ():
        if not option_behind(state, name) and set(outside[name]) != set(spec.allowed_cidrs) - {subnet}:
            found.append(
                f"An earlier run set {name}, so allowed_cidrs does not change it. "
                f"It stays at {', '.join(outside[name]) or 'no one'}. To change it, give {name}."
            )
    return found
