"""The event source's copy of the Clusters, across a broken watch."""

import threading
from types import SimpleNamespace

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Retryable
from ansible_collections.clusterops.teardown.plugins.plugin_utils.event_source import cache

A, B, C = ({"metadata": {"uid": uid}} for uid in "abc")


def test_a_broken_watch_makes_the_clusters_unknown_until_they_are_listed_again(monkeypatch):
    monkeypatch.setattr(cache, "RECONNECT_SECONDS", 0)
    listings, seen, stopping = [[A], [C]], [], threading.Event()

    def changes(*scope):
        if not listings:
            stopping.set()
        yield from ((B, True), (A, False))
        raise Retryable("the watch broke off")

    def connect():
        seen.append(clusters.objects)
        return SimpleNamespace(
            api_version=lambda type: "v1",
            snapshot=lambda *scope: (listings.pop(0), "1"),
            changes=changes,
            transport=SimpleNamespace(close=lambda: None),
        )

    clusters = cache.WatchCache(connect, "clusters")
    clusters.start(lambda: seen.append(clusters.objects), stopping)

    assert stopping.wait(30)
    assert seen == [None, [A], [A, B], [B], None, [C]]
