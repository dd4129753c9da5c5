"""Reads the metadata.json that openshift-install writes, which the user gives as cluster_metadata."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, replace

from ...core.errors import Refusal
from ...core.files import path_of, read_json, refuse_content
from ...core.request import Request
from ...core.settings import Options
from ...core.text import clean, printable

MAKER = "openshift"
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,252}")


@dataclass(frozen=True)
class OpenShiftMetadata:
    """The fields that we need; the rest of the file may hold passwords. All are empty without cluster_metadata."""

    cluster_name: str = ""
    infra_id: str = ""
    # The host names of the vCenters that the cluster was installed on.
    vcenters: tuple[str, ...] = ()

    @classmethod
    def parse(cls, options: Options) -> OpenShiftMetadata:
        if not clean(options.get("cluster_metadata")):
            return cls()
        refuse_content(options["cluster_metadata"], "cluster_metadata")
        path = path_of(options["cluster_metadata"])
        if os.path.isdir(path):  # openshift-install takes the directory, so people give it here too
            path /= "metadata.json"
        document = read_json(path, "cluster_metadata")
        name, infra_id = (_field(document, key, str(path)) for key in ("clusterName", "infraID"))
        identity = {"cluster_name": name, "cluster_id": infra_id, "cluster_maker": MAKER, "cluster_namespace": ""}
        for option, value in identity.items():
            given = clean(options.get(option))
            if given not in ("", value) and (option, given) != ("cluster_name", infra_id):
                raise Refusal(
                    printable(
                        f"{option} is '{given}', but {path} describes the OpenShift cluster {name} ({infra_id})."
                    ),
                    f"Leave {option} out, or give that cluster's metadata.json.",
                )
        return cls(name, infra_id, tuple(_vcenters(document)))


def request_with_metadata(options: Options, check_mode: bool = False, needs_name: bool = True) -> Request:
    """Like Request.parse, but takes the cluster's name, id and maker from cluster_metadata if that is set."""
    metadata = OpenShiftMetadata.parse(options)
    if not metadata.infra_id:
        return Request.parse(options, check_mode, needs_name)
    request = Request.parse(options, check_mode, needs_name=False)
    settings = request.settings.replacing(metadata)
    return replace(request, name=metadata.cluster_name, cluster_id=metadata.infra_id, maker=MAKER, settings=settings)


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
