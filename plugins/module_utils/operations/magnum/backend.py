"""The Magnum backend of create. It translates the cluster spec into the settings of the Magnum modules."""

from __future__ import annotations

import ipaddress
from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from ...core.discovery.provider import Context
from ...core.errors import CloudError, Refusal, Retryable
from ...core.wording import counted
from ...domain.create.backend import CreateBackend, CreatedCluster, CreatePlan, Creator, PlannedChange
from ...domain.create.spec import DEFAULT_GROUP, ClusterSpec, NodeGroup
from ...providers.openstack.client.magnum import Magnum, Record
from .changes import Changes
from .clusters import default_group, find_cluster, plan_cluster
from .kubeconfig import add_kubeconfig
from .nodegroups import plan_group
from .protection import lifting, protecting
from .settings import MagnumClusterName, MagnumClusterSettings, MagnumCreateSettings, NodeGroupSettings

_DEFAULT_WORKERS = "default-worker"
_DRIVER_WARNING = (
    "Magnum only stores node labels and taints, and older drivers ignore them. Check with `kubectl describe nodes`."
)


def _labels(group: NodeGroup) -> dict[str, Any]:
    """The labels for the root volume and the zone. The Heat, Cluster API and Helm drivers all read them."""
    labels = {
        "boot_volume_size": group.root_volume_size,
        "boot_volume_type": group.root_volume_type,
        "availability_zone": group.availability_zone,
    }
    return {key: value for key, value in labels.items() if value}


def _taint(text: str) -> dict[str, str]:
    pair, _, effect = text.rpartition(":")
    key, _, value = pair.partition("=")
    return {"key": key, "value": value, "effect": effect}


def _size(group: NodeGroup) -> int | None:
    """None if the count was left out, so that a size which an autoscaler has set is kept."""
    return group.count if group.sized_by else None


def _steps(planned: Changes) -> str:
    return "; ".join(action.detail or action.text for action in planned.actions if not action.updates)


def _describe(group: NodeGroup) -> str:
    count, size = _size(group), group.root_volume_size
    nodes = counted(1 if count is None else count, "node")
    nodes += f" of flavor {group.flavor}" if group.flavor else " of the cluster's flavor"
    facts = (nodes, group.image and f"image {group.image}", f"{size} GiB root volumes" if size else "")
    return ", ".join(filter(None, (*facts, group.availability_zone and f"zone {group.availability_zone}")))


def _address_in(url: str) -> str:
    try:
        return str(ipaddress.ip_address(urlsplit(url).hostname or ""))
    except ValueError:
        return ""


def _once(work: Callable[[], object]) -> None:
    """Stops the executor from retrying `work`.

    It has its own retries, and a repeat could create a duplicate cluster.
    """
    try:
        work()
    except Retryable as error:
        raise CloudError(str(error)) from None


