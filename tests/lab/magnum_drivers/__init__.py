"""Magnum's real drivers, from PyPI. They run against the labs, in an environment of their own."""
