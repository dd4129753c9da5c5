# A small cluster whose only marks are the user's own tags.

terraform {
  required_providers {
    openstack = { source = "registry.terraform.io/hashicorp/openstack" }
  }
}

provider "openstack" {
  cloud = "lab"
}

variable "name" { type = string }
variable "image" { type = string }
variable "public_network" { type = string }
# 1, or 0 for only the network, the security group and the port, which OpenTofu makes and destroys sooner.
variable "nodes" { type = number }

locals {
  tags     = ["cluster=${var.name}"]
  metadata = { cluster = var.name }
}

resource "openstack_networking_network_v2" "nodes" {
  name = "${var.name}-net"
  tags = local.tags
}

resource "openstack_networking_subnet_v2" "nodes" {
  network_id = openstack_networking_network_v2.nodes.id
  cidr       = "10.6.0.0/24"
  tags       = local.tags

  # So that a failing test does not wait for the default of ten minutes.
  timeouts {
    delete = "4m"
  }
}

resource "openstack_networking_router_v2" "nodes" {
  count               = var.nodes
  name                = "${var.name}-router"
  external_network_id = var.public_network
  tags                = local.tags
}

resource "openstack_networking_router_interface_v2" "nodes" {
  count     = var.nodes
  router_id = openstack_networking_router_v2.nodes[0].id
  subnet_id = openstack_networking_subnet_v2.nodes.id
}

resource "openstack_networking_secgroup_v2" "nodes" {
  name = "${var.name}-nodes"
  tags = local.tags
}

resource "openstack_networking_port_v2" "node" {
  network_id         = openstack_networking_network_v2.nodes.id
  security_group_ids = [openstack_networking_secgroup_v2.nodes.id]
  tags               = local.tags

  fixed_ip {
    subnet_id = openstack_networking_subnet_v2.nodes.id
  }
}

resource "openstack_networking_floatingip_v2" "api" {
  count      = var.nodes
  pool       = "public"
  port_id    = openstack_networking_port_v2.node.id
  tags       = local.tags
  depends_on = [openstack_networking_router_interface_v2.nodes]
}

resource "openstack_compute_servergroup_v2" "nodes" {
  count    = var.nodes
  name     = "${var.name}-nodes"
  policies = ["soft-anti-affinity"]
}

resource "openstack_compute_instance_v2" "node" {
  count     = var.nodes
  name      = "${var.name}-node-0"
  image_id  = var.image
  flavor_id = "small"
  metadata  = local.metadata

  network {
    port = openstack_networking_port_v2.node.id
  }

  scheduler_hints {
    group = openstack_compute_servergroup_v2.nodes[0].id
  }
}

output "subnet" { value = openstack_networking_subnet_v2.nodes.id }
output "port" { value = openstack_networking_port_v2.node.id }
