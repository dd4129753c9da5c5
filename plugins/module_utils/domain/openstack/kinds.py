"""The names of the OpenStack kinds, as reports and `skip_kinds` spell them.

A new kind needs a constant here only if code outside its own file names it.
"""

from __future__ import annotations

PROVIDER = "openstack"

# Nova
SERVER = "server"
SERVER_GROUP = "server_group"
KEYPAIR = "keypair"

# Neutron
NETWORK = "network"
SUBNET = "subnet"
SUBNET_POOL = "subnet_pool"
PORT = "port"
TRUNK = "trunk"
ROUTER = "router"
ROUTER_INTERFACE = "router_interface"
ROUTER_ROUTE = "router_route"
SECURITY_GROUP = "security_group"
FLOATING_IP = "floating_ip"
PORT_FORWARDING = "port_forwarding"

# Octavia
LOAD_BALANCER = "load_balancer"
LISTENER = "listener"
POOL = "pool"
MEMBER = "member"
HEALTH_MONITOR = "health_monitor"
L7_POLICY = "l7_policy"
L7_RULE = "l7_rule"

# Cinder and Manila
VOLUME = "volume"
SNAPSHOT = "snapshot"
BACKUP = "backup"
SHARE = "share"
SHARE_SNAPSHOT = "share_snapshot"
SHARE_NETWORK = "share_network"

# Glance and Swift
IMAGE = "image"
CONTAINER = "container"

# Barbican and Keystone
SECRET = "secret"
SECRET_CONTAINER = "secret_container"
APPLICATION_CREDENTIAL = "application_credential"
TRUSTEE = "trustee"

# Heat and Magnum
STACK = "stack"
MAGNUM_CLUSTER = "magnum_cluster"
