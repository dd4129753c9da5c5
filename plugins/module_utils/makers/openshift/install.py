"""Who an OpenShift install is, on any platform: its infra id, and its metadata.json."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from typing import Any

from ...core.cluster import Cluster
from ...core.errors import Refusal
from ...core.files import path_of, read_json, refuse_content
from ...core.ownership.findings import MakerInput
from ...core.text import clean, printable
from ...domain.vsphere.names import INSTALL_VCENTERS

MAKER = "openshift"
LONGEST_STEM = 21
# The namespaces in which the installer, and later the cluster's own machine controller, run Cluster API providers.
CAPI_NAMESPACES = ("openshift-cluster-api-guests", "openshift-machine-api")

_GENERATED = re.compile(r"([A-Za-z0-9-]{1,21})-[bcdfghjklmnpqrstvwxz2456789]{5}")
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,252}")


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
    if request.cluster_id == infra_id and (fits or request.options.get("cluster_metadata")):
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


def with_metadata(options: Mapping[str, Any]) -> Mapping[str, Any]:
    """The options, with the identity that `cluster_metadata` gives. The rest of the file may hold passwords."""
    if not clean(options.get("cluster_metadata")):
        return options
    refuse_content(options["cluster_metadata"], "cluster_metadata")
    path = path_of(options["cluster_metadata"])
    if os.path.isdir(path):  # the installer's own commands take the directory
        path /= "metadata.json"
    document = read_json(path, "cluster_metadata")
    name, infra_id = (_field(document, key, str(path)) for key in ("clusterName", "infraID"))
    identity = {"cluster_name": name, "cluster_id": infra_id, "cluster_maker": MAKER, "cluster_namespace": ""}
    for option, value in identity.items():
        given = clean(options.get(option))
        if given not in ("", value) and (option, given) != ("cluster_name", infra_id):
            raise Refusal(
                printable(f"{option} is '{given}', but {path} describes the OpenShift cluster {name} ({infra_id})."),
                f"Leave {option} out, or give that cluster's metadata.json.",
            )
    return {**options, **identity, INSTALL_VCENTERS: _vcenters(document)}


def _vcenters(document: object) -> list[str]:
    platform = _in_any_case(document, "vsphere")
    listed = _in_any_case(platform, "vcenters")
    hosts = (_in_any_case(entry, "vcenter") for entry in (platform, *(listed if isinstance(listed, list) else ())))
    return sorted({clean(host).lower().removesuffix(".") for host in hosts if isinstance(host, str)} - {""})


def _in_any_case(mapping: object, key: str) -> object:
    """The installer has written both `VCenters` and `vcenters`."""
    entries = mapping.items() if isinstance(mapping, dict) else ()
    return next((value for name, value in entries if str(name).lower() == key), None)


def _field(document: object, key: str, path: str) -> str:
    value = document.get(key) if isinstance(document, dict) else None
    if not isinstance(value, str) or not _NAME.fullmatch(clean(value)):
        raise Refusal(
            f"cluster_metadata: {printable(path)} has no usable {key}.",
            "Give the metadata.json that openshift-install wrote.",
        )
    return clean(value)
