"""vSphere, as the engine sees it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from ...core.model import Link, Tie
from ...core.plan import Action, Plan
from ...core.provider import Context, Provider, Rights
from ...core.survey import Survey
from ...core.timing import retrying
from ...vsphere.names import FOLDER, POLICY, PROVIDER, TAG, VM, VOLUME
from .attached_disks import AttachedDisks
from .client import Client
from .folders import Folders
from .policies import Policies
from .privileges import teardown_rights
from .tags import Categories, Tags
from .vms import VirtualMachines
from .volumes import Volumes

# Within one cluster. A policy is made of the tag, and only the tag tells whose name a volume's infra id is.
ORDER = (
    (VM, Tie.PRECEDES, POLICY),
    (VM, Tie.PRECEDES, TAG),
    (FOLDER, Tie.PRECEDES, TAG),
    (VOLUME, Tie.USES, TAG),
    (POLICY, Tie.USES, TAG),
)


class VSphere(Provider):
    name = PROVIDER

    def __init__(self, context: Context) -> None:
        self.client = Client(context)

    def connect(self) -> None:
        self.client.connect()
        self.vms = VirtualMachines(self.client)
        listed = (Folders, Volumes, Policies, Tags, Categories)
        self.kinds = (self.vms, *(kind(self.client) for kind in listed), AttachedDisks())

    def place(self) -> Mapping[str, str]:
        datacenter = {"datacenter": self.client.datacenter_name} if self.client.datacenter_name else {}
        return {"endpoint": str(self.client.endpoint), **datacenter}

    def resolved_place(self) -> Mapping[str, str]:
        return {**self.place(), "vcenter_id": self.client.session.content.about.instanceUuid or ""}

    def rights(self) -> Rights:
        return retrying(lambda: teardown_rights(self.client), self.client.context.deadline.first_contact())

    def relate(self, survey: Survey) -> Iterator[Link]:
        owned = survey.belongings.owned
        for first_kind, tie, then_kind in ORDER:
            for then in survey.owned(then_kind):
                for first in survey.owned(first_kind):
                    if owned[first.ref].cluster == owned[then.ref].cluster:
                        yield Link(first.ref, tie, then.ref)

    def vet(self, survey: Survey, plan: Plan) -> None:
        self.vms.governed = {key.ref for key in plan.steps if key.action is Action.SPARE}

    def close(self) -> None:
        self.client.close()
