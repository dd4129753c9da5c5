"""An Octavia provider that, like OVN's, has only a VIP port. It costs a small part of what an amphora does."""

import logging
import time

from octavia.api.drivers.driver_agent import driver_updater
from octavia.db import api as db
from octavia.db import models
from octavia_lib.api.drivers import exceptions, provider_base

PENDING = ("PENDING_CREATE", "PENDING_UPDATE", "PENDING_DELETE")
# The API calls a provider before it commits, so the work shows in the database only some time later.
WATCH_SECONDS = 60
_last_call = time.monotonic()


class Provider(provider_base.ProviderDriver):
    def create_vip_port(self, *_args, **_kwargs):
        raise exceptions.NotImplementedError  # Octavia then makes the port itself

    def _accept(self, *_args, **_kwargs):
        global _last_call
        _last_call = time.monotonic()

    loadbalancer_create = loadbalancer_update = loadbalancer_delete = _accept
    listener_create = listener_update = listener_delete = _accept
    pool_create = pool_update = pool_delete = _accept
    member_create = member_update = member_delete = member_batch_update = _accept
    health_monitor_create = health_monitor_update = health_monitor_delete = _accept
    l7policy_create = l7policy_update = l7policy_delete = _accept
    l7rule_create = l7rule_update = l7rule_delete = _accept


def _final_statuses(balancer):
    statuses = {}

    def settle(kind, item, parent_goes):
        goes = parent_goes or item.provisioning_status == "PENDING_DELETE"
        if goes or item.provisioning_status in PENDING:
            status = (
                {"provisioning_status": "DELETED"}
                if goes
                else {"provisioning_status": "ACTIVE", "operating_status": "ONLINE"}
            )
            statuses.setdefault(kind, []).append({"id": item.id, **status})
        return goes

    all_goes = settle("loadbalancers", balancer, False)
    for listener in balancer.listeners:
        listener_goes = settle("listeners", listener, all_goes)
        for policy in listener.l7policies:
            policy_goes = settle("l7policies", policy, listener_goes)
            for rule in policy.l7rules:
                settle("l7rules", rule, policy_goes)
    for pool in balancer.pools:
        pool_goes = settle("pools", pool, all_goes)
        for member in pool.members:
            settle("members", member, pool_goes)
        if pool.health_monitor:
            settle("healthmonitors", pool.health_monitor, pool_goes)
    return statuses


def finish_pending():
    if time.monotonic() - _last_call > WATCH_SECONDS:
        return
    table = models.LoadBalancer
    with db.session().begin() as session:
        pending = session.query(table).filter(table.provider == "lab", table.provisioning_status.in_(PENDING))
        updates = [_final_statuses(balancer) for balancer in pending]
    for update in updates:
        try:
            driver_updater.DriverUpdater().update_loadbalancer_status(update)
        except exceptions.UpdateStatusError as error:
            logging.getLogger("lab").error("could not finish a load balancer: %s", error.fault_string)
