"""Calls a real driver's create_cluster, as Magnum's conductor does. Magnum's database is in memory, and is lost.

Three things are replaced: etcd's discovery service and Magnum's own admin login, which the lab lacks; the agent that
would report from inside each Heat node; and `helm install`, whose chart is not on PyPI.
"""

import json
import os
import sys
import time
import uuid
from unittest import mock

from keystoneauth1 import session
from keystoneauth1.identity import v3
from magnum import conf, objects
from magnum.common import clients, context
from magnum.conductor.handlers.common import cert_manager
from magnum.db.sqlalchemy import api, models
from oslo_db.sqlalchemy import enginefacade

WANTED = json.loads(sys.argv[1])
CONF = conf.CONF
LABELS = {"kube_tag": "v1.30.0", "cinder_csi_enabled": "false", "manila_csi_enabled": "false"}
LABELS |= {"etcd_volume_size": "1", "boot_volume_size": "0", "server_group_policies": "soft-anti-affinity"}


def log_in():
    login = v3.Password(**WANTED["auth"])
    access = login.get_access(session.Session(auth=login))
    identity = {"user_id": access.user_id, "project_id": access.project_id, "user_name": access.username}
    token = {"auth_token": access.auth_token, "auth_token_info": access._data}
    return context.make_context(auth_url=WANTED["auth"]["auth_url"], roles=access.role_names, **identity, **token)


def stored(kind, ctx, **fields):
    made = kind(ctx, **{"uuid": str(uuid.uuid4()), "project_id": ctx.project_id, **fields})
    made.create()
    return made


def node_group(ctx, cluster, name, role):
    fields = {"name": name, "role": role, "is_default": name.startswith("default"), "status": "CREATE_IN_PROGRESS"}
    fields |= {"flavor_id": "small", "image_id": "lab-image", "node_count": 1, "min_node_count": 0, "labels": LABELS}
    return stored(objects.NodeGroup, ctx, cluster_id=cluster.uuid, **fields)


def new_cluster(ctx):
    common = {"user_id": ctx.user_id, "flavor_id": "small", "master_flavor_id": "small", "labels": LABELS}
    common |= {"master_lb_enabled": False, "floating_ip_enabled": True}
    fields = {"coe": "kubernetes", "image_id": "lab-image", "external_network_id": "public", "server_type": "vm"}
    fields |= {"network_driver": "calico", "dns_nameserver": "192.0.2.53", "docker_storage_driver": "overlay2"}
    fields |= {"tls_disabled": False, "registry_enabled": False, "cluster_distro": "fedora-coreos"}
    template = stored(objects.ClusterTemplate, ctx, name="template", **common, **fields)
    fields = dict.fromkeys(("trust_id", "trustee_username", "trustee_user_id", "trustee_password"), "unused")
    fields |= {"name": WANTED["name"], "uuid": WANTED["uuid"], "status": "CREATE_IN_PROGRESS", "create_timeout": 60}
    cluster = stored(objects.Cluster, ctx, cluster_template_id=template.uuid, **common, **fields)
    node_group(ctx, cluster, "default-master", "master")
    node_group(ctx, cluster, "default-worker", "worker")
    cert_manager.generate_certificates_to_cluster(cluster, context=ctx)
    cluster.save()
    return cluster


def without_agents(create):
    def edited(manager, *, template, files, **fields):
        def edit(text):
            text = text.decode() if isinstance(text, bytes) else text
            return text.replace('"user_data_format": "SOFTWARE_CONFIG"', '"user_data_format": "RAW"')

        registry = {"resource_registry": {"OS::Heat::SoftwareDeployment": "OS::Heat::None"}}
        files = {name: edit(text) for name, text in files.items()} | {"no-agents": json.dumps(registry)}
        fields["environment_files"].append("no-agents")
        return create(manager, template=template, files=files, **fields)

    return edited


def heat(ctx, cluster):
    from heatclient.v1.stacks import StackManager
    from magnum.drivers.k8s_fedora_coreos_v1.driver import Driver

    def wait_for(stack_id):
        while (stack := stacks.get(stack_id, resolve_outputs=False)).stack_status == "CREATE_IN_PROGRESS":
            time.sleep(1)
        assert stack.stack_status == "CREATE_COMPLETE", stack.stack_status_reason

    StackManager.create, stacks = without_agents(StackManager.create), clients.OpenStackClients(ctx).heat().stacks
    CONF.set_override("trustee_domain_id", "unused", "trust")
    CONF.set_override("nodes_affinity_policy", "soft-anti-affinity", "cluster")
    discovery = "magnum.drivers.heat.template_def.BaseTemplateDefinition.get_discovery_url"
    mock.patch(discovery, return_value="http://127.0.0.1:9/unused").start()
    mock.patch("magnum.common.keystone.is_octavia_enabled", return_value=True).start()
    mock.patch("magnum.common.keystone.KeystoneClientV3.trustee_domain_id", "unused").start()
    Driver().create_cluster(ctx, cluster, 60)
    wait_for(cluster.stack_id)
    for group in cluster.nodegroups:
        group.stack_id = cluster.stack_id
        group.save()
    extra = node_group(ctx, cluster, "extra", "worker")
    Driver().create_nodegroup(ctx, cluster, extra)
    wait_for(extra.stack_id)
    return {"node_group_stack": extra.stack_id}


def capi(ctx, cluster):
    from magnum_cluster_api.driver import UbuntuDriver

    mock.patch("magnum_cluster_api.sync.ClusterLock").start()
    UbuntuDriver().create_cluster(ctx, cluster, 60)
    return {}


def helm(ctx, cluster):
    from magnum_capi_helm.driver import Driver

    CONF.set_override("kubeconfig_file", os.environ["KUBECONFIG"], "capi_helm")
    for minimum in ("minimum_flavor_ram", "minimum_flavor_vcpus"):
        CONF.set_override(minimum, 0, "capi_helm")
    mock.patch.object(Driver, "_update_helm_release").start()
    Driver().create_cluster(ctx, cluster, 60)
    return {}


def main():
    CONF([], project="magnum", default_config_files=[], default_config_dirs=[])
    CONF.set_override("connection", "sqlite://", "database")
    CONF.set_override("cert_manager_type", "x509keypair", "certificates")
    CONF.set_override("region_name", WANTED["region"], "cinder_client")
    CONF.set_override("api_version", "2.15", "nova_client")  # for soft-anti-affinity
    models.Base.metadata.create_all(enginefacade.writer.get_engine())
    ctx = log_in()
    # Magnum's database filters by project after asking Keystone, as an admin, for the trustees' domain.
    mock.patch.object(api.Connection, "_add_tenant_filters", lambda _self, _context, query: query).start()
    cluster = new_cluster(ctx)
    made = {"heat": heat, "capi": capi, "helm": helm}[WANTED["driver"]](ctx, cluster)
    print(json.dumps({"stack_id": cluster.stack_id, **made}))


main()
