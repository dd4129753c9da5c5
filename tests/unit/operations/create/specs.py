"""Reads variables as create_cluster.yml does."""

from __future__ import annotations

from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.create.reading import read_spec
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.create.registry import OPENSTACK
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.create.settings import with_template


def spec_of(**variables):
    request = Request.parse({"cluster_name": "prod", **variables})
    return read_spec(request, with_template(request.options), OPENSTACK)
