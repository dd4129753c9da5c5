import pytest


@pytest.fixture
def admin(new_project):
    """An admin of a project of their own, with no role in any other."""
    from tests.integration.admin.admins import Admin  # the collection cannot be imported while conftest files load

    return Admin(new_project(roles=["admin"]))
