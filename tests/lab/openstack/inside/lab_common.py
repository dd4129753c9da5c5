"""Shared by the files that run inside a service's process."""

import logging
import os
import threading
import time
from pathlib import Path

LAB = Path(os.environ["LAB_DIR"])


def use_threads():
    """Choose oslo.service's threading backend; this has to come before the service's own imports."""
    from oslo_service import backend

    backend.init_backend(backend.BackendType.THREADING)


def stay_on_loopback():
    """Stop the services from finding their own address, which they do by opening a socket to an outside one."""
    from oslo_utils import netutils

    netutils.get_my_ipv4, netutils.get_my_ipv6 = lambda: "127.0.0.1", lambda: "::1"


def every(seconds, action):
    def loop():
        while True:
            time.sleep(seconds)
            try:
                action()
            except Exception:
                logging.getLogger("lab").exception("periodic job failed")

    threading.Thread(target=loop, daemon=True).start()
