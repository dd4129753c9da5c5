"""A clock for tests that need another day, whatever the cloud says."""

from ansible_collections.clusterops.teardown.plugins.module_utils.core.clock import Clock


class StoppedClock(Clock):
    def __init__(self, at):
        super().__init__()
        self.at = at

    def now(self):
        return self.at
