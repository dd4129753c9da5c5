"""An admin's login must not widen a run to other projects.

Use only previews here: `make mutations` runs this file with the project check removed, so a real run would delete other
projects' resources.
"""

import secrets

from tests.integration.teardown.runs import preview


def test_an_admins_preview_shows_nothing_of_another_project(project, build, new_project):
    name, admin = f"c{secrets.token_hex(6)}", new_project(roles=["admin", "member"])
    address = build.floating_ip(description=f"cluster-owner={name}")

    assert preview(name, openstack_cloud=admin.cloud_entry).outcomes == {}, "another project is in the plan"
    assert preview(name, openstack_cloud=admin.cloud_entry, openstack_project=project.id).outcomes == {
        address: "deleted"
    }
