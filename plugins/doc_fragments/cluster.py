# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations


class ModuleDocFragment:
    # The defaults are in the descriptions: a default in the argument spec would hide the cluster template's value.
    DOCUMENTATION = r"""
options:
  image:
    description: The image of every server, by name or id, unless its group names another.
    type: str
  flavor:
    description: The flavor of every server, by name or id, unless its group names another.
    type: str
  root_volume_size:
    description:
      - Boot from a volume of this many GiB, such as V(100) or V(100G).
      - By default, and with V(0), a server boots from its flavor's disk.
    type: raw
  root_volume_type:
    description: The volume type of root volumes.
    type: str
  availability_zone:
    description: The servers' availability zone.
    type: str
  availability_zones:
    description:
      - Zones over which each group's nodes are spread evenly, in place of O(availability_zone).
      - A node keeps its zone. A new node goes to the zone that has the fewest nodes of its group.
    type: list
    elements: str
  data_volumes:
    description:
      - The data volumes of every node but the bastion, as a list. Each has a C(name), a C(size) in GiB, and
        optionally a C(type). A volume can grow.
      - They outlive a scale-down and a teardown, and the next node of the same name gets them back.
    type: raw
  security_groups:
    description: Your own security groups for every node but the bastion, by name or id. They are never changed.
    type: list
    elements: str
  node_labels:
    description: The Kubernetes labels of the nodes outside the control plane, as a dictionary, for the inventory.
    type: raw
  node_taints:
    description:
      - The Kubernetes taints of the nodes outside the control plane, for the inventory.
      - A list, such as V([dedicated=gpu:NoSchedule]).
    type: raw
  user_data:
    description: The text of cloud-init's user data, for every node but the bastion.
    type: str
  master_count:
    description: The number of control-plane servers. Left out, it stays, and a new cluster gets V(1).
    type: int
  master_flavor:
    description: The control plane's flavor, in place of O(flavor).
    type: str
  master_image:
    description: The control plane's image, in place of O(image).
    type: str
  master_root_volume_size:
    description: The control plane's root volume, in place of O(root_volume_size).
    type: raw
  master_user_data:
    description: The control plane's user data, in place of O(user_data).
    type: str
  master_availability_zones:
    description: The control plane's zones, in place of O(availability_zones).
    type: list
    elements: str
  master_data_volumes:
    description: The control plane's data volumes, in place of O(data_volumes).
    type: raw
  master_security_groups:
    description: Your own security groups for the control plane, in place of O(security_groups).
    type: list
    elements: str
  master_node_labels:
    description: The control plane's labels, in the form of O(node_labels).
    type: raw
  master_node_taints:
    description: The control plane's taints, in the form of O(node_taints).
    type: raw
  node_count:
    description:
      - The number of nodes in the group C(worker), which every cluster has. It may be V(0).
      - Left out, it stays, and a new cluster gets V(1).
    type: int
  node_groups:
    description:
      - Further groups of nodes, as a list. A group that the list lacks is removed. Left out, all groups stay.
      - Each has a C(name), and may have C(count), C(flavor), C(image), C(root_volume_size),
        C(root_volume_type), C(availability_zone), C(availability_zones), C(data_volumes), C(security_groups),
        C(node_labels), C(node_taints) and C(user_data). A new group's count defaults to 1.
    type: raw
  nodes_to_remove:
    description:
      - The nodes that go when a count is lowered, by name, id or address. By default the highest numbers go.
      - A control-plane node goes only when it is named here. Remove its etcd member first.
    type: list
    elements: str
  allow_removal:
    description:
      - With V(false), a run is refused if it would remove a node, or give an existing cluster an earlier expiry.
      - The job template that C(configure_awx.yml) makes sets it to V(false). Left out, it is V(true).
    type: bool
  bastion_enabled:
    description:
      - Adds a bastion with a floating IP. The nodes then accept SSH only from the bastion.
      - V(false) removes it. Left out, a bastion stays, and a new cluster gets none.
    type: bool
  bastion_flavor:
    description: The bastion's flavor, in place of O(flavor).
    type: str
  bastion_image:
    description: The bastion's image, in place of O(image).
    type: str
  bastion_security_groups:
    description: Your own security groups for the bastion, by name or id.
    type: list
    elements: str
  external_network:
    description: The network of floating IPs and of the router's gateway, by name or id.
    type: str
  fixed_network:
    description: Your own network, by name or id. It is never marked or deleted.
    type: str
  fixed_subnet:
    description: Your own subnet, by name or id. Needed when O(fixed_network) has more than one IPv4 subnet.
    type: str
  subnet_cidr:
    description: The range of the subnet that is made for the cluster. Defaults to V(10.6.0.0/24).
    type: str
  dns_nameservers:
    description: The name servers of the subnet that is made for the cluster.
    type: list
    elements: str
  allowed_cidrs:
    description:
      - Who may reach the API, SSH and node ports.
      - Left out, the rules stay, and a new cluster admits no one outside its subnet.
    type: list
    elements: str
  ssh_allowed_cidrs:
    description:
      - Who may reach SSH. Defaults to O(allowed_cidrs).
      - Once it has been given, it stays when it is left out, and O(allowed_cidrs) no longer changes it.
    type: list
    elements: str
  api_allowed_cidrs:
    description:
      - Who may reach the API. Defaults to O(allowed_cidrs).
      - Once it has been given, it stays when it is left out, and O(allowed_cidrs) no longer changes it.
    type: list
    elements: str
  node_port_allowed_cidrs:
    description:
      - Who may reach the node ports. Defaults to O(allowed_cidrs).
      - Once it has been given, it stays when it is left out, and O(allowed_cidrs) no longer changes it.
    type: list
    elements: str
  allowed_address_pairs:
    description: Ranges that the nodes may send from besides their own addresses, such as the pod network.
    type: list
    elements: str
  resource_tags:
    description:
      - A dictionary that is written on every resource of the cluster that can hold tags or metadata.
      - A key that is dropped from it is removed. Tags that others added stay. Left out, the tags stay.
    type: raw
  protect:
    description:
      - V(true) marks the cluster as protected, so that nothing of it is deleted, not even by a scale-down.
      - V(false) lifts the protection, in a run that removes no node. It is refused if O(allow_removal) is false.
        Left out, the protection stays as it is.
    type: bool
  master_lb_enabled:
    description: Puts a load balancer in front of the API. Without it, O(master_count) must be 1. Defaults to V(true).
    type: bool
  floating_ip_enabled:
    description: Gives the API a floating IP. V(false) makes a private cluster. Defaults to V(true).
    type: bool
  api_port:
    description: The API's port. Defaults to V(6443).
    type: int
  api_floating_ip:
    description: The API's floating IP, by address or id. It must exist and be free, and is never marked or deleted.
    type: str
  floating_ip_pool:
    description: Your floating IPs that a cluster may borrow, by address, id or tag. They are never marked or deleted.
    type: list
    elements: str
  allocate_floating_ips:
    description: V(false) forbids allocating a new floating IP. Defaults to V(true).
    type: bool
  keypair:
    description: The name of your own keypair, for the servers.
    type: str
  ssh_public_key:
    description:
      - An OpenSSH public key, or its file's path, from which the cluster's keypair is made.
      - With neither this nor O(keypair), a new private key is written beside the inventory.
    type: str
  ssh_user:
    description: The image's user, for the inventory.
    type: str
  retain:
    description:
      - What to mark so that it survives a delete and is used by the next create. Marks are only added here.
      - On OpenStack, any of V(api_floating_ip), V(bastion_floating_ip), V(network), V(router), V(load_balancer)
        and V(security_groups).
    type: list
    elements: str
  expires_in:
    description: How long until the reaper may take the cluster, such as V(8h). Without it, an expiry is cleared.
    type: str
  load_balancer_provider:
    description: On OpenStack, the Octavia provider, such as V(amphora) or V(ovn). Defaults to the cloud's.
    type: str
  server_group_policy:
    description: On OpenStack, how strictly a group's servers are kept apart. Defaults to V(soft-anti-affinity).
    type: str
    choices: [soft-anti-affinity, anti-affinity]
"""
