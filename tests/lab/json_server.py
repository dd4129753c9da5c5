"""Serves a stand-in's JSON API on loopback."""

from __future__ import annotations

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from werkzeug import Request, Response
from werkzeug.serving import make_server


@contextmanager
def serving_json(answer: Callable[[Request], tuple[int, object]]) -> Iterator[str]:
    """Yields the server's URL. `answer` returns a status and a document."""

    @Request.application
    def application(request: Request) -> Response:
        status, document = answer(request)
        return Response(json.dumps(document), status, mimetype="application/json")

    server = make_server("127.0.0.1", 0, application)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
