"""Runs the product in this process, and builds minimal clusters for the fleet tests."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime, timedelta, timezone

from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.provider import Context
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.approval.approver import Approver
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.fleet.listing import find_clusters
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.fleet.reaping import reap_clusters
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.teardown import tear_down
from tests.lab.clusters.capo import description
from tests.support.clocks import StoppedClock

EXPIRED = "cluster-expires=2020-01-01T00:00:00Z"
UNEXPIRED = "cluster-expires=2999-01-01T00:00:00Z"


def context(check=False, later=timedelta(), **options):
    request = Request.parse({"openstack_cloud": "lab", **options}, check, needs_name=False)
    return Context.start(replace(request, clock=StoppedClock(datetime.now(timezone.utc) + later)))


def preview(**options):
    started = context(check=True, **options)
    approver = Approver(started.request)
    return approver.plan_of(tear_down(started, approver=approver)).as_dict()


def delete(**options):
    return tear_down(context(**options))


def find(**options):
    return by_key(find_clusters(context(**options)).as_dict())


def account(**options):
    return find_clusters(context(**options), with_account=True).as_dict()


def rows(report):
    """The account's rows by id. It fails if a resource has two."""
    found = report["account"]["resources"]
    by_id = {row["id"]: row for row in found}
    assert len(by_id) == len(found)
    return by_id


def having(report, status):
    return {id for id, row in rows(report).items() if row["status"] == status}


def quotas(report):
    return {quota["name"]: quota for quota in report["account"]["quotas"]}


def reap(**options):
    return reap_clusters(context(**{"reap": True, **options}))


def by_key(report):
    return {cluster["key"]: cluster for cluster in report["clusters"]}


def actions(report):
    return {cluster["key"]: cluster["action"] for cluster in report["clusters"]}


def network(build, name, *tags):
    body = {"network": {"name": name}}
    made = build.rest.post("neutron", "/v2.0/networks", body)["network"]["id"]
    if tags:
        build.rest.put("neutron", f"/v2.0/networks/{made}/tags", {"tags": list(tags)})
    return made


def ours(build, name, *tags):
    return network(build, name, f"cluster-owner={name}", *tags)


def capo(build, namespace, name, *tags):
    """Builds a minimal cluster: a network and one machine's port."""
    made = network(build, f"k8s-clusterapi-cluster-{namespace}-{name}", *tags)
    return made, build.port(made, f"{name}-cp-0-0", description=description(name), port_security_enabled=False)
