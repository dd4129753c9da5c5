"""Shares Ansible's cache of packed modules, which lasts for one run, between runs of the same source."""

import hashlib
import os
import sys
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from ansible import constants
from ansible.plugins.callback import CallbackBase

OURS = "ansible_collections.clusterops.teardown"


class CallbackModule(CallbackBase):
    CALLBACK_VERSION, CALLBACK_TYPE, CALLBACK_NAME = 2.0, "notification", "share_packed_modules"

    def v2_playbook_on_play_start(self, play):
        if OURS in sys.modules:
            self._link(self._shared, self._own)

    def v2_playbook_on_stats(self, stats):
        if OURS in sys.modules:
            self._link(self._own, self._shared)

    @property
    def _own(self):
        return Path(constants.DEFAULT_LOCAL_TMP, "ansiballz_cache")

    @cached_property
    def _shared(self):
        """An older or an edited copy of the collection has other source under the same names, so it gets its own."""
        plugins, digest = Path(sys.modules[OURS].__path__[0], "plugins"), hashlib.sha256()
        for path in sorted(plugins.rglob("*.py")):
            digest.update(bytes(path.relative_to(plugins)) + path.read_bytes())
        return Path(os.environ["TEST_STARTUP_CACHE"], digest.hexdigest())

    def _link(self, source, target):
        target.mkdir(exist_ok=True)
        for packed in (*source.glob(f"{OURS}.*"), *source.glob("ansible.modules.*")):
            if not packed.name.endswith((".lock", "-part")):
                with suppress(FileExistsError):
                    os.link(packed, target / packed.name)
