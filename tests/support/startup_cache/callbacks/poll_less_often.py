"""Ansible looks for a task's result 1,000 times a second, which takes CPU from the tests that run beside it."""

from ansible import constants
from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION, CALLBACK_TYPE, CALLBACK_NAME = 2.0, "notification", "poll_less_often"

    def v2_playbook_on_start(self, playbook):
        constants.DEFAULT_INTERNAL_POLL_INTERVAL = 0.01  # no environment variable sets it
