"""Keeps molecule's playbooks off a cluster that molecule did not make. `molecule test` begins with a destroy."""

from __future__ import annotations

from collections.abc import Sequence

from ..core import marks
from ..core.discovery.discover import Discoverer, Discovery
from ..core.discovery.provider import Context, Provider
from ..core.errors import Refusal
from ..core.model import Resource, Role
from ..core.request import WHOLE_CLUSTER, Request
from ..core.text import moment, printable, some
from ..domain.molecule import LOCAL, MoleculeRun, pipeline_of
from ..domain.vsphere.names import TAG, unmarked_folder_name
from ..makers.registry import MAKERS

_RENAME = "Leave cluster_name out to get a name of this job's own, or choose another."


def check_before_create(context: Context, provider: Provider) -> None:
    """Data counts here, because the new cluster would take it over and give it an expiry."""
    if _is_guarded(context.request):
        _check(Discoverer([provider], MAKERS, context).discover(None), context.request, with_data=True)


def check_before_delete(discovery: Discovery, request: Request) -> None:
    if request.settings.of(MoleculeRun) and request.scope != WHOLE_CLUSTER:
        raise Refusal("teardown_scope would leave the scenario's cluster running.", "Leave it out of destroy.yml.")
    if _is_guarded(request):
        _check(discovery, request, with_data=request.delete_volumes)


def missed_cluster_warnings(discovery: Discovery, request: Request) -> list[str]:
    """Names the clusters that a `molecule destroy` may have been meant for, if it finds none under its own name."""
    run = request.settings.of(MoleculeRun)
    if not run or run.is_test or discovery.cluster_resources.owned:
        return []
    scenario = f"{run.default_name.rpartition('-')[0]}-"
    names = {
        name
        for resource in discovery.graph
        if not (resource.holds_data or resource.releasable)
        for pipeline in map(pipeline_of, _makers([resource]))
        for name in marks.values(resource, marks.OWNER)
        if name.startswith(scenario) or pipeline == run.pipeline != LOCAL
    }
    text = (
        f"Destroy deleted nothing, and this scenario or pipeline still has {some(sorted(names), 10)}. "
        "If you meant one of them, run delete_cluster.yml with its name, or leave it to the reaper. "
        "To destroy in another job than the one that creates, give both the same cluster_name."
    )
    return [printable(text)] if names else []


def _is_guarded(request: Request) -> bool:
    run = request.settings.of(MoleculeRun)
    # Variables that a scenario shares with a real cluster can select that cluster's resources under any name.
    selects_more = request.owner_tags or request.aliases or request.claim_ids or request.cluster_id or request.key
    return bool(run and (selects_more or request.name != run.default_name))


def _check(discovery: Discovery, request: Request, with_data: bool) -> None:
    run, graph, name = request.settings.of(MoleculeRun), discovery.graph, request.wanted.key
    owned = [graph[ref] for ref in sorted(discovery.cluster_resources.owned)]
    nodes = [resource for resource in owned if graph.is_node(resource)]
    if any(node.id in run.node_ids for node in nodes):
        return
    if not nodes and discovery.listing_failures:
        failure = discovery.listing_failures[0]
        raise Refusal(
            printable(f"It is unknown whether molecule made cluster {name}: {failure.kind} could not be listed.")
            + printable(f" The cause is: {failure.reason}."),
            "Run again when the service answers.",
        )
    judged = [each for each in owned if (with_data or not each.holds_data) and _could_be_marked(each, discovery)]
    # Data and addresses outlive their cluster, so they say nothing of the cluster that has the name now.
    core = [each for each in judged if _makers([each]) and not each.holds_data and not each.releasable]
    # Create marks all that it makes. Whatever else has no mark came from the cluster's workloads, or is a part.
    foreign = [
        each
        for each in (*nodes, *judged)
        if not _makers([each]) and (not core or graph.is_node(each) or marks.values(each, marks.ROLE))
    ]
    if foreign:
        labels = some(dict.fromkeys(each.label for each in foreign), 3)
        raise Refusal(printable(f"Cluster {name} exists, and molecule did not make its {labels}."), _RENAME)
    expiries = [moment(text) for each in core for text in marks.values(each, marks.EXPIRES)]
    # On vSphere the folder has the expiry.
    dated = [*nodes, *(each for each in core if graph.role(each.ref) is Role.FOLDER)]
    if nodes and not any(marks.values(each, marks.EXPIRES) for each in dated):
        raise Refusal(
            printable(f"Molecule made cluster {name}, but its expiry was removed, so someone means to keep it."),
            f"{_RENAME} To delete it, run delete_cluster.yml.",
        )
    if expiries and all(expiry and expiry <= request.now for expiry in expiries):
        return
    fix = f"{_RENAME} To delete it before it expires, run delete_cluster.yml."
    pipelines = set(map(pipeline_of, _makers(core))) - {LOCAL}
    if pipelines and run.pipeline not in (LOCAL, *pipelines):
        cause = f"Cluster {name} belongs to the CI pipeline {some(sorted(pipelines))}, which may still be running."
        raise Refusal(printable(cause), fix)
    if run.is_test and (others := _makers(core) - {run.maker}):
        cause = f"Cluster {name} belongs to another job or checkout ({some(sorted(others))}), which may still use it."
        raise Refusal(printable(cause), fix)


def _could_be_marked(resource: Resource, discovery: Discovery) -> bool:
    """False for a keypair, for example, and on vSphere for the disks' owner tag and a killed create's new folder."""
    key = discovery.cluster.key if discovery.cluster else ""
    is_owner_tag = (resource.kind, resource.name) == (TAG, f"{marks.OWNER}={key}")
    is_unfinished = resource.name == unmarked_folder_name(key)
    return discovery.kinds[resource.provider, resource.kind].holds_marks and not (is_owner_tag or is_unfinished)


def _makers(resources: Sequence[Resource]) -> set[str]:
    return {value for resource in resources for value in marks.values(resource, marks.MOLECULE)}
