"""The fault proxy in front of one project's view of the lab."""

from __future__ import annotations

import copy
import json
import re
from urllib.parse import parse_qsl, urlencode

from tests.lab.openstack.project import Project
from tests.lab.openstack.services import SERVICES
from tests.lab.proxy import Exchange, Proxy, Rule

# The listings that return a link to the next page when they are given a `limit`.
PAGED = {
    "neutron": r"/v2\.0/(?!extensions)[a-z-]+|/v2\.0/floatingips/[^/]+/port_forwardings",
    "nova": r".*/(servers|servers/detail|os-keypairs)",
    "octavia": r".*/(loadbalancers|listeners|pools|members|healthmonitors)",
    "cinder": r".*/(volumes|snapshots|backups)(/detail)?",
    "glance": r"/v2/images",
    "designate": r".*/(zones|recordsets)",
    "magnum": r".*/(clusters|clustertemplates|nodegroups)(/detail)?",
    "manila": r".*/(shares|snapshots)(/detail)?",
    "heat": r".*/stacks",
    "swift": r"/v1/[^/]+(/[^/]+)?/?",
    "barbican": r"/v1/(secrets|containers)",
}


class CloudProxy(Proxy):
    """A fault proxy with the lab's service names, such as "neutron".

    A client goes through it by using its `clouds_yaml`, `env` or `cloud_entry`.
    """

    def __init__(self, project: Project) -> None:
        super().__init__({name: project.lab.url(name) for name in SERVICES})
        self._lab = project.lab
        self.cloud_name = project.cloud_name
        self.cloud_entry = copy.deepcopy(project.cloud_entry)
        self.cloud_entry["auth"]["auth_url"] = self.url("keystone") + "/v3"
        self.clouds_yaml = project.cloud.folder / f"proxy-{self.url('keystone').rpartition(':')[2]}-clouds.yaml"
        self.env = {"OS_CLIENT_CONFIG_FILE": str(self.clouds_yaml)}
        self.save()

    def save(self) -> None:
        """Write clouds.yaml again, after a change to `cloud_entry`."""
        self.clouds_yaml.write_text(json.dumps({"clouds": {self.cloud_name: self.cloud_entry}}))

    def drop_service(self, name: str) -> Rule:
        def drop(login: dict) -> None:
            catalog = login["token"].get("catalog", [])
            catalog[:] = [entry for entry in catalog if entry["type"] != SERVICES[name].type]

        return self.on("keystone", "POST", "/auth/tokens").edit_json(drop)

    def add_region(self, region: str) -> Rule:
        """List a second region. The same services stand behind it, and are recorded as "neutron@RegionTwo"."""
        names = {service.type: service.name for service in SERVICES.values()}
        for name in names.values():
            self.add(f"{name}@{region}", self._lab.url(name))

        def extend(login: dict) -> None:
            for entry in login["token"].get("catalog", []):
                name = names[entry["type"]]
                for endpoint in list(entry["endpoints"]):
                    url = endpoint["url"].replace(self.url(name), self.url(f"{name}@{region}"))
                    entry["endpoints"].append({**endpoint, "region": region, "region_id": region, "url": url})

        return self.on("keystone", "POST", "/auth/tokens").edit_json(extend)

    def page_size(self, size: int) -> Rule:
        """Make the services themselves page, as if this were their largest page."""

        def is_paged(exchange: Exchange) -> bool:
            return bool(re.fullmatch(PAGED.get(exchange.service, ""), exchange.path.partition("?")[0]))

        def limit(exchange: Exchange) -> None:
            path, _, query = exchange.path.partition("?")
            kept = [pair for pair in parse_qsl(query, keep_blank_values=True) if pair[0] != "limit"]
            exchange.path = f"{path}?{urlencode([*kept, ('limit', size)])}"

        return self.on(method="GET", where=is_paged).before(limit)
