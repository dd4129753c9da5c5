"""The event source and cluster_reconcile inside the test's process, with no JVM and no ansible-playbook."""

from __future__ import annotations

import asyncio
import contextlib
import threading

from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.provider import Context
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.events.reconcile import reconcile_cluster
from ansible_collections.clusterops.teardown.plugins.plugin_utils.event_source import source
from tests.lab.rulebook.hook_client import HookClient
from tests.support.processes import listens, wait_until


def reconcile(kubeconfig, cluster, check=False, **options):
    identity = {f"cluster_{key}": cluster["metadata"][key] for key in ("name", "namespace", "uid")}
    given = {"management_kubeconfig": str(kubeconfig), "teardown_timeout": 300, **identity, **options}
    return reconcile_cluster(Context.start(Request.parse(given, check)), print)


class Source:
    def __init__(self, kubeconfig, folder):
        self.kubeconfig, self.hook, self.sent = kubeconfig, HookClient(folder), []
        self._thread = None

    def start(self, **arguments):
        given = {"management_kubeconfig": str(self.kubeconfig), **self.hook.arguments, **arguments}

        async def send(event):
            self.sent.append(event)

        def serve():
            with contextlib.suppress(asyncio.CancelledError), contextlib.closing(self._loop):
                self._loop.run_until_complete(self._task)

        self._loop = asyncio.new_event_loop()
        self._task = self._loop.create_task(source.run(send, given))
        self._thread = threading.Thread(target=serve, daemon=True)
        self._thread.start()
        wait_until(lambda: listens(self.hook.port) or not self._thread.is_alive(), "the hook's port", pause=0.05)
        assert self._thread.is_alive()
        return self

    def stop(self):
        if self._thread and self._thread.is_alive():
            self._loop.call_soon_threadsafe(self._task.cancel)
            self._thread.join()

    def stages(self, cluster):
        return [event["stage"] for event in self.sent if event["cluster"]["uid"] == cluster["metadata"]["uid"]]

    def wait_for(self, cluster, *stages):
        """Waits until exactly these events have been sent for the Cluster."""
        wait_until(lambda: len(self.stages(cluster)) >= len(stages), f"the events {stages}", 120, 0.05)
        assert self.stages(cluster) == list(stages)

    def run(self, cluster, **options):
        """What the rulebook does with an event."""
        return reconcile(self.kubeconfig, cluster, **options)