class MagnumCreator(Creator):
    def __init__(self, context: Context, spec: ClusterSpec, provider: Any) -> None:
        self.magnum, self.spec = Magnum(provider.client), spec
        self.groups = [group for group in spec.node_groups if group.name != DEFAULT_GROUP]
        self.cluster = MagnumClusterName(spec.name, context.request.cluster_id)
        self.settings = self._cluster_settings()

    def _cluster_settings(self) -> MagnumClusterSettings:
        spec, own = self.spec, self.spec.settings.of(MagnumCreateSettings)
        workers = next(group for group in spec.node_groups if group.name == DEFAULT_GROUP)
        if workers.image or any(group.user_data for group in spec.node_groups):
            raise Refusal(
                "On Magnum, the template sets the workers' image and the driver sets all user data.",
                "Remove image and user_data from node_groups.",
            )
        for name in ("node_labels", "node_taints"):
            if getattr(spec.control_plane, name):
                cause = f"The magnum backend cannot honour master_{name}, because Magnum allows them only on workers."
                raise Refusal(cause, "Remove that from the variables and from cluster_template.")
        if not spec.allocate_floating_ips:
            raise Refusal(
                "Magnum allocates its own addresses, and allocate_floating_ips is false.",
                "Leave allocate_floating_ips out.",
            )
        labels = {**_labels(workers), **({"fixed_subnet_cidr": spec.subnet_cidr} if spec.subnet_cidr else {})}
        return MagnumClusterSettings(
            self.cluster,
            magnum_template=own.magnum_template,
            node_count=_size(workers),
            master_count=_size(spec.control_plane),
            nodes_to_remove=own.nodes_to_remove,
            flavor=workers.flavor or None,
            master_flavor=spec.control_plane.flavor or None,
            keypair=spec.keypair or None,
            labels={**labels, **own.magnum_labels} or None,
            merge_labels=True,
            fixed_network=spec.fixed_network or None,
            fixed_subnet=spec.fixed_subnet or None,
            floating_ip_enabled=spec.floating_ip_enabled if "floating_ip_enabled" in spec.given else None,
            master_lb_enabled=spec.master_lb_enabled if "master_lb_enabled" in spec.given else None,
            kubeconfig_path=own.kubeconfig_path,
        )

    def _for_nodes(self, group: NodeGroup) -> dict[str, Any]:
        """The node labels and taints that the user set. An empty value removes them, where Magnum has any."""
        values = {"node_labels": group.node_labels, "node_taints": [*map(_taint, group.node_taints)]}
        if any(values.values()):
            self.magnum.need("node labels and taints")
        given = {name: value for name, value in values.items() if value or name in group.given}
        return given if given and self.magnum.offers("node labels and taints") else {}

    def _plan_group(self, group: NodeGroup) -> Changes:
        if group.name == DEFAULT_GROUP:  # the cluster's own fields set everything else of this group
            return plan_group(self.magnum, NodeGroupSettings(self.cluster, _DEFAULT_WORKERS, **self._for_nodes(group)))
        settings = NodeGroupSettings(
            self.cluster,
            group.name,
            node_count=_size(group),
            flavor=group.flavor or None,
            image=group.image or None,
            labels=_labels(group) or None,
            merge_labels=True,
            **self._for_nodes(group),
        )
        return plan_group(self.magnum, settings)

    def _apply_group(self, group: NodeGroup) -> None:
        self._plan_group(group).apply(self.magnum)

    def _check_shrink(self, group: NodeGroup, present: Record) -> None:
        named = len(self.spec.nodes_to_remove) if group.name == DEFAULT_GROUP else 0
        if named or (group.sized_by and present.get("node_count", 0) > group.count):
            self.spec.require_removal_allowed(f"nodes of {present['name']}")
        if present.get("node_count", 0) - group.count > named:
            self.spec.refuse_removal_by_template(group.sized_by, f"nodes of {present['name']}")

    def plan(self) -> CreatePlan:
        magnum, name = self.magnum, self.spec.name
        cluster = plan_cluster(magnum, self.settings)
        if path := self.settings.kubeconfig_path:
            add_kubeconfig(magnum, cluster, path)
        workers = next(group for group in self.spec.node_groups if group.name == DEFAULT_GROUP)
        if cluster.before and cluster.actions:
            self._check_shrink(workers, default_group(magnum, cluster.before, "worker"))
        if self.groups:
            magnum.need("node groups")
        warnings = list(cluster.warnings)
        whole = ("magnum_cluster", name, cluster, partial(cluster.apply, magnum), _steps(cluster))
        work = [whole] if cluster.actions else []
        for group in self.groups:
            planned = self._plan_group(group) if cluster.before else Changes({}, {}, dict)
            warnings += planned.warnings
            self._check_shrink(group, planned.before)
            if planned.actions or not cluster.before:
                detail = _steps(planned) if planned.before else _describe(group)
                work.append(("magnum_nodegroup", group.name, planned, partial(self._apply_group, group), detail))
        if wanted := self._for_nodes(workers):
            planned = self._plan_group(workers) if cluster.before else Changes({"name": _DEFAULT_WORKERS}, {}, dict)
            if planned.actions or (not cluster.before and any(wanted.values())):
                detail = _steps(planned) or f"set {', '.join(wanted)}"
                work.append(
                    ("magnum_nodegroup", _DEFAULT_WORKERS, planned, partial(self._apply_group, workers), detail)
                )
        if work and any(group.node_labels or group.node_taints for group in self.spec.node_groups):
            warnings.append(_DRIVER_WARNING)
        for found in magnum.groups(cluster.before) if cluster.before and "node_groups" in self.spec.given else ():
            if not found["is_default"] and all(found["name"] != group.name for group in self.groups):
                warnings.append(
                    f"Node group {found['name']} is not in node_groups, and stays. To delete it, use magnum_nodegroup."
                )
        # Magnum takes one change at a time.
        changes = [
            PlannedChange(
                key=number,
                action="update" if planned.before else "create",
                kind=kind,
                name=label,
                run=partial(_once, run),
                after=[number - 1],
                detail=detail,
                updates=[update for action in planned.actions for update in action.updates],
            )
            for number, (kind, label, planned, run, detail) in enumerate(work)
        ]
        return CreatePlan(changes, warnings=warnings, last_changes=self._protection(cluster.before))

    def _protection(self, cluster: Record) -> list[PlannedChange]:
        if self.spec.protect:
            return [*protecting(self.magnum, cluster, lambda: find_cluster(self.magnum, self.cluster) or cluster)]
        return [*lifting(self.magnum, self.spec, cluster)] if cluster and self.spec.protect is False else []

    def finish(self) -> CreatedCluster:
        """Returns no hosts for an inventory, because Magnum installs Kubernetes and replaces nodes itself."""
        cluster = find_cluster(self.magnum, self.cluster) or {}
        url = cluster.get("api_address") or ""
        details = {"id": cluster.get("uuid", ""), "stack_id": cluster.get("stack_id") or "", "api_url": url}
        pending = ["api"] if self.magnum.context.request.check_mode and not cluster else []
        return CreatedCluster(api_address=_address_in(url), details=details, pending_addresses=pending)


BACKEND = CreateBackend(
    name="magnum",
    provider="openstack",
    creator=MagnumCreator,
    options={
        "magnum_template": {"type": "str"},
        "magnum_labels": {"type": "dict"},
        "kubeconfig_path": {"type": "path"},
    },
    unsupported=frozenset(
        # Magnum's template or driver decides these.
        {"image", "master_image", "external_network", "dns_nameservers", "api_port"}
        | {"user_data", "master_user_data", "master_root_volume_size", "ssh_public_key", "bastion_enabled"}
        | {"allowed_cidrs", "api_floating_ip", "floating_ip_pool", "expires_in"}
        | {"ssh_allowed_cidrs", "api_allowed_cidrs", "node_port_allowed_cidrs"}
        | {"security_groups", "allowed_address_pairs"}
        | {"resource_tags", "data_volumes", "availability_zones"}
        # Magnum's driver chooses which nodes go, and when, so no task can run before each.
        | {"before_remove_tasks"}
    ),
)
