"""Identifies an OpenShift cluster from its infra id, such as prod-x7k2q, on any platform."""

from __future__ import annotations

import re

from ...core.cluster import Cluster
from ...core.errors import Refusal
from ...core.ownership.findings import MakerInput
from ...core.text import printable
from .metadata import MAKER, OpenShiftMetadata

LONGEST_STEM = 21
# The namespaces in which the installer, and later the cluster's own machine controller, run Cluster API providers.
CAPI_NAMESPACES = ("openshift-cluster-api-guests", "openshift-machine-api")

_GENERATED = re.compile(r"([A-Za-z0-9-]{1,21})-[bcdfghjklmnpqrstvwxz2456789]{5}")


def stem_of_name(name: str) -> str:
    """The start of the infra id that the installer derives from a cluster name: `my.prod` gives `my-prod`."""
    return re.sub(r"[^A-Za-z0-9]+", "-", name)[:LONGEST_STEM].rstrip("-")


def stem_of_id(infra_id: str) -> str:
    """The infra id without its five random characters. Empty if the installer did not generate the id."""
    generated = _GENERATED.fullmatch(infra_id)
    return generated[1] if generated else ""


def install(infra_id: str, maker_input: MakerInput) -> Cluster:
    """The cluster that has this infra id. Two installs of one name are two clusters."""
    capi_names = frozenset(f"{namespace}-{infra_id}" for namespace in CAPI_NAMESPACES)
    return Cluster(_name(infra_id, maker_input), id=infra_id, maker=MAKER, capi_names=capi_names)


def _name(infra_id: str, maker_input: MakerInput) -> str:
    request, stem = maker_input.request, stem_of_id(infra_id)
    if known := maker_input.known.by_id[infra_id]:
        return known[0].name
    fits = bool(stem) and stem_of_name(request.name) == stem
    if request.cluster_id == infra_id and (fits or request.settings.of(OpenShiftMetadata).infra_id):
        return request.name
    # The installer cuts a name to 21 characters and drops a trailing dash, so a stem of 20 may be cut too.
    whole = 0 < len(stem) < LONGEST_STEM - 1
    undecided = not (request.cluster_id or request.namespace) and request.maker in ("", MAKER)
    if fits and undecided and not (whole and stem == request.name):
        raise Refusal(
            printable(
                f"The OpenShift install {infra_id} may be '{request.name}', but other names give such an id too."
            ),
            f"If it is, set cluster_id={infra_id} or cluster_metadata; if not, set cluster_maker.",
        )
    return stem if whole else infra_id
