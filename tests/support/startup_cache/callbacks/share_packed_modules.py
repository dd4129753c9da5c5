"""Shares Ansible's cache of packed modules, which lasts for one run, between the runs of this checkout."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from ansible import constants
from ansible.plugins.callback import CallbackBase

OUR_PLUGINS = Path(__file__).resolve().parents[4] / "plugins"


class CallbackModule(CallbackBase):
    CALLBACK_VERSION, CALLBACK_TYPE, CALLBACK_NAME = 2.0, "notification", "share_packed_modules"

    def v2_playbook_on_play_start(self, play):
        self._link(self._shared, self._own)

    def v2_playbook_on_stats(self, stats):
        self._link(self._own, self._shared)

    @property
    def _own(self):
        return Path(constants.DEFAULT_LOCAL_TMP, "ansiballz_cache")

    @property
    def _shared(self):
        return Path(os.environ["TEST_STARTUP_CACHE"], "packed")

    def _link(self, source, target):
        # An installed or an older copy of the collection has other source under the same module names.
        collection = sys.modules.get("ansible_collections.clusterops.teardown")
        if collection is None or Path(collection.__path__[0], "plugins").resolve() != OUR_PLUGINS:
            return
        target.mkdir(exist_ok=True)
        for packed in source.glob("ansible_collections.clusterops.teardown.*"):
            if not packed.name.endswith((".lock", "-part")):
                with suppress(FileExistsError):
                    os.link(packed, target / packed.name)
