"""Heat's API and engine."""

import importlib

from lab_common import use_threads


def application():
    use_threads()
    app = importlib.import_module("heat.wsgi.api").application
    from heat.engine import service
    from heat.rpc import api

    service.EngineService("lab", api.ENGINE_TOPIC).start()
    return app
