"""What magnum_cluster_info and magnum_cluster_template_info report."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor

from ...core.errors import Forbidden, Refusal
from ...core.timing import retrying
from ...domain.magnum.drivers import driver_of
from ...providers.openstack.client.magnum import Magnum, Record, cluster_path
from ...providers.openstack.client.magnum_hidden import HIDDEN
from ...providers.openstack.client.replies import HiddenTemplate
from ..result import OperationResult
from .changes import masked
from .clusters import hidden_warning
from .settings import MagnumInfoSettings
from .waiting import has_failed


def describe_clusters(magnum: Magnum) -> OperationResult:
    settings, warnings = _settings(magnum), list[str]()
    try:
        clusters = magnum.clusters(settings.all_projects)
        chosen = [cluster for cluster in clusters if settings.selects(cluster)]
        used = sum(cluster["project_id"] == magnum.client.project_id for cluster in clusters)
    except HiddenTemplate as error:
        if not settings.name:
            raise Refusal(f"{error}.", "Until then, you can read one cluster with cluster_name.") from None
        chosen, used = [*filter(None, [magnum.cluster(settings.name)])], magnum.get("/stats").get("clusters", 0)
        warnings += [hidden_warning(cluster) for cluster in chosen if cluster.get(HIDDEN)]
    with ThreadPoolExecutor(8) as pool:
        described = list(pool.map(lambda cluster: _described(magnum, cluster), chosen))
    values = {
        "clusters": _with_project_names(magnum, described, settings),
        "quota": {"limit": _limit(magnum, warnings), "used": used},
        "microversion": f"1.{magnum.highest}",
    }
    return OperationResult(False, values, warnings=warnings)


def describe_templates(magnum: Magnum) -> OperationResult:
    settings, warnings = _settings(magnum), list[str]()
    found = magnum.templates(public_too=True, all_projects=settings.all_projects)
    chosen = [template for template in found if settings.selects(template)]
    try:
        clusters = magnum.clusters(settings.all_projects) if chosen else []
    except HiddenTemplate as error:
        clusters = None
        warnings.append(f"used_by is unknown. {error}.")

    def users(template: Record) -> list[Record] | None:
        if clusters is None:
            return None
        using = (cluster for cluster in clusters if cluster["cluster_template_id"] == template["uuid"])
        return [{key: cluster[key] for key in ("name", "uuid", "project_id")} for cluster in using]

    described = [{**masked(template), "used_by": users(template)} for template in chosen]
    return OperationResult(False, {"templates": _with_project_names(magnum, described, settings)}, warnings=warnings)


def _settings(magnum: Magnum) -> MagnumInfoSettings:
    settings = magnum.context.request.settings.of(MagnumInfoSettings)
    if settings.all_projects and magnum.client.settings.project:
        raise Refusal("all_projects and openstack_project are both set.", "Leave one of them out.")
    if settings.all_projects and not magnum.client.is_admin:
        raise Refusal("all_projects needs the admin role.", "Use an admin's login, or name one in openstack_project.")
    return settings


def _with_project_names(magnum: Magnum, records: list[Record], settings: MagnumInfoSettings) -> list[Record]:
    if not settings.all_projects:
        return records
    names = {project["id"]: project["name"] for project in retrying(magnum.client.projects, magnum.context.deadline)}
    return [{**record, "project_name": names.get(record["project_id"])} for record in records]


def _described(magnum: Magnum, cluster: Record) -> Record:
    if has_failed(cluster) and not cluster.get(HIDDEN):
        cluster = magnum.get(cluster_path(cluster)) or cluster  # a listing has no faults
    groups = [found for group in magnum.groups(cluster) if (found := magnum.group(cluster, group["uuid"]))]
    more = {"faults": cluster.get("faults") or {}, "driver": driver_of(cluster).value, "nodegroups": groups}
    return masked({**cluster, **more})


def _limit(magnum: Magnum, warnings: list[str]) -> int | None:
    if not magnum.offers("quotas"):
        warnings.append("The quota is unknown: Magnum shows it from microversion 1.6. Ask the cloud's operator for it.")
        return None
    try:
        return magnum.get(f"/quotas/{magnum.client.project_id}/Cluster").get("hard_limit")
    except Forbidden:
        warnings.append(
            "The quota is unknown: Magnum's policy does not show it to this login. Ask the cloud's operator for it."
        )
        return None
