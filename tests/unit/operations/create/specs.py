"""Parses variables and runs create, as the module cluster_infrastructure does."""

from __future__ import annotations

from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.provider import Context
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.frontend.create_spec import read_spec
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.create.run import create_cluster


def spec_of(**variables):
    options = {"cluster_name": "prod", "cluster_providers": ["openstack"], **variables}
    return read_spec(Request.parse(options), options)[0]


def run_create(options, check_mode=False, killed=lambda: False):
    context = Context.start(Request.parse(options, check_mode), killed)
    return create_cluster(context, *read_spec(context.request, options))
