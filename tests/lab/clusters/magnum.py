"""A Magnum cluster, with what each of Magnum's drivers would have made for it."""

from __future__ import annotations

import base64
import secrets
import uuid
from typing import Any

from tests.lab.clusters import extras
from tests.lab.clusters.build import Build
from tests.lab.clusters.capo import capo
from tests.lab.clusters.made import Made, together
from tests.support.processes import wait_until

# Magnum's Heat templates name their optional parts by aliases, and Heat reports the alias as the type.
ADDRESS_ALIAS = "Magnum::Optional::Neutron::LBaaS::FloatingIP"
VOLUME_ALIAS = "Magnum::Optional::Etcd::Volume"


def template(build: Build, name: str = "kubernetes", **fields: Any) -> str:
    body = {"name": name, "coe": "kubernetes", "image_id": "lab-image", "external_network_id": "public"}
    body |= {"flavor_id": "small", "master_flavor_id": "small", **fields}
    return build.rest.post("magnum", "/v1/clustertemplates", body)["uuid"]


def read(build: Build, cluster: str) -> dict:
    """Magnum's record, or an empty one."""

    def answered() -> list:
        reply = build.rest.request("magnum", "GET", f"/v1/clusters/{cluster}")
        # Magnum is still writing the cluster's node groups.
        return [] if reply.status_code == 400 and "master_count" in reply.text else [reply]

    (reply,) = wait_until(answered, f"Magnum to show cluster {cluster}")
    assert reply.status_code in (200, 404), reply.text
    return reply.json() if reply.ok else {}


def wait_for(build: Build, cluster: str, status: str) -> dict:
    def reached() -> dict | None:
        found = read(build, cluster)
        assert found.get("status") != "CREATE_FAILED" or status == "CREATE_FAILED", found["status_reason"]
        return found if found.get("status") == status else None

    return wait_until(reached, f"Magnum cluster {cluster} to be {status}", timeout=600, pause=0.4)


def record(build: Build, name: str, cluster_template: str | None = None, **fields: Any) -> str:
    """Creates a Magnum cluster that owns no resources, and returns its uuid."""
    body = {"name": name, "cluster_template_id": cluster_template or template(build, f"{name}-template"), **fields}
    made = build.rest.post("magnum", "/v1/clusters", body)["uuid"]
    wait_for(build, made, "CREATE_COMPLETE")
    return made


def controller_name(build: Build, cluster: Made) -> str:
    """The name that the cluster's cloud controller uses. Pass it as `cluster` to the builders in workloads.py."""
    found = read(build, cluster.magnum_cluster)
    return found["stack_id"] if found["labels"]["lab_driver"] == "helm" else found["uuid"]


def magnum(
    build: Build, name: str, driver: str = "capi", *, labels: dict | None = None, recorded: bool = True, **shape: Any
) -> Made:
    """`driver` is capi (magnum-cluster-api), helm (magnum-capi-helm) or heat. Label magnum_cluster is the uuid.

    For capi and helm, `shape` and the other labels are those of capo(); capi adds server_group and
    control_plane_server_group. For heat they are those of heat_stack().
    With `recorded` false, Magnum's record is gone, and the label stack_id has what it held.
    """

    lost_uuid = "" if recorded else str(uuid.uuid4())

    def register(stack_id: str) -> str:
        if not recorded:
            return lost_uuid
        return record(build, name, labels={"lab_driver": driver, "lab_stack_id": stack_id, **(labels or {})})

    suffix = base64.b32encode(secrets.token_bytes(8)).decode().lower()[:12]
    own_name = f"{name[:30].lower().replace('.', '-').replace('_', '-')}-{suffix}"
    if driver == "heat":
        made = heat_stack(build, name, own_name, cluster_uuid=lost_uuid, **shape)
        return Made(made, magnum_cluster=register(made.stack))
    stack_id = f"kube-{secrets.token_hex(3)[:5]}" if driver == "capi" else own_name
    namespace = "magnum-system" if driver == "capi" else f"magnum-{build.project.id}"
    cluster, made = together(lambda: register(stack_id), lambda: capo(build, stack_id, namespace, **shape))
    if driver == "capi":
        made["server_group"] = build.server_group(f"{stack_id}-default-worker")
        made["control_plane_server_group"] = build.server_group(stack_id)
    return Made(made, magnum_cluster=cluster, **({} if recorded else {"stack_id": stack_id}))


def heat_stack(
    build: Build,
    name: str,
    stack_name: str,
    *,
    router: bool = True,
    servers: bool = True,
    address: bool = False,
    cluster_uuid: str = "",
    node_group: bool = False,
) -> Made:
    """Labels: stack, network, subnet, master_port; master; and with a router: router, router_port, api_floating_ip.

    `address` makes api_floating_ip without a router too, attached to nothing.
    `cluster_uuid` adds Magnum's parameters and etcd_volume. The lab's Magnum gives a uuid only after the stack is made,
    so a stack with a record has none.
    """

    def part(kind: str, depends_on: tuple[str, ...] = (), **properties: Any) -> dict:
        return {"type": f"OS::{kind}", "properties": properties, "depends_on": list(depends_on)}

    network, subnet, port = ({"get_resource": label} for label in ("network", "subnet", "master_port"))
    parts = {
        "network": part("Neutron::Net", name=name),
        "subnet": part("Neutron::Subnet", network=network, cidr="10.0.0.0/24", enable_dhcp=False),
        "master_port": part("Neutron::Port", network=network, fixed_ips=[{"subnet": subnet}]),
    }
    if servers:
        machine = {"name": f"{stack_name}-master-0", "flavor": "small", "image": "lab-image"}
        parts["master"] = part("Nova::Server", user_data_format="RAW", networks=[{"port": port}], **machine)
    if router:
        parts["router"] = part("Neutron::Router", external_gateway_info={"network": "public"})
        parts["router_port"] = part("Neutron::RouterInterface", router={"get_resource": "router"}, subnet=subnet)
    if router or address:
        attached = {"depends_on": ("router_port",), "port_id": port} if router else {}
        parts["api_floating_ip"] = part("Neutron::FloatingIP", floating_network="public", **attached)
        parts["api_floating_ip"]["type"] = ADDRESS_ALIAS
    aliases, fields = {ADDRESS_ALIAS: "OS::Neutron::FloatingIP"}, {}
    if cluster_uuid:
        aliases[VOLUME_ALIAS] = "OS::Cinder::Volume"
        parts["etcd_volume"] = {"type": VOLUME_ALIAS, "properties": {"size": 1}}
        values = {"cluster_uuid": cluster_uuid, "fixed_network": "", "fixed_network_name": name}
        parameters = {key: {"type": "string", "default": value} for key, value in values.items()}
        parameters["is_cluster_stack"] = {"type": "boolean", "default": not node_group}
        fields["template"] = {"heat_template_version": "2018-08-31", "parameters": parameters, "resources": parts}
    stack = extras.stack(build, stack_name, parts, environment={"resource_registry": aliases}, **fields)
    made = Made(extras.stack_resources(build, stack), stack=stack)
    if router:
        path = f"/v2.0/ports?device_id={made.router}&network_id={made.network}"
        made["router_port"] = build.rest.list("neutron", path, "ports")[0]["id"]
    return made


def credential(build: Build, cluster: str, driver: str = "capi", name: str = "prod") -> str:
    """The application credential that a Cluster API driver makes for the cluster of this uuid and name."""
    own, shown = (cluster, cluster) if driver == "capi" else (f"magnum-{cluster}-{secrets.token_hex(4)}", name)
    return extras.application_credential(build, own, description=f"Magnum cluster ({shown})")["id"]
