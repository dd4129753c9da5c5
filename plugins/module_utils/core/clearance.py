"""Answers "may I act on what I can see?" for every path that deletes: see rules 3, 8 and 14 in docs/safety.md."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from . import marks
from .decide import Hold
from .errors import Refusal
from .model import Gap, Ref
from .survey import Survey
from .text import printable, some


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


def clearance(survey: Survey) -> Clearance:
    """Raises Refusal for a protected cluster."""
    refuse_protected(survey)
    holds = {}
    for gap in survey.gaps:
        hold = Hold(f"{gap.kind} could not be listed, and one of that kind may need it")
        for ref in survey.belongings.owned:
            if survey.kinds[gap.provider, gap.kind].could_protect(survey.inventory[ref], survey):
                holds[ref] = hold
    return Clearance(survey.gaps, holds)


def refuse_protected(survey: Survey) -> None:
    # A node that is in doubt, but sits in what the cluster owns, speaks for it too.
    inside = [doubt.ref for doubt in survey.ownership.evidence.doubts if doubt.parent in survey.belongings.owned]
    resources = (survey.inventory[ref] for ref in dict.fromkeys([*survey.belongings.certain, *inside]))
    protected = [resource.label for resource in resources if marks.is_protected(resource)]
    if protected:
        name = f"Cluster {survey.cluster.key}" if survey.cluster else "The cluster"
        raise Refusal(
            printable(f"{name} is protected: {marks.PROTECTED} is set on {some(protected)}."),
            "To delete it, first clear that mark, for example with the cluster_retain module.",
        )
