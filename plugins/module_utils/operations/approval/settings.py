"""The options that ask for a plan, or limit a run to an approved one."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import timedelta

from ...core.durations import duration
from ...core.settings import Options
from ...core.text import clean
from .document import OPTION, SavedPlan, read_plan

DEFAULT_LIFETIME = "24h"


@dataclass(frozen=True)
class ApprovalSettings:
    lifetime: timedelta
    approved: SavedPlan | None
    # True even if approved_plan is blank. A blank one is refused, since it must not mean "delete without a plan".
    approved_plan_is_set: bool
    required: bool
    plan_path: str

    @classmethod
    def parse(cls, options: Options) -> ApprovalSettings:
        given = options.get(OPTION)
        return cls(
            lifetime=duration(options.get("plan_lifetime") or DEFAULT_LIFETIME, "plan_lifetime"),
            approved=read_plan(given) if clean(given) else None,
            approved_plan_is_set=given is not None,
            required=bool(options.get("require_approved_plan")),
            plan_path=clean(options.get("plan_path")),
        )
