"""Writes resource_tags: as metadata on servers and volumes, and as key=value tags on everything else."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

from ....core import marks
from ....core.errors import Conflict, Gone, Refusal
from ....core.model import Resource
from ....core.text import printable
from ....domain.create.backend import Update
from ....domain.create.spec import ClusterSpec
from ....domain.openstack import kinds
from ..client.session import segment
from ..kinds.rest import RestKind
from .written import MOST_VALUES, WITH_METADATA, Written, as_entry, entries_of

WRITTEN = Written("cluster-tag-digests")
LONGEST_TAG, MOST_NEUTRON_TAGS = 255, 50
# Nova's and Cinder's rule for a metadata key.
_KEY = re.compile(r"[A-Za-z0-9_:. -]+")
# Cinder acts on the first three. With one of the others, a resource would also look like another installer's.
_TAKEN = re.compile(
    r"readonly|attached_mode|src_backup_id|KubernetesCluster|openshiftClusterID|Kops(InstanceGroup|Name|Role|Network)"
    r"|kubespray_groups|kubernetes\.io-(cluster|role)-.*|kube_service_.*",
    re.IGNORECASE,
)
# Any other tag, such as one with a slash, cannot be addressed by a URL.
_IN_URL = re.compile(r"[\w=:-]+", re.ASCII)
OLD_TAG_FIRST = "a tag that differs only in case had to be removed first"


class TagChange(NamedTuple):
    add: list[str]
    remove: list[str]

    def __bool__(self) -> bool:
        return bool(self.add or self.remove)


def check_limits(tags: Mapping[str, str]) -> None:
    if len(tags) > MOST_VALUES:
        raise Refusal(
            f"resource_tags has {len(tags)} entries. Neutron allows {MOST_NEUTRON_TAGS} tags, including the marks.",
            f"Give at most {MOST_VALUES}.",
        )
    for key, value in tags.items():
        entry = as_entry(key, value)
        if not _KEY.fullmatch(key):
            problem, fix = "has a key that Nova refuses", "Use only letters, digits, spaces, '-', '_', ':' and '.'."
        elif _TAKEN.fullmatch(key):
            problem, fix = "has a key that Cinder or another installer uses for itself", "Choose another key."
        elif len(entry) > LONGEST_TAG:
            problem, fix = f"has {len(entry)} characters", f"Shorten key=value to {LONGEST_TAG}, Neutron's limit."
        elif max(entry) > "\uffff":
            problem, fix = "has a character, such as an emoji, that OpenStack cannot store", "Remove that character."
        else:
            continue
        raise Refusal(f"resource_tags: '{printable(entry[:80])}' {problem}.", fix)


def _pairs(entries: Iterable[str]) -> dict[str, str]:
    return dict(entry.partition("=")[::2] for entry in entries)


def _folded(text: str) -> str:
    """The text as OpenStack's databases compare it: without case and accents."""
    return "".join(char for char in unicodedata.normalize("NFD", text.casefold()) if not unicodedata.combining(char))


def write_metadata(kind: RestKind, resource: Resource, values: Mapping[str, str], dropped: Iterable[str] = ()) -> None:
    """Deletes first, because Nova and Cinder ignore a key's case: deleting `Team` would also delete a new `team`."""
    path = f"{kind.path_of(resource)}/metadata"
    for key in dropped:
        with suppress(Gone):
            kind.client.request(kind.service, "DELETE", f"{path}/{segment(key)}")
    if values:
        kind.client.request(kind.service, "POST", path, {"metadata": dict(values)})


class TagPlanner:
    def __init__(self, spec: ClusterSpec, own: Iterable[Resource]) -> None:
        """If resource_tags was left out, new resources get the tags that an earlier run wrote on the cluster."""
        self.given = "resource_tags" in spec.given
        check_limits(spec.resource_tags)
        self.pairs = dict(spec.resource_tags)
        for resource in () if self.given else own:
            if resource.kind in (kinds.SERVER, kinds.SECURITY_GROUP):
                self.pairs = _pairs(WRITTEN.among(entries_of(resource), resource)) | self.pairs
        self.wanted = [as_entry(key, value) for key, value in sorted(self.pairs.items())]

    @property
    def as_tags(self) -> list[str]:
        """What a new resource gets."""
        return [*self.wanted, *WRITTEN.mark_for(self.wanted)]

    @property
    def as_metadata(self) -> dict[str, str]:
        return _pairs(self.as_tags)

    def change(self, resource: Resource) -> TagChange:
        present, records = entries_of(resource), WRITTEN.marks_on(resource)
        # A released address still has the tags of the cluster that had it before.
        if not resource.markable or (records and not self.given and not marks.values(resource, marks.RELEASED)):
            return TagChange([], [])
        written = WRITTEN.among(present, resource)
        theirs = {_folded(entry) for entry in present if entry not in written}
        ours = [entry for entry in self.wanted if _folded(entry) not in theirs]
        wanted = [*WRITTEN.mark_for(ours), *ours]
        return TagChange([e for e in wanted if e not in present], [e for e in (*written, *records) if e not in wanted])

    def result(self, resource: Resource) -> list[str]:
        """All of the resource's tags after the change."""
        add, remove = self.change(resource)
        return [*(entry for entry in entries_of(resource) if entry not in remove), *add]

    def next_list(self, resource: Resource) -> list[str]:
        """The result, or a step towards it: one request that swaps `team=A` for `team=a` fails with a 500."""
        add, remove = self.change(resource)
        swapped = [tag for tag in remove if _folded(tag) in map(_folded, add)]
        return [tag for tag in resource.seen_tags if tag not in swapped] if swapped else self.result(resource)

    def updates(self, resource: Resource) -> list[Update]:
        change = self.change(resource)
        new, old = map(_pairs, change)
        if resource.kind in WITH_METADATA:
            old |= {key: value for key, value in resource.seen_metadata.items() if key in new}
        updates = [
            Update("tag", *(as_entry(key, side[key]) if key in side else "" for side in (old, new)))
            for key in sorted({*old, *new} - {WRITTEN.key})
        ]
        return updates or ([Update("mark", "", WRITTEN.key)] if change else [])

    def write(self, kind: RestKind, resource: Resource) -> None:
        """Whichever request is the last one that a killed run sends, the record covers every tag that we wrote."""
        change = self.change(resource)
        if not change:
            return
        if resource.kind in WITH_METADATA:
            values = _pairs(change.add)
            respelt = (key for key in resource.seen_metadata if key.lower() in map(str.lower, values))
            write_metadata(kind, resource, values, {*_pairs(change.remove), *respelt} - values.keys())
        elif kind.service == "octavia" or not all(map(_IN_URL.fullmatch, (*change.add, *change.remove))):
            tags, path = self.next_list(resource), kind.path_of(resource)
            if kind.service == "octavia":
                kind.client.request("octavia", "PUT", path, {kind.member: {"tags": tags}})
            else:
                kind.client.request("neutron", "PUT", f"{path}/tags", {"tags": tags})
            if tags != self.result(resource):
                raise Conflict(OLD_TAG_FIRST)
        else:
            old_records = [tag for tag in WRITTEN.marks_on(resource) if tag in change.remove]
            kind.drop_tags(resource, [tag for tag in change.remove if tag not in old_records])
            for tag in change.add:
                kind.add_tag(resource, tag)
            kind.drop_tags(resource, old_records)
