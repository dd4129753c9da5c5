"""A share driver that stores nothing and always succeeds."""

from manila.share import driver


class Driver(driver.ShareDriver):
    def __init__(self, *args, **kwargs):
        super().__init__(False, *args, **kwargs)

    def _nothing(self, *_args, **_kwargs):
        return None

    delete_share = create_snapshot = delete_snapshot = ensure_share = update_access = _nothing

    def create_share(self, context, share, share_server=None):
        return [f"nfs.invalid:/{share['id']}"]

    def _update_share_stats(self, data=None):
        room = {"total_capacity_gb": 10**6, "free_capacity_gb": 10**6}
        super()._update_share_stats({"storage_protocol": "NFS", "snapshot_support": True, **room})
