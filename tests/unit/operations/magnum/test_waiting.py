"""How the Magnum modules wait for a change, on the in-process OpenStack."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import CloudError, Retryable
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.magnum import waiting
from tests.integration.magnum.product import cluster, connect, failure
from tests.lab.clusters import magnum


def stays_busy(fast, made, then=None):
    """After a resize the cluster is in progress. With `then`, it gets that status at the third read."""
    reads = []

    def read(_exchange):
        reads.append(1)
        if then and len(reads) == 3:
            fast.edit(made, status=then, status_reason="as the driver says")

    def resized(_exchange):
        fast.edit(made, status="UPDATE_IN_PROGRESS")
        fast.on("magnum", "GET", f"/clusters/{made}$").before(read)

    fast.on("magnum", "POST", "/resize").after(resized)


def test_a_resize_returns_only_when_magnum_has_finished(fast):
    stays_busy(fast, magnum.record(fast.build, "prod"), then="UPDATE_COMPLETE")

    result = cluster(node_count=2)

    assert (result["cluster"]["status"], result["cluster"]["node_count"]) == ("UPDATE_COMPLETE", 2)


def test_a_resize_that_fails_later_fails_with_magnums_reason(fast):
    stays_busy(fast, magnum.record(fast.build, "prod"), then="UPDATE_FAILED")

    result = failure(cluster, node_count=2)

    assert result["changed"] and "prod is UPDATE_FAILED (as the driver says" in result["msg"]


def test_a_timeout_names_the_status_and_a_second_run_waits_without_writing(fast):
    stays_busy(fast, magnum.record(fast.build, "prod"))

    assert "After 3 seconds, prod is UPDATE_IN_PROGRESS" in failure(cluster, node_count=2, wait_timeout=3)["msg"]
    with pytest.raises(CloudError, match="Run again to keep waiting, or raise wait_timeout"):
        cluster(node_count=2, wait_timeout=2)
    assert len(fast.writes()) == 1


def test_a_request_that_magnum_accepts_and_drops_fails(fast, monkeypatch):
    made = magnum.record(fast.build, "prod")
    monkeypatch.setattr(waiting, "PICKUP_SECONDS", 0.1)
    fast.on("magnum", "POST", "/resize").answer(202, {"uuid": made})

    assert "has not acted on it" in failure(cluster, node_count=2)["msg"]


def test_a_read_that_has_used_up_its_retries_ends_the_wait(fast):
    def is_done(waited):
        if waited:
            raise Retryable("503")
        return False

    with pytest.raises(Retryable, match="503"):
        connect(wait_timeout=5).wait_until(is_done)


def test_a_lost_reply_does_not_create_a_second_cluster(fast):
    magnum.template(fast.build)
    fast.on("magnum", "POST", "/clusters$", times=1).lose_reply()

    assert cluster(magnum_template="kubernetes")["cluster"]["name"] == "prod"
    assert len(fast.writes()) == 1
