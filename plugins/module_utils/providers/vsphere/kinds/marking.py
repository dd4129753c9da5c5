"""Marks on VMs and folders: read from tags and custom attributes, written as custom attributes."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ....core import marks
from ....core.errors import Blocked
from ....core.marks import Mark
from ....core.model import Resource
from ....core.unknown import Unknown, known
from ..client.sdk import vim
from ..client.tagging import Tag, Tagged
from ..client.vcenter import VCenterClient

_DEFINING = threading.Lock()


def tag_texts(tags: Iterable[Tag]) -> tuple[str, ...]:
    """Returns each tag as `name` and as `category=name`, since people write a mark in either way."""
    return tuple(sorted({text for tag in tags for text in _spellings(tag)}))


def _spellings(tag: Tag) -> tuple[str, ...]:
    return (tag.name,) if "=" in tag.name else (tag.name, f"{tag.category}={tag.name}")


def superseded(tags: Iterable[Tag], add: Sequence[Mark], remove: Sequence[str]) -> list[Tag]:
    keys = {*remove, *(mark.key for mark in add)}
    return [tag for tag in tags if any(m.key in keys and m not in add for m in map(marks.parse, _spellings(tag)))]


def definitions(client: VCenterClient) -> dict[int, Any]:
    manager = client.session.content.customFieldsManager
    record = client.collector.these(vim.CustomFieldsManager, ["field"], [manager._moId])[manager._moId]
    return {definition.key: definition for definition in record.get("field", ())}


def attribute_values(record: Mapping[str, Any], defined: Mapping[int, Any]) -> dict[str, str]:
    """Returns the custom attributes by name. An empty value counts as absent, since vCenter cannot remove one."""
    latest = {value.key: value.value for value in record.get("customValue", ())}
    return {defined[key].name: value for key, value in latest.items() if key in defined and value.strip()}


def flag_unnamed_attributes(resource: Resource, record: Mapping[str, Any], defined: Mapping[int, Any]) -> Resource:
    """Makes the metadata Unknown when this user cannot read an attribute's name, since it may be a retain mark."""
    unnamed = [value.key for value in record.get("customValue", ()) if value.key not in defined and value.value.strip()]
    if not unnamed:
        return resource
    # Keep the readable attributes as tags, because they still show who owns the resource.
    named = (f"{name}={value}" for name, value in resource.seen_metadata.items())
    unknown = Unknown(f"vCenter did not send the name of its custom attribute {unnamed[0]}")
    return replace(resource, tags=(*resource.seen_tags, *named), metadata=unknown)


def set_attribute(client: VCenterClient, entity: Any, name: str, value: str) -> None:
    manager = client.session.content.customFieldsManager
    with _DEFINING:
        fitting = [
            definition.key
            for definition in definitions(client).values()
            if definition.name == name and definition.managedObjectType in (None, type(entity))
        ]
        key = fitting[0] if fitting else manager.AddCustomFieldDef(name).key
    manager.SetField(entity, key, value)


def write_marks(
    client: VCenterClient, entity: Any, resource: Resource, add: Sequence[Mark], remove: Sequence[str]
) -> None:
    """Adds the new marks before removing the old ones, so that a run killed halfway never leaves it unmarked."""
    keys, attributes = {*remove, *(mark.key for mark in add)}, known(resource.metadata)
    if any(mark.key in keys and mark not in add for mark in marks.in_description(resource.seen_description)):
        raise Blocked("the mark is in the VM's notes: edit them in vCenter")
    for mark in add:
        set_attribute(client, entity, mark.key, mark.value or "true")
    for name in attributes:
        if marks.parse(name).key in keys and name not in {mark.key for mark in add}:
            set_attribute(client, entity, name, "")
    for tag in superseded(resource.facts["tags"], add, remove):
        client.tagging.detach(tag.id, Tagged(entity._wsdlName, resource.id))
