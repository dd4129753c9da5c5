"""Runs the product in this process against a lab vCenter."""

from __future__ import annotations

from contextlib import contextmanager

from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.provider import Context
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.teardown import tear_down
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.connections import connected
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.vsphere.spec import SPEC
from tests.unit.operations.create.specs import run_create


class Product:
    def __init__(self, vcenter):
        self.vcenter = vcenter

    def options(self, name, **options):
        return {**self.vcenter.options, "cluster_name": name, "teardown_timeout": 120, **options}

    def context(self, name="elm", check=False, **options):
        return Context.start(Request.parse(self.options(name, **options), check))

    def create(self, name, check=False, **options):
        return run_create(self.options(name, **options), check)

    def delete(self, name, **options):
        return tear_down(self.context(name, **options))

    @contextmanager
    def provider(self, **options):
        with connected([SPEC.build(self.context(**options))]) as (provider,):
            yield provider


def entry(report, thing):
    (found,) = [each for each in report.entries if each.id == getattr(thing, "_moId", thing)]
    return found


def outcome(report, thing):
    return entry(report, thing).outcome.value
