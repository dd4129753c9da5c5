"""Nova's fake hypervisor, changed so that its guests outlive a restart."""

from nova import context, objects
from nova.virt import fake


class Driver(fake.FakeDriverWithoutFakeNodes):
    def init_host(self, host):
        super().init_host(host)
        admin = context.get_admin_context()
        for guest in objects.InstanceList.get_by_host(admin, host, ["info_cache", "flavor"]):
            self.spawn(admin, guest, None, [], None, {}, guest.get_network_info(), power_on=guest.vm_state != "stopped")

    def detach_interface(self, context, instance, vif):
        """Nova's fake driver fails here for a server that it has forgotten, as it does after a restart."""
