"""An ML2 driver that binds every port at once and wires nothing."""

from neutron.services.trunk.drivers import base as trunk_base
from neutron_lib import constants
from neutron_lib import context as neutron_context
from neutron_lib.plugins import directory
from neutron_lib.plugins.ml2 import api


class Trunks(trunk_base.DriverBase):
    is_loaded = True


class Mechanism(api.MechanismDriver):
    connectivity = "l2"

    def initialize(self):
        self.trunks = Trunks("lab", ("other",), ("vlan",), can_trunk_bound_port=True)

    def bind_port(self, context):
        context.set_binding(context.segments_to_bind[0][api.ID], "other", {"port_filter": True}, status="ACTIVE")

    def create_subnet_postcommit(self, context):
        """Add the port that a real DHCP service would: teardown code has to cope with it."""
        subnet = context.current
        if subnet["enable_dhcp"]:
            directory.get_plugin().create_port(
                neutron_context.get_admin_context(),
                {
                    "port": {
                        "name": "",
                        "admin_state_up": True,
                        "network_id": subnet["network_id"],
                        "project_id": subnet["project_id"],
                        "tenant_id": subnet["project_id"],
                        "device_owner": "network:dhcp",
                        "device_id": "dhcp-lab",
                        "fixed_ips": [{"subnet_id": subnet["id"]}],
                        "mac_address": constants.ATTR_NOT_SPECIFIED,
                    }
                },
            )
