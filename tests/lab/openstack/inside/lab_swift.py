"""Swift's proxy, and behind it an account, a container and an object server on ports of the system's choosing."""

import logging
import sys
import threading

from lab_common import LAB

STATE = LAB / "state/swift"


class _ToStandardError(logging.StreamHandler):
    """Takes the place of Swift's syslog handler."""

    def __init__(self, *_args, **_kwargs):
        super().__init__()


def _start_storage():
    """The proxy needs eventlet's own server at the other end; all three share one thread."""
    import eventlet.wsgi
    from swift.account.server import AccountController
    from swift.common import ring
    from swift.common.http_protocol import SwiftHttpProtocol
    from swift.container.server import ContainerController
    from swift.obj.server import ObjectController

    (STATE / "devices/disk").mkdir(parents=True, exist_ok=True)
    settings = {
        "devices": str(STATE / "devices"),
        "mount_check": "false",
        "swift_dir": str(STATE),
        "fallocate_reserve": "0",
    }
    servers = []
    for kind, controller in (
        ("account", AccountController),
        ("container", ContainerController),
        ("object", ObjectController),
    ):
        listener = eventlet.listen(("127.0.0.1", 0))
        builder = ring.RingBuilder(2, 1, 0)
        place = {"region": 1, "zone": 1, "ip": "127.0.0.1", "port": listener.getsockname()[1]}
        builder.add_dev({"id": 0, "device": "disk", "weight": 1, **place})
        builder.rebalance()
        builder.get_ring().save(str(STATE / f"{kind}.ring.gz"))
        servers.append((listener, controller(settings)))

    def serve():
        pool = eventlet.GreenPool()
        for listener, app in servers:
            pool.spawn(eventlet.wsgi.server, listener, app, log_output=False, protocol=SwiftHttpProtocol)
        pool.waitall()

    threading.Thread(target=serve, daemon=True).start()


def application():
    from swift.common import utils, wsgi
    from swift.common.utils import logs

    logs.ThreadSafeSysLogHandler = _ToStandardError
    utils.HASH_PATH_SUFFIX = b"lab"  # otherwise read from /etc/swift
    _start_storage()
    return wsgi.loadapp(sys.argv[-1], allow_modify_pipeline=False)
