"""Answers "may I act on what I can see?" for every path that deletes: see rules 3, 8 and 14 in docs/safety.md."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from .. import marks
from ..errors import Refusal
from ..model import Gap, Ref, Resource
from ..planning.decide import Hold
from ..text import printable, some
from .discover import Survey


class Clearance(NamedTuple):
    # What could not be seen: failed listings, and resources whose marks, lock or cascade flags are unknown.
    unseen: tuple[Gap, ...]
    # The cluster's resources that must not be deleted until it can be seen.
    holds: Mapping[Ref, Hold]

    def require(self) -> None:
        """For a delete that is all or nothing, such as the reaper's or Magnum's."""
        if self.unseen:
            kinds = ",".join(dict.fromkeys(gap.kind for gap in self.unseen))
            raise Refusal(
                printable(
                    f"Could not check {kinds} ({self.unseen[0].reason}), and one may carry a mark that says to stay."
                ),
                f"Run again when that works, or set skip_kinds={kinds} to go on without.",
            )


def clearance(survey: Survey, protection_stops: bool = True) -> Clearance:
    """Raises Refusal for a protected cluster, unless `protection_stops` is false."""
    if protection_stops:
        refuse_protected(survey)
    partly_seen = tuple(_partly_seen(survey))
    unseen, owned = (*survey.gaps, *partly_seen), survey.belongings.owned
    hiding_marks = [*(gap for gap in survey.gaps if survey.kinds[gap.provider, gap.kind].holds_marks), *partly_seen]
    if hiding_marks:
        hold = Hold(f"{hiding_marks[0].kind} could not be checked, and one of that kind may be marked to stay")
        return Clearance(unseen, dict.fromkeys(owned, hold))
    holds = {}
    for gap in survey.gaps:
        hold = Hold(f"{gap.kind} could not be listed, and one of that kind may need it")
        kind = survey.kinds[gap.provider, gap.kind]
        holds.update({ref: hold for ref in owned if kind.could_protect(survey.inventory[ref], survey)})
    return Clearance(unseen, holds)


def _partly_seen(survey: Survey) -> Iterator[Gap]:
    """One gap for each kind in which a resource that may be the cluster's has an unknown field."""
    reported = {(gap.provider, gap.kind) for gap in survey.gaps}
    for resource in survey.inventory:
        key = resource.provider, resource.kind
        if key not in reported and resource.unknowns and _may_be_ours(resource, survey):
            reported.add(key)
            yield Gap(*key, f"{resource.label}: {resource.unknowns[0]}")


def _may_be_ours(resource: Resource, survey: Survey) -> bool:
    if resource.ref in survey.belongings:
        return True
    hides_owner = resource.hides_marks and survey.kinds[resource.provider, resource.kind].marks_tell_owner
    anothers = survey.cluster is not None and resource.ref in survey.ownership.owners
    return hides_owner and not resource.outsider and not anothers


def refuse_protected(survey: Survey) -> None:
    belongings = survey.belongings
    # An unproven resource speaks for the cluster too when it sits in what the cluster owns, or uses it.
    inside = [doubt.ref for doubt in survey.ownership.evidence.doubts if doubt.parent in belongings.owned]
    inside += [
        ref
        for ref in belongings.doubted
        if any(
            link.target in belongings.owned or link.target in belongings.shared
            for link in survey.inventory.links_from(ref)
        )
    ]
    resources = (survey.inventory[ref] for ref in dict.fromkeys([*belongings.certain, *inside]))
    protected = [resource.label for resource in resources if marks.is_protected(resource)]
    if protected:
        name = f"Cluster {survey.cluster.key}" if survey.cluster else "The cluster"
        raise Refusal(
            printable(f"{name} is protected: {marks.PROTECTED} is set on {some(protected)}."),
            "To delete it, first clear that mark, for example with the cluster_retain module.",
        )
