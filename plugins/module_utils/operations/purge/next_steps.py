"""What a report tells the user to do about the resources that stay."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ...core import marks
from ...core.discovery.discover import Discovery
from ...core.marks import Mark
from ...core.model import Outcome, Resource
from ...core.planning.retention import retaining_mark
from ...core.report import NextStep, Report
from ...core.request import Request
from ...core.text import items, some
from ...core.wording import label, tally
from ...domain.dns.kinds import RECORD
from ...domain.openstack.kinds import PROVIDER as OPENSTACK
from ...providers.openstack.kinds.load_balancers import OctaviaKind
from ...providers.openstack.kinds.neutron import NeutronKind
from ...providers.openstack.kinds.on_demand import OnDemandKind
from .commands import GivenOptions, module_command, playbook_command

# Stands for the name of the admin's own entry in clouds.yaml.
ADMIN_CLOUD = "ADMIN_CLOUD"


def purge_command(report: Report, request: Request, **variables: Any) -> str:
    given = request.settings.of(GivenOptions)
    every = {**given.connecting_to(report.providers), **given.selecting, **given.narrowing}
    return playbook_command("purge_cluster", every | variables)


def admins_purge_command(report: Report, request: Request, **variables: Any) -> str:
    """The same purge on OpenStack, with an admin's login and the member's project."""
    given, place = request.settings.of(GivenOptions), report.places[OPENSTACK]
    login = {"openstack_cloud": ADMIN_CLOUD, "openstack_project": place["project"]}
    login |= {"openstack_region_name": place["region"]} if place["region"] else {}
    return playbook_command("purge_cluster", {**login, **given.selecting, **given.narrowing, **variables})


def after_teardown(report: Report, request: Request) -> tuple[NextStep, ...]:
    """Points to the purge, if a complete teardown has left addresses or data."""
    left = [
        entry
        for entry in report.entries
        if entry.outcome is Outcome.RELEASED or (entry.outcome is Outcome.RETAINED and entry.holds_data)
    ]
    if report.check_mode or not report.complete or not left:
        return ()
    message = f"The project still has {tally(entry.kind for entry in left)}. To see what a purge would remove, run:"
    return (NextStep(message, purge_command(report, request)),)


def after_purge(report: Report, discovery: Discovery, request: Request) -> Iterator[NextStep]:
    """`discovery` is the run's last listing."""
    retained = [entry for entry in report.having(Outcome.RETAINED) if entry.ref in discovery.graph]
    ours = [entry for entry in retained if entry.ref in discovery.cluster_resources.owned]
    yield from _clearing_keep_marks([discovery.graph[entry.ref] for entry in ours], discovery, request)
    if not request.delete_volumes and (data := [entry.kind for entry in ours if entry.holds_data]):
        yield NextStep(f"Data stays unless you set delete_volumes=true: {tally(data)}.")
    if report.check_mode and report.changed:
        yield NextStep("To delete what is listed above, run again with purge=true and without --check.")


def _clearing_keep_marks(resources: list[Resource], discovery: Discovery, request: Request) -> Iterator[NextStep]:
    """One command for the resources that have the same mark and the same provider."""
    groups: dict[tuple[str, str, bool], list[Resource]] = defaultdict(list)
    for resource in resources:
        kind = discovery.kinds[resource.provider, resource.kind]
        needs_name = resource.provider != OPENSTACK or isinstance(kind, OnDemandKind)
        for mark in _keep_marks(resource) if retaining_mark(resource, request.now.date()) else ():
            if _can_clear(mark, resource, isinstance(kind, (NeutronKind, OctaviaKind))):
                groups[resource.provider, _as_option(mark), needs_name].append(resource)
            else:
                described = mark in marks.in_description(resource.seen_description)
                where = "its description" if described else "its TXT record" if resource.kind == RECORD else "it"
                yield NextStep(
                    f"The mark {mark} keeps {label(*resource.ref, resource.name)}, and cluster_retain cannot clear it. "
                    f"Remove it from {where} by hand, then purge again."
                )
    given = request.settings.of(GivenOptions)
    for (provider, option, needs_name), group in groups.items():
        group = [*{resource.ref: resource for resource in group}.values()]
        options = {**given.connecting_to([provider]), **(given.selecting if needs_name else {}), **_selector(group)}
        names = some((label(*resource.ref, resource.name) for resource in group), 10)
        yield NextStep(
            f"A keep mark holds {names}. To clear the mark, run this with the same login, then purge again:",
            module_command("cluster_retain", {**options, **({"mark": option} if option else {}), "state": "absent"}),
        )


def _keep_marks(resource: Resource) -> list[Mark]:
    return [*dict.fromkeys(mark for mark in marks.marks_of(resource) if mark.retains or mark.key == marks.RETAIN_UNTIL)]


def _can_clear(mark: Mark, resource: Resource, rewrites_description: bool) -> bool:
    """False also for a mark in the middle of a tag, such as `audit - do not delete`."""
    if mark in marks.in_description(resource.seen_description):
        return resource.markable and rewrites_description
    keys = {marks.parse(text).key for text in (*resource.seen_tags, *resource.seen_metadata)}
    return resource.markable and mark.key in keys


def _as_option(mark: Mark) -> str:
    """The value of cluster_retain's option `mark`. Without one, it clears both retain and retain-until."""
    if mark.key in (marks.RETAIN, marks.RETAIN_UNTIL):
        return ""
    return mark.key if Mark(mark.key).retains else str(mark)


def _selector(resources: list[Resource]) -> dict[str, list[str]]:
    """The option `id` splits at commas, which a Swift container's id may have. That id is also its name."""
    by_id = [each.id for each in resources if items(each.id) == (each.id,)]
    by_name = [each.name for each in resources if each.id not in by_id]
    kinds = sorted({each.kind for each in resources}) if any(each.id == each.name for each in resources) else []
    return {option: values for option, values in (("id", by_id), ("name", by_name), ("kind", kinds)) if values}
