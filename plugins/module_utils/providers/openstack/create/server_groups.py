"""One anti-affinity group for each node group that has servers."""

from __future__ import annotations

from functools import partial

from ....core import marks
from ....core.model import Ref
from ....domain.create.backend import PlannedChange
from ....domain.create.spec import BASTION
from ....domain.openstack import kinds
from .parts import refuse_change
from .settings import OpenStackCreateSettings
from .state import CreateState

KIND = kinds.SERVER_GROUP
DEFAULT_POLICY = "soft-anti-affinity"


class ServerGroupPlanner:
    def __init__(self, state: CreateState) -> None:
        self.state = state
        project, spec = state.client.project_id, state.spec
        self.asked_policy = spec.settings.of(OpenStackCreateSettings).server_group_policy
        self.names = {
            group.name: marks.hashed_name(project, spec.key, group.name)
            for group in spec.groups
            if group.count and group.name != BASTION
        }
        suffix = f"-{marks.name_hash(project, spec.key)}"
        self.existing = [found for found in state.graph.of_kind(KIND) if found.name.endswith(suffix)]
        self.ids: dict[str, str] = {}

    def plan(self) -> None:
        for group, name in self.names.items():
            namesakes = [found for found in self.existing if found.name == name]
            found = max(namesakes, key=lambda found: len(found.facts["members"]), default=None)
            if found is None:
                self.state.needs[KIND] += 1
                self.state.changes.append(
                    PlannedChange(
                        (KIND, group),
                        "create",
                        KIND,
                        name,
                        partial(self._create, group),
                        (),
                        self.asked_policy or DEFAULT_POLICY,
                    )
                )
                continue
            self.ids[group] = found.id
            if self.asked_policy not in (None, *found.facts["policies"]):
                refuse_change("server_group_policy", found, found.facts["policies"][0], self.asked_policy)

    def departing(self) -> list[Ref]:
        return [found.ref for found in self.existing if found.name not in self.names.values()]

    def _create(self, group: str) -> None:
        kind, name = self.state.kinds[KIND], self.names[group]
        record = next((record for record in kind.records() if record["name"] == name), None)
        if record is None:
            body = {KIND: {"name": name, "policies": [self.asked_policy or DEFAULT_POLICY]}}
            record = self.state.client.json("nova", "POST", kind.path, body)[KIND]
        self.ids[group] = record["id"]
