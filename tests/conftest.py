"""Fixtures that every test can use. None of them touches a lab until a test asks for it."""

import gc

# The imported SDKs are most of the process's objects, and the default thresholds scan them again and again.
gc.set_threshold(50_000, 20, 100)

pytest_plugins = [
    "tests.support.startup_cache",
    "tests.support.fixtures",
    "tests.lab.openstack.fixtures",
    "tests.lab.fast.fixtures",
]


def pytest_collection_modifyitems(items):
    # Each worker that runs a Kubernetes test starts its own API servers, which use CPU until the run ends.
    # xdist gives each worker a consecutive share of the tests, so sorting these together gives them to one worker.
    items.sort(key=lambda item: "control_plane" not in getattr(item, "fixturenames", ()))
