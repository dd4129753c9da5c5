"""Manila's API, scheduler and share service."""

import importlib
from unittest import mock


def application():
    from manila import monkey_patch

    monkey_patch.patch()
    app = importlib.import_module("manila.wsgi.api").application
    from manila import service
    from oslo_config import cfg

    # The share manager registers options that the API's middleware has already registered with other help texts.
    with mock.patch.object(cfg, "_is_opt_registered", lambda known, option: option.dest in known):
        importlib.import_module("manila.share.manager")
    service.Service.create(binary="manila-scheduler", coordination=True).start()
    service.Service.create(binary="manila-share", host="lab@lab", service_name="lab", coordination=True).start()
    return app
