"""Fixtures that every test can use. None of them touches a lab until a test asks for it."""

pytest_plugins = [
    "tests.support.startup_cache",
    "tests.support.fixtures",
    "tests.lab.openstack.fixtures",
    "tests.lab.fast.fixtures",
]
