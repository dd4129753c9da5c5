"""A model of a real cloud: every request takes longer, and deletes stay visible for a while."""

from __future__ import annotations

import json
import re
import time

from tests.lab.openstack.project import Project
from tests.lab.openstack.proxy import CloudProxy
from tests.lab.proxy import Reply

DELAY_SECONDS = 0.1
# By service: the keys of a listing and of one record, the seconds that a deleted record stays visible, and its fields
# during that time.
LINGERING = {
    "nova": ("servers", "server", 5, {"OS-EXT-STS:task_state": "deleting"}),
    "octavia": ("loadbalancers", "loadbalancer", 15, {"provisioning_status": "PENDING_DELETE"}),
}


def add_distance(proxy: CloudProxy, project: Project) -> None:
    proxy.on().before(lambda _: time.sleep(DELAY_SECONDS))
    servers = project.rest.list("nova", "/v2.1/servers/detail", "servers")
    balancers = project.rest.list("octavia", "/v2/lbaas/loadbalancers", "loadbalancers")
    for service, records in (("nova", servers), ("octavia", balancers)):
        _linger(proxy, service, {record["id"]: record for record in records})


def _linger(proxy: CloudProxy, service: str, records: dict[str, dict]) -> None:
    collection, member, seconds, look = LINGERING[service]
    visible_until: dict[str, float] = {}

    def act(exchange, forward):
        reply = forward()
        target = re.search(rf"/{collection}(?:/([^/?]+))?(?:\?|$)", exchange.path)
        if reply is None or target is None:
            return reply
        if exchange.method == "DELETE" and reply.status < 300:
            visible_until.setdefault(target[1], time.monotonic() + seconds)
        ghosts = {key: {**records[key], **look} for key, end in list(visible_until.items()) if end > time.monotonic()}
        if exchange.method != "GET" or not ghosts:
            return reply
        if target[1] in ghosts and reply.status == 404:
            return Reply(200, {"Content-Type": "application/json"}, json.dumps({member: ghosts[target[1]]}).encode())
        if target[1] in (None, "detail") and reply.status == 200:
            reply.edit_json(lambda page: _with_ghosts(page, collection, ghosts))
        return reply

    proxy.on(service).do(act)


def _with_ghosts(page: dict, collection: str, ghosts: dict[str, dict]) -> dict:
    return {
        **page,
        collection: [*(record for record in page[collection] if record["id"] not in ghosts), *ghosts.values()],
    }
