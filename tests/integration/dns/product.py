"""Runs the product in this process."""

from __future__ import annotations

from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.provider import Context
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.dns import cluster_records
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.teardown import tear_down


def context(host, name, check=False, **options):
    given = {**host.variables, "cluster_name": name, "teardown_timeout": 300, **options}
    return Context.start(Request.parse(given, check, needs_name=False))


def delete(host, name, **options):
    return tear_down(context(host, name, **options))


def remove(host, name, **options):
    return cluster_records.remove(context(host, name, **options))


def publish(host, name, **options):
    return cluster_records.publish(context(host, name, **options))


def outcomes(report):
    return {entry.name: entry.outcome.value for entry in report.entries}


def reason(report, name):
    return next(entry.reason for entry in report.entries if entry.name == name)
