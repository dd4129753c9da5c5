"""Runs one service, API and workers together, in one process: lab_serve.py SERVICE PORT --config-file FILE

The in-memory message bus works only inside one process, and the stock launchers fork. So lab_<service>.application()
loads the WSGI application and starts the workers as threads.
"""

import fcntl
import gc
import hashlib
import importlib
import json
import logging
import os
import signal
import sys
import threading
import time
import traceback
from functools import partial

import lab_requests
from cheroot import wsgi
from lab_common import LAB, stay_on_loopback, use_threads

# keystonemiddleware's own default.
TOKEN_CACHE_SECONDS = 300


def check_each_token_once():
    """Share validated tokens between the services, as memcached does in a real cloud."""
    from keystonemiddleware.auth_token import AuthProtocol

    fetch, locks = AuthProtocol.fetch_token, [threading.Lock() for _ in range(64)]
    folder = LAB / "state/checked-tokens"
    folder.mkdir(exist_ok=True)

    def fetch_in_turn(self, token, **options):
        name = hashlib.sha256(f"{token} {self._include_service_catalog}".encode()).hexdigest()
        with locks[hash(token) % len(locks)], open(folder / name, "a+") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            file.seek(0)
            if (known := file.read()) and time.time() - os.fstat(file.fileno()).st_mtime < TOKEN_CACHE_SECONDS:
                return json.loads(known)
            found = fetch(self, token, **options)
            file.truncate(0)
            json.dump(found, file)
            return found

    AuthProtocol.fetch_token = fetch_in_turn


def keep_compiled_queries():
    """Enlarge SQLAlchemy's query cache, which is too small for Neutron's many queries."""
    import sqlalchemy

    sqlalchemy.create_engine = partial(sqlalchemy.create_engine, query_cache_size=5000)


def serve(service, port):
    stay_on_loopback()
    if service == "magnum":
        use_threads()  # its file imports Magnum at the top, to define the cluster driver
    keep_compiled_queries()
    lab_requests.sign_own_requests(service)
    logging.disable(logging.INFO)
    gc.set_threshold(50_000, 20, 100)
    app = importlib.import_module(f"lab_{service}").application()
    importlib.import_module("lab_messaging").install()  # imported late, because it imports eventlet, which Nova forbids
    check_each_token_once()
    gc.freeze()
    server = wsgi.Server(
        ("127.0.0.1", port),
        lab_requests.logged(app, service),
        numthreads=48,
        request_queue_size=256,
        timeout=120,
        server_name="127.0.0.1",
    )
    server.keep_alive_conn_limit = 500
    server.prepare()
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # some services install slow handlers
    (LAB / f"run/{service}.ready").touch()
    server.serve()


if __name__ == "__main__":
    name, number, *options = sys.argv[1:]
    sys.argv = [f"{name}-api", *options]
    try:
        serve(name, int(number))
    except BaseException:
        traceback.print_exc()
    os._exit(1)  # worker threads would keep a broken process alive
