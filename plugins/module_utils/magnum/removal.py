"""Deleting through Magnum, under the rules of every other teardown."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..core.errors import Refusal
from ..core.judgement import refuse_protected
from ..core.model import Resource
from ..core.provider import Context
from ..core.retention import Retention
from ..core.survey import Surveyor
from ..core.text import printable, some
from ..makers.registry import MAKERS
from ..providers.openstack.provider import OpenStack
from .api import Magnum, Record


def focused(context: Context, cluster: Record) -> Context:
    return replace(context, request=replace(context.request, name=cluster["name"], cluster_id=cluster["uuid"]))


def _is_node(server: Resource, cluster: Record, group: Record) -> bool:
    """Heat records its nodes' addresses. The Cluster API drivers name machines for their group."""
    addresses = {entry["addr"] for entries in server.facts["addresses"].values() for entry in entries}
    named = server.name.startswith(f"{cluster.get('stack_id')}-{group['name']}-")
    return named or bool(addresses.intersection(group.get("node_addresses") or ()))


def refuse_kept_nodes(
    magnum: Magnum,
    cluster: Record,
    group: Record,
    named: Sequence[str] = (),
    only_named: bool = False,
    whole: bool = False,
) -> None:
    """Magnum reads no marks. It may take any of the group's nodes, unless enough are `named`."""
    context = focused(magnum.context, cluster)
    survey = Surveyor([OpenStack(context, magnum.client)], MAKERS, context).look()
    if whole:
        refuse_protected(survey)
    for gap in survey.gaps:
        if gap.kind == "server":
            raise Refusal(f"The servers could not be checked for retain marks: {gap.reason}.", "Run again.")
    retention = Retention(survey.ownership.evidence, context.request)
    kept = [
        f"{server.label} ({wish})"
        for server in survey.inventory.of_kind("server")
        if (server.id in named or (not only_named and _is_node(server, cluster, group)))
        and (wish := retention.wish(server))
    ]
    if kept:
        raise Refusal(
            printable(f"Magnum reads no retain marks, and could delete {some(kept)}."),
            "Clear the mark." if whole else "Clear the mark, or name other nodes in nodes_to_remove.",
        )
