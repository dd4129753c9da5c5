#!/usr/bin/python
# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: magnum_cluster_template
short_description: Create, update or delete a Magnum cluster template
version_added: 1.0.0
description:
  - An option that is left out keeps its present value, or gets Magnum's default.
  - While a cluster uses the template, Magnum allows only O(hidden), O(tags) and making it O(public).
  - Warns of deprecated drivers, which Magnum itself only logs.
author:
  - The clusterops.teardown maintainers (!UNKNOWN)
options:
  name:
    description: The name or uuid of a template of this project. A name that two share is refused.
    type: str
    required: true
  state:
    description: Whether it should exist.
    type: str
    default: present
    choices: [present, absent]
  image:
    description: The nodes' image, by name or id. It needs the property C(os_distro). Required to create.
    type: str
    aliases: [image_id]
  coe:
    description: The orchestration engine. A new template gets V(kubernetes).
    type: str
  driver:
    description: The cluster driver, on a cloud that has several.
    type: str
  server_type:
    description: The kind of server.
    type: str
    choices: [vm, bm]
  keypair:
    description: The name of the keypair for the nodes.
    type: str
    aliases: [keypair_id]
  flavor:
    description: The workers' flavor, by name or id.
    type: str
    aliases: [flavor_id]
  master_flavor:
    description: The masters' flavor, by name or id.
    type: str
    aliases: [master_flavor_id]
  external_network:
    description: The network of the floating IPs, by name or id.
    type: str
    aliases: [external_network_id]
  fixed_network:
    description: An existing network for the nodes.
    type: str
  fixed_subnet:
    description: An existing subnet for the nodes.
    type: str
  dns_nameservers:
    description: The nodes' name servers.
    type: list
    elements: str
    aliases: [dns_nameserver]
  network_driver:
    description: The container network driver, such as V(calico).
    type: str
  volume_driver:
    description: The volume driver, such as V(cinder).
    type: str
  docker_storage_driver:
    description: The container storage driver. V(devicemapper) and V(overlay) are deprecated.
    type: str
  docker_volume_size:
    description: The size of each node's container volume, in GiB.
    type: int
  apiserver_port:
    description: The port of the Kubernetes API.
    type: int
  http_proxy:
    description: The nodes' proxy for HTTP.
    type: str
  https_proxy:
    description: The nodes' proxy for HTTPS.
    type: str
  no_proxy:
    description: The hosts that nodes reach without a proxy.
    type: list
    elements: str
  insecure_registry:
    description: A registry to use without checking its certificate.
    type: str
  labels:
    description: The driver's settings. They replace all present labels.
    type: dict
  tags:
    description: Words that describe the template.
    type: list
    elements: str
  floating_ip_enabled:
    description: Whether clusters get floating IPs.
    type: bool
  master_lb_enabled:
    description: Whether the masters get a load balancer.
    type: bool
  tls_disabled:
    description: Whether the Kubernetes API goes without TLS.
    type: bool
  registry_enabled:
    description: Whether clusters run their own registry.
    type: bool
  public:
    description: Whether other projects may use it. By default only admins may set this.
    type: bool
  hidden:
    description: Whether it is left out of other projects' listings. By default only admins may set this.
    type: bool
extends_documentation_fragment:
  - clusterops.teardown.common.attributes
  - clusterops.teardown.openstack
"""

EXAMPLES = r"""
- name: A template for Kubernetes 1.33
  clusterops.teardown.magnum_cluster_template:
    openstack_cloud: production
    name: k8s-1.33
    image: ubuntu-24.04-kube-1.33.2
    flavor: m1.large
    master_flavor: m1.medium
    external_network: public
    labels:
      kube_tag: v1.33.2
"""

RETURN = r"""
template:
  description:
    - Magnum's record, with passwords masked. Empty when the template is absent.
    - In check mode, a new template's C(uuid) is a placeholder that later tasks of the same preview accept.
  returned: success
  type: dict
actions:
  description: What was done or, in check mode, would be.
  returned: unless the task was refused
  type: list
  elements: str
"""

from ..module_utils.frontend.magnum import connect_module
from ..module_utils.frontend.module import Module
from ..module_utils.frontend.options import STRINGS, Options, connection_options
from ..module_utils.operations.magnum import settings
from ..module_utils.operations.magnum.run import ensure_template


def argument_spec() -> Options:
    return {
        **connection_options("openstack"),
        "name": {"type": "str", "required": True},
        "state": {"type": "str", "default": "present", "choices": ["present", "absent"]},
        **{name: {"type": "str"} for name in settings.TEMPLATE_TEXTS},
        **{name: {"type": "bool"} for name in settings.TEMPLATE_SWITCHES},
        **{name: {"type": "int"} for name in settings.TEMPLATE_NUMBERS},
        **{name: {"type": "str", "aliases": [f"{name}_id"], "no_log": False} for name in settings.TEMPLATE_REFERENCES},
        **{name: dict(STRINGS) for name in settings.TEMPLATE_LISTS},
        "dns_nameservers": {**STRINGS, "aliases": ["dns_nameserver"]},
        "server_type": {"type": "str", "choices": ["vm", "bm"]},
        "labels": {"type": "dict"},
    }


def main() -> None:
    module = Module(argument_spec())
    module.run(lambda: ensure_template(connect_module(module)))


if __name__ == "__main__":
    main()
