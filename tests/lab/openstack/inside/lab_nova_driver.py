"""Nova's fake hypervisor, changed so that its guests outlive a restart, and two hosts can share a process."""

import uuid

from nova import context, objects
from nova.virt import fake, node


class Driver(fake.FakeDriverWithoutFakeNodes):
    def init_host(self, host):
        super().init_host(host)
        admin = context.get_admin_context()
        for guest in objects.InstanceList.get_by_host(admin, host, ["info_cache", "flavor"]):
            self.spawn(admin, guest, None, [], None, {}, guest.get_network_info(), power_on=guest.vm_state != "stopped")

    def _node_uuid(self):
        """Nova keeps one node identity for each process, and the first host has it."""
        is_first = self._host == fake.CONF.host
        return node.get_local_node_uuid() if is_first else str(uuid.uuid5(uuid.NAMESPACE_DNS, self._host))

    def get_available_resource(self, nodename):
        return {**super().get_available_resource(nodename), "uuid": self._node_uuid()}

    def get_nodenames_by_uuid(self, refresh=False):
        return {self._node_uuid(): self._host}

    def detach_interface(self, context, instance, vif):
        """Nova's fake driver fails here for a server that it has forgotten, as it does after a restart."""
