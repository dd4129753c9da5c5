"""Forks one real process for each teardown, so that it can be killed, with the SDKs imported only once.

Over a Unix socket it takes a line of options, and answers with a line for the process id and one for the ending.
"""

from __future__ import annotations

import json
import os
import socketserver
import sys
import time
import traceback

from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.provider import Context
from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.core.summary import summary_lines
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.teardown import tear_down


def run(options: dict) -> dict:
    try:
        report = tear_down(Context.start(Request.parse(options)))
    except Refusal as refusal:
        return {"how": "refused", "text": str(refusal)}
    except Exception:
        return {"how": "crashed", "text": traceback.format_exc()}
    return {"how": "complete" if report.complete else "incomplete", "text": "\n".join(summary_lines(report))}


class Handler(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        self.wfile.write(b"%d\n" % os.getpid())
        options, began = json.loads(self.rfile.readline()), time.monotonic()
        ending = run(options)
        self.wfile.write(json.dumps({**ending, "seconds": time.monotonic() - began}).encode() + b"\n")


class Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    pass


if __name__ == "__main__":
    for library in sys.argv[2:]:
        __import__(library)
    with Server(sys.argv[1], Handler) as server:
        print("ready", flush=True)
        server.serve_forever()
