"""Who an OpenShift install is, on any platform: its infra id, and its metadata.json."""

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
    """What the installer puts before the five random characters."""
    return re.sub(r"[^A-Za-z0-9]+", "-", name)[:LONGEST_STEM].rstrip("-")


def stem_of_id(infra_id: str) -> str:
    """Empty for an id that the installer did not generate."""
    generated = _GENERATED.fullmatch(infra_id)
    return generated[1] if generated else ""


def install(infra_id: str, maker_input: MakerInput) -> Cluster:
    """The cluster behind an infra id. Two installs of one name are two clusters."""
    capi_names = frozenset(f"{namespace}-{infra_id}" for namespace in CAPI_NAMESPACES)
    return Cluster(_name(infra_id, maker_input), id=infra_id, maker=MAKER, capi_names=capi_names)


def _name(infra_id: str, maker_input: MakerInput) -> str:
    request, stem = maker_input.request, stem_of_id(infra_id)
    if known := maker_input.known.by_id[infra_id]:
        return known[0].name
    fits = bool(stem) and stem_of_name(request.name) == stem
    if request.cluster_id == infra_id and (fits or request.settings.of(OpenShiftMetadata).infra_id):
        return request.name
    # A cut may have fallen just after a dash, which is then dropped too.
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
