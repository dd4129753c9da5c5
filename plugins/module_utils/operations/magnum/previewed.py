"""Lets a preview use a template that an earlier task of the same preview would create or change."""

from __future__ import annotations

from collections.abc import Sequence

from ...domain.magnum.previewed import PreviewedTemplates
from ...providers.openstack.client.magnum import Magnum, Record
from .changes import Changes, masked


def as_previewed(magnum: Magnum, changes: Changes) -> Record:
    """A new template gets a placeholder uuid, which later tasks may pass on."""
    template = masked(changes.predicted)
    if not changes.before:
        template = {"uuid": f"(new template {template['name']})".lower(), "labels": {}, **template}
    return {"place": _place(magnum), "uuid": (changes.before or template)["uuid"], "template": template}


def with_previewed(magnum: Magnum, templates: Sequence[Record]) -> list[Record]:
    """The templates as a real run would find them at this task."""
    request, found = magnum.context.request, {template["uuid"]: template for template in templates}
    for entry in request.settings.of(PreviewedTemplates).entries if request.check_mode else ():
        if entry["place"] == _place(magnum):
            found[entry["uuid"]] = entry["template"]
    return [template for template in found.values() if template]


def _place(magnum: Magnum) -> str:
    return f"{magnum.client.project_id}/{magnum.client.login.region.get_region_name() or ''}"
