"""Versioned containers and large objects, on the real Swift."""

import json

import pytest

from tests.integration.states.catalogue import METADATA
from tests.integration.teardown.runs import delete, preview
from tests.lab.clusters import extras


class Swift:
    def __init__(self, build):
        self.build, self.account = build, f"/v1/AUTH_{build.project.id}"

    def send(self, method, path, body=None, headers=None):
        return self.build.rest.call("swift", method, f"{self.account}/{path}", body, headers)

    def container(self, name, metadata=None, objects=(), headers=None):
        extras.container(self.build, name, metadata)
        if headers:
            self.send("POST", name, headers=headers)
        for item in objects:
            self.send("PUT", f"{name}/{item}", b"content")

    def static_large_object(self, path, *segments):
        self.send("PUT", f"{path}?multipart-manifest=put", json.dumps([{"path": each} for each in segments]).encode())

    def dynamic_large_object(self, path, prefix):
        self.send("PUT", path, b"", {"X-Object-Manifest": prefix})

    def left(self):
        return self.build.project.snapshot("container")


@pytest.fixture
def swift(build):
    return Swift(build)


def test_old_versions_are_data_and_go_with_delete_volumes(swift):
    versioned = {"X-Versions-Enabled": "true"}
    swift.container("current", METADATA, ["a", "a", "b"], versioned)
    swift.container("only-old", METADATA, ["a"], versioned)
    swift.send("DELETE", "only-old/a")
    for name, header in (("stack", "X-Versions-Location"), ("history", "X-History-Location")):
        swift.container(f"{name}-archive")
        swift.container(name, METADATA, ["a", "a"], {header: f"{name}-archive"})
    swift.send("DELETE", "history/a")
    everything = set(swift.left())

    assert preview().having("retained") == everything
    run = delete(delete_volumes=True)

    assert run.having("deleted") == everything
    assert "versioning turned off" in run.reason("stack")
    assert swift.left() == {}


def test_segments_go_with_their_large_object_unless_their_container_is_shared_or_retained(swift):
    swift.container("ours", METADATA)
    swift.container("ours_segments", objects=["big/1", "big/2", "abandoned/1"])
    swift.container("chunks", objects=["stream/1", "stream/2"])
    swift.container("shared", objects=["ours/1", "theirs/1"])
    swift.static_large_object("ours/big", "/ours_segments/big/1", "/ours_segments/big/2")
    swift.static_large_object("ours/other", "/shared/ours/1")
    swift.dynamic_large_object("ours/stream", "chunks/stream/")
    swift.container("kept", {**METADATA, "retain": "true"})
    swift.container("kept_segments", METADATA, ["big/1"])
    swift.static_large_object("kept/big", "/kept_segments/big/1")
    swift.container("archive")
    swift.container("theirs", None, ["a", "a"], {"X-Versions-Location": "archive"})
    swift.container("ours-too", METADATA, ["a", "a"], {"X-Versions-Location": "archive"})
    before = swift.left()

    run = delete(delete_volumes=True)

    assert run.having("unproven") == {"shared", "archive"}
    assert run.having("retained") == {"kept", "kept_segments"}
    assert swift.left() == before.without(["ours", "ours_segments", "chunks", "ours-too"])


def test_segments_stay_while_a_large_object_in_someone_elses_container_uses_them(swift):
    swift.container("ours", METADATA)
    swift.container("ours_segments", objects=["big/1"])
    swift.container("theirs")
    for container in ("ours", "theirs"):
        swift.static_large_object(f"{container}/big", "/ours_segments/big/1")

    assert delete(delete_volumes=True).outcomes == {"ours": "deleted", "ours_segments": "unproven"}
    assert swift.build.rest.request("swift", "GET", f"{swift.account}/theirs/big").content == b"content"


@pytest.mark.parametrize("delete_volumes", [False, True])
def test_an_empty_container_is_not_the_clusters_because_the_clusters_container_names_it(swift, delete_volumes):
    swift.container("archive")
    swift.container("chunks")
    swift.container("versioned", METADATA, headers={"X-Versions-Location": "archive"})
    swift.container("streams", METADATA)
    swift.dynamic_large_object("streams/log", "chunks/log/")

    run = delete(delete_volumes=delete_volumes)

    assert set(swift.left()) == {"archive", "chunks", *([] if delete_volumes else ["streams"])}
    assert run.outcomes["archive"] == "unproven" and "it is empty" in run.reason("archive")


@pytest.mark.parametrize("method", ["HEAD", "GET"])
def test_an_unreadable_container_is_named_and_keeps_only_the_segments_that_it_could_use(swift, proxy, method):
    swift.container("ours", METADATA)
    swift.container("ours_segments", objects=["big/1"])
    swift.static_large_object("ours/big", "/ours_segments/big/1")
    swift.container("private", objects=["diary"])
    for refused in {method, "GET"}:
        proxy.on("swift", refused, "/private").answer(403)

    run = delete(delete_volumes=True)

    assert run.complete and run.outcomes == {"ours": "deleted", "ours_segments": "unproven"}
    assert set(swift.left()) == {"ours_segments", "private"}
    assert "is not allowed to read container private" in " ".join(run.report.warnings)
