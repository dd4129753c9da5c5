"""Works out the marks that each resource of a cluster should carry."""

from __future__ import annotations

from collections.abc import Iterable

from ....core import marks
from ....core.marks import Mark
from ....core.model import Resource
from ....domain.create.expiry import needs_renewal
from ....domain.create.spec import ClusterSpec
from ....domain.molecule import MoleculeRun
from ..kinds.rest import as_tag

# Leaves room for a role and an expiry in a description of 255 characters.
_LONGEST_DESCRIBED_KEY = 150


def role_of(resource: Resource) -> str:
    return next((role for role in marks.values(resource, marks.ROLE) if role != marks.NODE_DISK), "")


class CreateMarks:
    def __init__(self, spec: ClusterSpec) -> None:
        self.spec = spec
        self.expiry = spec.expiry_mark

    def names_us(self, resource: Resource) -> bool:
        owners = {value.replace(":", "/") for value in marks.values(resource, marks.OWNER)}
        return not resource.outsider and bool(owners & marks.spellings(self.spec.key))

    def keep_existing_expiry(self, resources: Iterable[Resource]) -> None:
        for resource in resources:
            values = marks.values(resource, marks.EXPIRES)
            if values and not needs_renewal(values, self.spec):
                self.expiry = Mark(marks.EXPIRES, values[0])

    def wanted(self, role: str, retained: bool = False, has_expiry: bool = False) -> list[Mark]:
        # A CI job may be cancelled halfway through its destroy too, so all of a test's cluster has the expiry.
        has_expiry |= bool(self.spec.settings.of(MoleculeRun))
        return [*self.spec.marks_for(role, retained), *filter(None, [self.expiry if has_expiry else None])]

    def description(self, role: str, has_expiry: bool = False) -> str:
        """The marks as a description.

        Neutron accepts no tags in a create request, so this marks the resource at first.
        """
        limit = marks.LONG_VALUE if len(self.spec.key) <= _LONGEST_DESCRIBED_KEY else marks.SHORT_VALUE
        wanted = self.wanted(role, has_expiry=has_expiry)
        return " ".join(str(Mark(mark.key, marks.shortened(mark.value, limit))) for mark in wanted)

    def takes_over(self, resource: Resource) -> bool:
        """Whether a lasting cluster now uses what molecule made, which no scenario may delete from then on."""
        return bool(marks.values(resource, marks.MOLECULE)) and not self.spec.settings.of(MoleculeRun)

    def lacking(
        self, resource: Resource, role: str, *, retained: bool, has_expiry: bool, as_tags: bool
    ) -> tuple[list[Mark], list[str]]:
        """The marks to add, and the keys to take off. A retain mark is never taken off here."""
        present = list(marks.marks_of(resource))
        add = [mark for mark in self.spec.marks_for(role) if as_tags and as_tag(mark) not in resource.seen_tags]
        if retained and not any(mark.key == marks.RETAIN and mark.switched_on for mark in present):
            add.append(Mark(marks.RETAIN))
        remove = [marks.RELEASED] if marks.values(resource, marks.RELEASED) else []
        if self.takes_over(resource):
            remove.append(marks.MOLECULE)
        old = marks.values(resource, marks.EXPIRES)
        if self.expiry and (old or has_expiry) and old != [self.expiry.value]:
            add.append(self.expiry)
        elif old and not self.expiry:
            remove.append(marks.EXPIRES)
        return add, remove
