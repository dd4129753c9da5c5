"""Selects the resources that cluster_retain marks. Sends no request."""

from __future__ import annotations

import ipaddress
import shlex
from collections.abc import Collection

from ...core import marks
from ...core.cluster import Cluster
from ...core.discovery.discover import Discovery
from ...core.errors import Refusal
from ...core.model import Ref, Resource
from ...core.ownership.selection import named_by, near_names
from ...core.request import Request
from ...core.text import some
from ...domain.capi.tag_resets import capo_resets_tags
from ...domain.openstack.kinds import MAGNUM_CLUSTER
from .mark_change import MarkChange
from .settings import RetainSettings


class ResourceSelector:
    """Selects everything that `id`, `address` or `name` matches; `kind` and `cluster_name` filter those matches.

    Without any of the first three, it selects the cluster's resources of the given kinds.
    """

    def __init__(self, request: Request, mark_change: MarkChange, known_kinds: Collection[str]) -> None:
        settings = request.settings.of(RetainSettings)
        self.request, self.mark_change = request, mark_change
        self.ids_and_addresses = (*settings.ids, *map(_address, settings.addresses))
        self.names = settings.names
        self.kinds = tuple(_kind(text, known_kinds) for text in settings.kinds)
        self.warnings: list[str] = []
        if self.ids_and_addresses or self.names:
            return
        # An empty variable must not widen the choice to a whole kind or cluster.
        if empty := settings.empty_selectors:
            raise Refusal(f"{empty[0]} is empty.", "Give it a value, or leave it out.")
        if not request.name:
            raise Refusal("No resource is chosen.", "Set id, address or name, or else cluster_name and kind.")
        if not self.kinds and mark_change.keys != {marks.PROTECTED}:
            raise Refusal(
                "cluster_name alone chooses no resource.",
                "Add kind, id, address or name. To keep the whole cluster, set mark to cluster-protected.",
            )

    def among(self, discovery: Discovery) -> list[Resource]:
        self._refuse_listing_failures(discovery)
        if self.ids_and_addresses or self.names:
            chosen = [
                resource for entry, refs in self._matches(discovery) for resource in self._one(entry, refs, discovery)
            ]
        else:
            chosen = self._of_cluster(discovery)
        for resource in chosen if self.mark_change.add else ():
            _refuse_unmarkable(resource)
            if capo_resets_tags(resource) and not self.mark_change.is_met_by(resource):
                raise Refusal(
                    f"Cluster API Provider OpenStack resets the tags of {resource.label}, so it would erase a mark "
                    "there, or fail on it.",
                    f"Add {self.mark_change.add[0]} to its description, or name it in retain_ids when you delete the "
                    "cluster.",
                )
        return sorted({resource.ref: resource for resource in chosen}.values(), key=lambda r: (r.kind, r.name, r.id))

    def _refuse_listing_failures(self, discovery: Discovery) -> None:
        """A failed listing could hide another match for a name or kind. It is harmless if every id was found."""
        found = named_by(self.ids_and_addresses, discovery.graph)
        certain = found and all(found.values()) and not self.names
        listing_failures = [
            failure for failure in discovery.listing_failures if not self.kinds or failure.kind in self.kinds
        ]
        if listing_failures and not certain:
            kinds = ",".join(dict.fromkeys(failure.kind for failure in listing_failures))
            fix = f"Run again when that works, choose by id, or set skip_kinds={kinds}."
            raise Refusal(f"Could not list {kinds} ({listing_failures[0].reason}).", fix)

    def _matches(self, discovery: Discovery) -> list[tuple[str, list[Ref]]]:
        by_name = [(name, [r.ref for r in discovery.graph if r.name == name]) for name in self.names]
        return [*named_by(self.ids_and_addresses, discovery.graph).items(), *by_name]

    def _one(self, entry: str, refs: list[Ref], discovery: Discovery) -> list[Resource]:
        found = [discovery.graph[ref] for ref in refs if not self.kinds or ref.kind in self.kinds]
        fitting = [
            r for r in found if not r.outsider and (not self.request.name or r.ref in discovery.cluster_resources)
        ]
        if len(fitting) > 1:
            choices = some((resource.label for resource in fitting), 10)
            raise Refusal(f"'{entry}' fits {len(fitting)} resources: {choices}.", "Add kind, or choose by id.")
        if found and not fitting:
            whose = "this project's" if found[0].outsider else f"part of cluster '{self.request.name}'"
            raise Refusal(f"'{entry}' is {found[0].label}, which is not {whose}.", "Check cluster_name and kind.")
        if not found:
            fix = "Check the spelling." if self.request.name else "Some kinds are seen only with cluster_name."
            self._no_match(f"'{entry}' matches no {' or '.join(self.kinds) or 'resource'}.", fix)
        return fitting

    def _of_cluster(self, discovery: Discovery) -> list[Resource]:
        """Leaves out shared and user-provided resources, because a mark on those would affect other clusters."""
        name, cluster_resources = self.request.name, discovery.cluster_resources
        own = [discovery.graph[ref] for ref in (*cluster_resources.owned, *cluster_resources.released)]
        own = [resource for resource in own if not resource.incidental]
        if not own:
            near = near_names(name, (c for c in discovery.ownership.clusters.values() if c.name != name))
            self._no_match(
                f"There is no cluster '{name}'.", f"Near names: {some(near)}." if near else "Check the name."
            )
            return []
        if not self.kinds:
            markable = [resource for resource in own if resource.markable and not resource.leaving]
            lasting = [resource for resource in markable if not (self.mark_change.add and capo_resets_tags(resource))]
            # When nothing can hold the mark, the refusal is about the first of these.
            return lasting or markable or sorted(own, key=lambda resource: resource.kind != MAGNUM_CLUSTER)
        for kind in self.kinds:
            if all(resource.kind != kind for resource in own):
                self._no_match(
                    f"Cluster '{name}' has no {kind}.",
                    f"Set kind to one that it has: {some(sorted({r.kind for r in own}), 30)}.",
                )
        return [resource for resource in own if resource.kind in self.kinds]

    def _no_match(self, cause: str, fix: str) -> None:
        """Fails when setting a mark, so that a typo does not look like success. Only warns when clearing one."""
        if self.mark_change.add:
            raise Refusal(cause, fix)
        self.warnings.append(f"{cause} {fix}")


