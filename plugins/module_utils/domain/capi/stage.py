"""How far a run takes a Cluster's teardown. No option sets it: each operation picks its own."""

from __future__ import annotations

from enum import Enum

from ...core.settings import Options


class Stage(Enum):
    EVERYTHING = "everything"
    # The user asked for add-ons by name, perhaps because a hook waits for them to go.
    ADDONS = "add-ons"
    # The Cluster runs on. Nothing is deleted or detached.
    SAVE = "save"
    # Our BeforeClusterDelete hook holds the Cluster, so its controllers have not started.
    BEFORE_CONTROLLERS = "before controllers"

    @classmethod
    def parse(cls, options: Options) -> Stage:
        return cls.EVERYTHING
