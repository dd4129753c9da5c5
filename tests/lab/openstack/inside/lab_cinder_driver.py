"""A volume driver and a backup driver that store nothing and always succeed."""

from cinder.backup import driver as backup_driver
from cinder.volume import driver


class Driver(driver.VolumeDriver):
    def _nothing(self, *_args, **_kwargs):
        return None

    check_for_setup_error = create_volume = delete_volume = extend_volume = _nothing
    create_snapshot = delete_snapshot = create_volume_from_snapshot = _nothing
    create_cloned_volume = create_export = ensure_export = remove_export = _nothing
    terminate_connection = _nothing

    def clone_image(self, *_args, **_kwargs):
        return None, True  # "already cloned": Cinder then skips qemu-img

    def initialize_connection(self, volume, connector, **_kwargs):
        return {"driver_volume_type": "fake", "data": {}}

    def get_volume_stats(self, refresh=False):
        return {
            "volume_backend_name": "lab",
            "vendor_name": "lab",
            "driver_version": "1",
            "storage_protocol": "iSCSI",
            "total_capacity_gb": 10**6,
            "free_capacity_gb": 10**6,
            "reserved_percentage": 0,
            "multiattach": True,
        }


class Backups(backup_driver.BackupDriver):
    def _nothing(self, *_args, **_kwargs):
        return None

    check_for_setup_error = backup = restore = delete_backup = _nothing
