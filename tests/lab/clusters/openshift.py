"""A cluster as OpenShift's installer makes it on OpenStack."""

from __future__ import annotations

from functools import partial

from tests.lab.clusters.build import Build
from tests.lab.clusters.capo import description
from tests.lab.clusters.made import Made, merged


def openshift(
    build: Build,
    infra_id: str,
    *,
    network: Made | None = None,
    api_port: str | None = None,
    api_floating_ip: str | None = None,
    bootstrap: bool = False,
    root_volume: bool = False,
) -> Made:
    """Labels: those of Build.network; master_group, server_group, api_port, master, master_port, master_root; and
    with `bootstrap`, as a failed install leaves them, bootstrap_floating_ip and ignition.

    The user's own `network`, `api_port` and `api_floating_ip` are used, and are not in the result.
    """
    tag, primary = f"openshiftClusterID={infra_id}", f"{infra_id}-primaryClusterNetwork"
    full_name, master = f"openshift-cluster-api-guests-{infra_id}", f"{infra_id}-master-0"

    def make_network() -> dict:
        if network:
            build.tag("networks", network.network, primary)
            return {}
        fields = {"description": description(full_name), "network_fields": {"description": "", "tags": [tag, primary]}}
        return build.network(f"k8s-clusterapi-cluster-{full_name}", tags=[tag], **fields)

    by_installer = {"description": "Created By OpenShift Installer", "tags": [tag]}
    made = merged(
        make_network,
        lambda: {"master_group": build.security_group(f"{infra_id}-master", **by_installer)},
        lambda: {"server_group": build.server_group(f"{infra_id}-master")},
    )
    make_port = partial(build.port, (network or made).network, security_groups=[made.master_group])

    def make_api() -> dict:
        if api_port:
            build.tag("ports", api_port, f"{infra_id}-dual-stack-vips-port")
            path = f"/v2.0/ports/{api_port}"
            groups = [*build.rest.get("neutron", path)["port"]["security_groups"], made.master_group]
            build.rest.put("neutron", path, {"port": {"security_groups": groups}})
        own = {} if api_port else {"api_port": make_port(f"{infra_id}-api-port", **by_installer)}
        if api_floating_ip:
            build.associate(api_floating_ip, api_port or own["api_port"])
        return own

    def make_master() -> dict:
        own = Made(master_port=make_port(f"{master}-0", description=description(infra_id), tags=[tag]))
        if root_volume:
            own["master_root"] = build.volume(f"{master}-root", description=f"Root volume for {master}", bootable=True)
        marks = {"tags": [tag], "metadata": {"openshiftClusterID": infra_id, "Name": f"{infra_id}-master"}}
        placing = {"group": made.server_group, "root_volume": own.get("master_root")}
        own["master"] = build.server(master, [own.master_port], **placing, **marks)
        return own

    def make_bootstrap() -> dict:
        address = build.floating_ip(description=f"{infra_id}-bootstrap-fip", tags=[tag, "openshiftRole=bootstrap"])
        return {"bootstrap_floating_ip": address, "ignition": build.image(f"{infra_id}-ignition", tags=[tag])}

    made.update(merged(make_api, make_master, *[make_bootstrap] * bootstrap))
    return made
