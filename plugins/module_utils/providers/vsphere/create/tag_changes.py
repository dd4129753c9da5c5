"""Plans what the folder remembers, and the changes to the resource tags of what already exists."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from ....core.model import Ref, Resource
from ....core.text import some
from ....domain.create.backend import PlannedChange, Update
from ....domain.create.spec import ClusterSpec
from ....domain.vsphere.names import FOLDER, VM
from .cluster_folder import ClusterFolder
from .node_job import is_finished
from .remembered import ATTRIBUTE, Remembered
from .resource_tags import ResourceTags

# The key of the change that every new tag waits for. A later run then knows each tag that this one may have written.
REMEMBERING = "remembering"


def tag_changes(
    spec: ClusterSpec, folder: ClusterFolder, before: Remembered, tags: ResourceTags, own: Sequence[Resource]
) -> Iterator[PlannedChange]:
    if dropped := sorted(before.resource_tags.keys() - spec.resource_tags.keys()):
        spec.refuse_removal_by_template("resource_tags", f"the tag {some(dropped)}")
    after = before.updated(spec)
    # The earlier tags are forgotten once no resource has them.
    final = replace(after, outdated_tags=())
    if after != before:
        run = partial(folder.set_attribute, ATTRIBUTE, str(after))
        change = PlannedChange(REMEMBERING, "update", FOLDER, folder.name, run, updates=_updates(before, after))
        yield from folder.unless_new(change)
    updates = tags.updates(folder.found) if folder.found else []
    if updates or folder.unfinished:
        run = partial(_tag_folder, folder, tags)
        change = PlannedChange(("tags", FOLDER), "update", FOLDER, folder.name, run, [REMEMBERING], updates=updates)
        yield from folder.unless_new(change)
    waits: list[object] = [FOLDER, REMEMBERING]
    keys = [*waits, ("tags", FOLDER)]
    for resource in own:
        # Starting a node also tags it.
        if (resource.kind != VM or is_finished(resource)) and (updates := tags.updates(resource)):
            keys.append(key := ("tags", resource.ref))
            run = partial(tags.write, resource.ref)
            yield PlannedChange(key, "update", resource.kind, resource.name, run, waits, updates=updates)
    if final != after and all(resource.kind != VM or is_finished(resource) for resource in own):
        run, detail = partial(folder.set_attribute, ATTRIBUTE, str(final)), "forget the earlier resource_tags"
        yield PlannedChange("forgetting", "update", FOLDER, folder.name, run, keys, detail)


def _tag_folder(folder: ClusterFolder, tags: ResourceTags) -> None:
    tags.write(Ref(FOLDER, folder.id))


def _updates(before: Remembered, after: Remembered) -> list[Update]:
    old, new = _as_text(before), _as_text(after)
    return [
        Update(name, old.get(name, ""), new.get(name, "")) for name in {**old, **new} if old.get(name) != new.get(name)
    ]


def _as_text(remembered: Remembered) -> dict[str, str]:
    texts = {"resource_tags": ", ".join(f"{key}={value}" for key, value in sorted(remembered.resource_tags.items()))}
    texts |= {
        f"availability_zones of {group}": ", ".join(zones) for group, zones in remembered.availability_zones.items()
    }
    for group, volumes in remembered.data_volumes.items():
        texts[f"data_volumes of {group}"] = ", ".join(f"{v.name} {v.size} GiB {v.type}".strip() for v in volumes)
    return texts
