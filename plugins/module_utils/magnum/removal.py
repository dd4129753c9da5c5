"""Deleting through Magnum, under the rules of every other teardown."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ..core.clearance import refuse_protected
from ..core.errors import Refusal
from ..core.model import Resource, Tie
from ..core.provider import Context
from ..core.retention import Retention
from ..core.survey import Survey, Surveyor
from ..core.text import printable, some
from ..makers.magnum_drivers import Driver, driver_of
from ..makers.magnum_reach import KIND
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
    survey, retention = _look(magnum, cluster)
    refuse_protected(survey)
    servers = survey.inventory.of_kind("server")
    # Magnum does not check the list: for a stranger in it, or a node that it has let go, it picks one of its own.
    only_named = only_named and set(named) <= {s.id for s in servers if _is_node(s, cluster, group) and not s.leaving}
    at_risk = [s for s in servers if s.id in named or (not only_named and _is_node(s, cluster, group))]
    fix = "Clear the mark." if whole else "Clear the mark, or name other nodes of the group in nodes_to_remove."
    _refuse_kept(_with_their_parts(at_risk, cluster, survey), retention, fix)
    _refuse_kept(survey.owned(KIND), retention, "Clear the mark.", "nodes of ")


def refuse_replacing_kept_nodes(magnum: Magnum, cluster: Record) -> None:
    """The Cluster API drivers upgrade by replacing every machine."""
    if driver_of(cluster) in (Driver.CLUSTER_API, Driver.HELM):
        survey, retention = _look(magnum, cluster)
        _refuse_kept(_with_their_parts(survey.owned("server"), cluster, survey), retention, "Clear the mark.")


def _look(magnum: Magnum, cluster: Record) -> tuple[Survey, Retention]:
    context = focused(magnum.context, cluster)
    survey = Surveyor([OpenStack(context, magnum.client)], MAKERS, context).look()
    for gap in survey.gaps:
        if gap.kind == "server":
            raise Refusal(f"The servers could not be checked for retain marks: {gap.reason}.", "Run again.")
    return survey, Retention(survey.ownership.evidence, context.request)


def _with_their_parts(servers: Sequence[Resource], cluster: Record, survey: Survey) -> Iterator[Resource]:
    for server in servers:
        yield server
        yield from survey.inventory.targets(server.ref, Tie.TAKES_UNLESS_SPARED)
        if driver_of(cluster) is Driver.HEAT:
            yield from survey.inventory.targets(server.ref, Tie.HOLDS, "floating_ip")


def _refuse_kept(resources: Iterable[Resource], retention: Retention, fix: str, lead: str = "") -> None:
    if kept := [f"{resource.label} ({wish})" for resource in resources if (wish := retention.wish(resource))]:
        raise Refusal(printable(f"Magnum reads no retain marks, and could delete {lead}{some(kept)}."), fix)
