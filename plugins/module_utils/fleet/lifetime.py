"""How old a cluster is, and when it expires. What an earlier teardown left behind does not count. Pure."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime

from ..core import marks
from ..core.belongings import Belongings
from ..core.decide import decide
from ..core.evidence import Evidence
from ..core.model import Outcome, Resource
from ..core.request import Request
from ..core.retention import Retention
from ..core.text import clean, moment

_DATE_LENGTH = len("2030-01-31")


@dataclass(frozen=True)
class Lifetime:
    born: datetime | None
    expires: datetime | None
    # An expiry that is no time. It may be the latest, so the cluster does not expire.
    unreadable: str
    # Whether anything is left but what is marked to stay; and, of that, anything but data.
    has_unretained: bool
    has_more_than_data: bool

    def expired(self, now: datetime) -> bool:
        return self.expires is not None and self.expires <= now and not self.unreadable


def lifetime_of(belongings: Belongings, evidence: Evidence, request: Request) -> Lifetime:
    living = _unretained(belongings, evidence, replace(request, delete_volumes=False))
    with_data = _unretained(belongings, evidence, replace(request, delete_volumes=True))
    # What outlives a teardown speaks only when nothing else does.
    fresh = _without_reused([resource for resource in living if not marks.values(resource, marks.RETAIN_UNTIL)])
    witnesses = fresh or living or with_data
    births = [born for resource in witnesses if (born := moment(resource.created_at))]
    marked = _expiries(fresh or living or (with_data if request.delete_volumes else ()))
    # Anything that would go can put the end off, but a leftover cannot bring it about.
    later = _expiries(with_data if request.delete_volumes else living)
    marked |= {text: end for text, end in later.items() if marked or end is None or end > request.now}
    return Lifetime(
        born=min(births, default=None),
        expires=max(filter(None, marked.values()), default=None),
        unreadable=next((f"{marks.EXPIRES}={text}" for text, end in marked.items() if end is None), ""),
        has_unretained=bool(with_data),
        has_more_than_data=bool(living),
    )


def _unretained(belongings: Belongings, evidence: Evidence, request: Request) -> list[Resource]:
    verdicts = decide(evidence.inventory, belongings, Retention(evidence, request), request, {})
    resources = (evidence.inventory[ref] for ref in belongings.owned if verdicts[ref].outcome is not Outcome.RETAINED)
    return [resource for resource in resources if not resource.incidental]


def _without_reused(resources: list[Resource]) -> list[Resource]:
    """An address that is older than all the rest was released by an earlier cluster, and taken again."""
    born = {resource.ref: made for resource in resources if (made := moment(resource.created_at))}
    first = min((born[each.ref] for each in resources if each.ref in born and not each.releasable), default=None)
    return [each for each in resources if not (first and each.releasable and born.get(each.ref, first) < first)]


def _expiries(resources: Iterable[Resource]) -> dict[str, datetime | None]:
    return {text: _end(text) for resource in resources for text in marks.values(resource, marks.EXPIRES)}


def _end(text: str) -> datetime | None:
    """A bare date lasts through that day, as in retain-until."""
    return moment(f"{text}T23:59:59" if len(clean(text)) == _DATE_LENGTH else text)
