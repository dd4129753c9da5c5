# The cluster that every contender deletes. It has Cluster API's names and descriptions.
# Each load balancer has an amphora, a listener, a pool, a monitor and an address.

terraform {
  required_providers {
    openstack = { source = "registry.terraform.io/hashicorp/openstack" }
  }
}

provider "openstack" {
  cloud = "lab"
}

variable "name" { type = string }
variable "servers" { type = number }
variable "balancers" { type = number }
variable "image" { type = string }
variable "public_network" { type = string }

locals {
  network     = "k8s-clusterapi-cluster-default-${var.name}"
  description = "Created by cluster-api-provider-openstack cluster default-${var.name}"
  roles       = ["controlplane", "worker", "bastion"]
}

resource "openstack_networking_network_v2" "nodes" {
  name        = local.network
  description = local.description
}

resource "openstack_networking_subnet_v2" "nodes" {
  name        = local.network
  description = local.description
  network_id  = openstack_networking_network_v2.nodes.id
  cidr        = "10.6.0.0/24"
}

resource "openstack_networking_router_v2" "nodes" {
  name                = local.network
  description         = local.description
  external_network_id = var.public_network
}

resource "openstack_networking_router_interface_v2" "nodes" {
  router_id = openstack_networking_router_v2.nodes.id
  subnet_id = openstack_networking_subnet_v2.nodes.id
}

resource "openstack_networking_secgroup_v2" "role" {
  count       = 3
  name        = "k8s-cluster-default-${var.name}-secgroup-${local.roles[count.index]}"
  description = "Cluster API managed group"
}

resource "openstack_networking_secgroup_rule_v2" "from_other_role" {
  count             = 3
  direction         = "ingress"
  ethertype         = "IPv4"
  security_group_id = openstack_networking_secgroup_v2.role[count.index].id
  remote_group_id   = openstack_networking_secgroup_v2.role[(count.index + 2) % 3].id
}

resource "openstack_networking_port_v2" "node" {
  count              = var.servers
  name               = "${var.name}-${count.index}-0"
  description        = "Created by cluster-api-provider-openstack cluster ${var.name}"
  network_id         = openstack_networking_network_v2.nodes.id
  security_group_ids = [openstack_networking_secgroup_v2.role[count.index % 3].id]

  fixed_ip {
    subnet_id = openstack_networking_subnet_v2.nodes.id
  }
}

resource "openstack_compute_instance_v2" "node" {
  count     = var.servers
  name      = "${var.name}-${count.index}"
  image_id  = var.image
  flavor_id = "small"

  network {
    port = openstack_networking_port_v2.node[count.index].id
  }
}

resource "openstack_lb_loadbalancer_v2" "service" {
  count                 = var.balancers
  name                  = "kube_service_${var.name}_default_web${count.index}"
  vip_subnet_id         = openstack_networking_subnet_v2.nodes.id
  loadbalancer_provider = "amphora"
}

resource "openstack_lb_listener_v2" "service" {
  count           = var.balancers
  name            = openstack_lb_loadbalancer_v2.service[count.index].name
  loadbalancer_id = openstack_lb_loadbalancer_v2.service[count.index].id
  protocol        = "TCP"
  protocol_port   = 443
}

resource "openstack_lb_pool_v2" "service" {
  count       = var.balancers
  name        = openstack_lb_loadbalancer_v2.service[count.index].name
  listener_id = openstack_lb_listener_v2.service[count.index].id
  protocol    = "TCP"
  lb_method   = "ROUND_ROBIN"
}

resource "openstack_lb_monitor_v2" "service" {
  count       = var.balancers
  pool_id     = openstack_lb_pool_v2.service[count.index].id
  type        = "TCP"
  delay       = 10
  timeout     = 5
  max_retries = 3
}

resource "openstack_networking_floatingip_v2" "front" {
  count       = 1 + var.balancers
  pool        = "public"
  description = local.description
  port_id     = concat([openstack_networking_port_v2.node[0].id], openstack_lb_loadbalancer_v2.service[*].vip_port_id)[count.index]
  depends_on  = [openstack_networking_router_interface_v2.nodes]
}

output "network" { value = openstack_networking_network_v2.nodes.id }
output "subnet" { value = openstack_networking_subnet_v2.nodes.id }
output "router" { value = openstack_networking_router_v2.nodes.id }
output "groups" { value = openstack_networking_secgroup_v2.role[*].id }
output "ports" { value = openstack_networking_port_v2.node[*].id }
output "servers" { value = openstack_compute_instance_v2.node[*].id }
output "balancers" { value = openstack_lb_loadbalancer_v2.service[*].id }
output "addresses" { value = openstack_networking_floatingip_v2.front[*].id }
