"""Refuses a template with an older Kubernetes version. Magnum would accept it, but Kubernetes cannot downgrade."""

from __future__ import annotations

import re

from ...core.errors import Refusal
from ...core.text import moment, printable
from ...domain.magnum.drivers import UUID, Driver, driver_of
from ...providers.openstack.client.magnum import Magnum, Record
from ...providers.openstack.client.session import segment

Version = tuple[int, ...]


def _version(text: object) -> Version:
    """(1, 33, 2) from v1.33.2-rancher1. Empty when there is none."""
    match = re.match(r"v?(\d+(?:\.\d+){0,2})", str(text or "").strip())
    return tuple(map(int, match[1].split("."))) if match else ()


def _of_image(magnum: Magnum, image: str) -> Version:
    if UUID.fullmatch(image):
        return _version(magnum.get(f"/images/{segment(image)}", "glance").get("kube_version"))
    images = magnum.listing("/images", "images", "glance", name=image) if image and ":" not in image else []
    return min((_version(found.get("kube_version")) for found in images), default=())


def _of_template(magnum: Magnum, template: Record, driver: Driver) -> Version:
    """magnum-capi-helm goes by the image's property kube_version, and the other drivers by the label kube_tag."""
    label = () if driver is Driver.HELM else _version((template.get("labels") or {}).get("kube_tag"))
    return label or _of_image(magnum, template.get("image_id") or "")


def refuse_downgrade(magnum: Magnum, cluster: Record, template: Record) -> None:
    driver, present = driver_of(cluster), magnum.template_of(cluster)
    label = () if driver is Driver.HELM else _version((cluster.get("labels") or {}).get("kube_tag"))
    running = max(_version(cluster.get("coe_version")), label) or _of_template(magnum, present, driver)
    wanted = _of_template(magnum, template, driver)
    own = present.get("name") or cluster["cluster_template_id"]
    fix = f"Leave magnum_template out, or set it to the cluster's own, {own}."
    if running and wanted:
        if wanted < running[: len(wanted)]:
            now, then = (".".join(map(str, version)) for version in (running, wanted))
            cause = f"Cluster {cluster['name']} runs v{now}, and template {template['name']} has the older v{then}."
            raise Refusal(printable(f"{cause} Kubernetes cannot be downgraded."), printable(fix))
        return
    made, present_made = (moment(each.get("created_at") or "") for each in (template, present))
    if made and present_made and made < present_made:
        cause = f"Template {template['name']} is older than the cluster's, and a Kubernetes version is unknown."
        raise Refusal(printable(f"{cause} This may be a downgrade."), printable(f"{fix} Or create a new template."))
