"""An admin who cleans up other projects, and reads what is left there with the lab's own client."""

from tests.integration.teardown.runs import delete
from tests.lab.openstack.project import Project

# kind: service, path, key of the list in the reply, field with the project
LISTINGS = {
    "server": ("nova", "/v2.1/servers/detail?all_tenants=1&tenant_id={}", "servers", "tenant_id"),
    "server_group": ("nova", "/v2.1/os-server-groups?all_projects=1", "server_groups", "project_id"),
    **{
        kind: ("neutron", f"/v2.0/{kind}s?project_id={{}}", f"{kind}s", "project_id")
        for kind in ("network", "subnet", "port", "router", "floatingip")
    },
    "security_group": (
        "neutron",
        "/v2.0/security-groups?fields=name&fields=project_id",
        "security_groups",
        "project_id",
    ),
    "load_balancer": ("octavia", "/v2/lbaas/loadbalancers?project_id={}", "loadbalancers", "project_id"),
    "volume": ("cinder", "/v3/volumes/detail?all_tenants=1&project_id={}", "volumes", "os-vol-tenant-attr:tenant_id"),
    "share": ("manila", "/v2/shares/detail?all_tenants=1&project_id={}", "shares", "project_id"),
    "magnum_cluster": ("magnum", "/v1/clusters/detail", "clusters", "project_id"),
}


class Admin:
    def __init__(self, home: Project) -> None:
        self.home, self.root = home, home.cloud.admin

    def options(self, project: Project) -> dict:
        return {"openstack_cloud": self.home.cloud_entry, "openstack_project": project.id}

    def delete(self, project: Project, name: str = "prod", **options):
        return delete(name, **{"teardown_timeout": 120, **self.options(project), **options})

    def grant(self, role: str, project: Project) -> None:
        role_id = self.root.ensure("keystone", "/v3/roles", "role", name=role)
        self.root.put("keystone", f"/v3/projects/{project.id}/users/{self.home.user_id}/roles/{role_id}")

    def make_leave(self, member: Project, how: str) -> None:
        user, project = f"/v3/users/{member.user_id}", f"/v3/projects/{member.id}"
        role = f"{project}/users/{member.user_id}/roles/{member.cloud.roles['member']}"
        requests = {
            "user disabled": ("PATCH", user, {"user": {"enabled": False}}),
            "role removed": ("DELETE", role),
            "user deleted": ("DELETE", user),
            "project disabled": ("PATCH", project, {"project": {"enabled": False}}),
            "project deleted": ("DELETE", project),
        }
        self.root.call("keystone", *requests[how])

    def keypairs(self, user: Project) -> set[str]:
        found = self.root.list("nova", f"/v2.1/os-keypairs?user_id={user.user_id}", "keypairs")
        return {each["keypair"]["name"] for each in found}

    def credentials(self, user: Project) -> set[str]:
        path = f"/v3/users/{user.user_id}/application_credentials"
        return {each["id"] for each in self.root.list("keystone", path, "application_credentials")}

    def left_in(self, project: Project) -> list[str]:
        """What the project still has, but for the default security group that Neutron makes by itself."""
        left = [
            f"{kind} {item.get('name') or item['id']}"
            for kind, (service, path, key, field) in LISTINGS.items()
            for item in self.root.list(service, path.format(project.id), key)
            if item[field] == project.id
        ]
        stacks = self.home.rest.list("heat", f"/v1/{self.home.id}/stacks", "stacks")
        left += [f"stack {stack['stack_name']}" for stack in stacks if stack["project"] == project.id]
        images = self.root.list("glance", f"/v2/images?owner={project.id}&visibility=all", "images")
        zones = self.root.call("designate", "GET", "/v2/zones", headers={"X-Auth-Sudo-Project-ID": project.id})
        left += [f"image {image['name']}" for image in images] + [f"zone {zone['name']}" for zone in zones["zones"]]
        return sorted(set(left) - {"security_group default"})