def _refuse_unmarkable(resource: Resource) -> None:
    if resource.leaving:
        raise Refusal(
            f"It is too late for {resource.label}: it is being deleted.",
            "Choose only resources that are not being deleted.",
        )
    if resource.kind == MAGNUM_CLUSTER:
        owner = f"{marks.OWNER}={Cluster(resource.name, id=resource.id).key}"
        command = f"openstack security group create protects-{resource.id}"
        raise Refusal(
            f"No mark can be put on {resource.label}, because Magnum does not let its labels change.",
            "Mark the cluster's network or servers instead. To protect a cluster that has none, make a resource to "
            f"hold the mark: {command} --tag {shlex.quote(owner)} --tag {marks.PROTECTED}",
        )
    if not resource.markable:
        raise Refusal(f"No mark can be put on {resource.label}.", "Name it in retain_ids when you delete the cluster.")


def _address(text: str) -> str:
    try:
        return str(ipaddress.ip_address(text.removesuffix("/32")))
    except ValueError:
        raise Refusal(f"address '{text}' is not an IP address.", "Use id or name for anything else.") from None


def _kind(text: str, known: Collection[str]) -> str:
    spelt = text.lower().replace("-", "_").replace(" ", "_")
    for kind in (spelt, spelt.removesuffix("s")):
        if kind in known:
            return kind
    raise Refusal(f"kind '{text}' is unknown.", f"The kinds are {', '.join(sorted(known))}.")
