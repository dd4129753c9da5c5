"""What magnum_cluster_info reports."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor

from ...core.errors import Forbidden
from ...domain.magnum.drivers import driver_of
from ...providers.openstack.client.magnum import Magnum, Record, cluster_path
from ..result import OperationResult
from .changes import masked
from .settings import MagnumClusterName
from .waiting import has_failed


def describe_clusters(magnum: Magnum) -> OperationResult:
    clusters, wanted = magnum.clusters(), magnum.context.request.settings.of(MagnumClusterName).name
    chosen = [c for c in clusters if not wanted or wanted == c["name"] or wanted.lower() == c["uuid"]]
    with ThreadPoolExecutor(8) as pool:
        described = list(pool.map(lambda cluster: _described(magnum, cluster), chosen))
    warnings: list[str] = []
    values = {
        "clusters": described,
        "quota": {"limit": _limit(magnum, warnings), "used": len(clusters)},
        "microversion": f"1.{magnum.highest}",
    }
    return OperationResult(False, values, warnings=warnings)


def _described(magnum: Magnum, cluster: Record) -> Record:
    if has_failed(cluster):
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
