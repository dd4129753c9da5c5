"""Plans to create, change or delete a Magnum cluster template."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ...core.errors import Gone, Refusal
from ...core.text import printable, some
from ...domain.magnum.drivers import UUID
from ...providers.openstack.client.magnum import Magnum, Record, the_one
from .changes import Changes, MagnumAction, differing
from .previewed import with_previewed
from .settings import MagnumTemplateSettings


def plan_template(magnum: Magnum, settings: MagnumTemplateSettings) -> Changes:
    name, wanted = settings.name, dict(settings.api_fields)
    template = the_one(magnum.templates(), name, "cluster template")
    if settings.state == "absent":
        return _plan_delete(magnum, template) if template else Changes({}, None, dict)
    changes = _plan_update(magnum, template, wanted) if template else _plan_create(magnum, name, wanted)
    changes.warnings += deprecations(changes.predicted)
    return changes


def usable_template(magnum: Magnum, wanted: str) -> Record:
    templates = with_previewed(magnum, magnum.templates(public_too=True))
    if template := the_one(templates, wanted, "cluster template"):
        return template
    choices = some(sorted({template["name"] for template in templates}), 10)
    raise Refusal(
        f"No cluster template is named '{printable(wanted)}'.",
        printable(f"Use one of: {choices}.") if choices else "Create one with magnum_cluster_template.",
    )


def template_to_upgrade_to(magnum: Magnum, cluster: Record, wanted: str) -> tuple[Record, list[str]]:
    """Returns the template and warnings. It is empty if `wanted` is the cluster's own, which may be hidden by now."""
    own_id = cluster["cluster_template_id"]
    if wanted.lower() in ("", own_id):
        return {}, []
    own, listed = magnum.template_of(cluster), with_previewed(magnum, magnum.templates(public_too=True))
    named = [
        template["uuid"] for template in listed if wanted == template["name"] or wanted.lower() == template["uuid"]
    ]
    if own.get("hidden") and own["name"] == wanted:
        others = some(uuid for uuid in named if uuid != own_id)
        advice = (
            f"The cluster stays on its hidden template {wanted}. To upgrade to the other one, give its uuid: {others}."
        )
        return {}, [printable(advice)] if others else []
    if not own and not named and not UUID.fullmatch(wanted.lower()):
        warning = (
            f"No template named '{wanted}' is listed, so it is taken to be the cluster's own, {own_id}, which has been "
            "hidden. To be sure, set magnum_template to that uuid."
        )
        return {}, [printable(warning)]
    template = usable_template(magnum, wanted)
    return ({} if template["uuid"] == own_id else template), []


def deprecations(template: Record) -> Iterator[str]:
    """Warnings about deprecated drivers. Magnum writes them only to its own log."""
    if (storage := template.get("docker_storage_driver")) in ("devicemapper", "overlay"):
        yield f"The storage driver {storage} is deprecated. Use overlay2."
    csi = (template.get("labels") or {}).get("cinder_csi_enabled", "true")
    if template.get("volume_driver") == "cinder" and csi.lower() not in ("1", "t", "true", "on", "y", "yes"):
        yield "The in-tree Cinder volume driver is deprecated. Set the label cinder_csi_enabled to true."
    heat_drivers = ("k8s_fedora_coreos_v1", "k8s_fedora_atomic_v1", "k8s_coreos_v1")
    if template.get("driver") in heat_drivers:
        yield f"The Heat driver {template['driver']} is deprecated, and Magnum 23 lacks it. Use a Cluster API driver."


def _path(template: Record) -> str:
    return f"/clustertemplates/{template['uuid']}"


def _plan_create(magnum: Magnum, name: str, wanted: Record) -> Changes:
    if UUID.fullmatch(name.lower()):
        raise Refusal(f"This project has no cluster template {name}.", "To create one, give it a name.")
    if "image_id" not in wanted:
        raise Refusal(f"Cluster template '{printable(name)}' does not exist.", "To create it, set image.")
    magnum.need_own_project("create a template")
    body = {"name": name, "coe": "kubernetes", **wanted}

    def read() -> Record:
        return the_one(magnum.templates(), name, "cluster template") or {}

    create = MagnumAction(f"create template {name}", lambda wait: magnum.write("POST", "/clustertemplates", body, read))
    return Changes({}, body, read, [create])


def _refuse_in_use(magnum: Magnum, template: Record, what: str, fix: str) -> None:
    users = [cluster["name"] for cluster in magnum.clusters() if cluster["cluster_template_id"] == template["uuid"]]
    if users:
        cause = f"Magnum will not {what} template {template['name']} while cluster {some(users)} uses it."
        raise Refusal(printable(cause), fix)


def _plan_update(magnum: Magnum, template: Record, wanted: Record) -> Changes:
    after = differing(magnum, template, wanted)
    # Magnum allows these changes while a cluster uses the template, but only one in each request.
    free = [name for name in after if name in ("hidden", "tags") or (name == "public" and after[name])]
    bound = [name for name in after if name not in free]
    if bound:
        fix = "Create another template, and upgrade the cluster to it."
        _refuse_in_use(magnum, template, f"change {', '.join(bound)} of", fix)

    def patch(names: list[str]) -> MagnumAction:
        body = [{"op": "replace", "path": f"/{name}", "value": patch_value(after[name])} for name in names]
        return MagnumAction(f"set {', '.join(names)}", lambda wait: magnum.write("PATCH", _path(template), body))

    actions = [patch(names) for names in (bound, *([name] for name in free)) if names]
    return Changes(template, after, lambda: magnum.get(_path(template)), actions)


def patch_value(value: Any) -> Any:
    """The value for a PATCH. Magnum expects a mapping or a list as text, and parses it as a Python literal."""
    return json.dumps(value, ensure_ascii=False) if isinstance(value, (dict, list)) else value


def _plan_delete(magnum: Magnum, template: Record) -> Changes:
    _refuse_in_use(magnum, template, "delete", "Delete the cluster first.")

    def delete(wait: bool) -> None:
        with suppress(Gone):
            magnum.write("DELETE", _path(template))

    return Changes(template, None, dict, [MagnumAction(f"delete template {template['name']}", delete)])
