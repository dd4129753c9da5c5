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
