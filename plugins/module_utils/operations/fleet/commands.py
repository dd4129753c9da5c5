"""The commands that a listing offers for leftovers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from ...core.cluster import Cluster
from ...core.owner_tags import TAGGED_MAKER
from ...core.request import Request
from ..purge.commands import GivenOptions, playbook_command


class LeftoverCommands:
    def __init__(
        self, request: Request, providers: Sequence[str], project_id: str, clusters: Iterable[Cluster]
    ) -> None:
        """`project_id` is set when the run lists several projects."""
        given, self._tag_keys = request.settings.of(GivenOptions), request.owner_tag_keys
        project = {"openstack_project": project_id} if project_id else {}
        # The listing's retain_tags go along, so that the command keeps what the listing showed as marked to stay.
        self._shared = {**given.connecting_to(providers), **project, **given.narrowing}
        self._names = Counter(cluster.name for cluster in clusters)

    def purge(self, cluster: Cluster, **more: Any) -> str:
        variables: dict[str, Any] = {"cluster_name": cluster.name}
        if self._names[cluster.name] > 1 or cluster.key != Cluster(cluster.name).key:
            variables["cluster_key"] = cluster.key
        if cluster.maker == TAGGED_MAKER and self._tag_keys:
            variables["owner_tag_keys"] = self._tag_keys
        return playbook_command("purge_cluster", {**self._shared, **variables, **more, "purge": True})
