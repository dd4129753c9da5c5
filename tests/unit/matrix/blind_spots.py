"""The marks that a resource can carry, and the ways in which a run can fail to see them."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from tests.lab.fast.services.nova import VOLUMES

MARKS = {"retain": "retain", "protected": "cluster-protected", "contested": "cluster-owner=default/prod-2"}
_TAGGED = ("network", "subnet", "router", "port", "trunk", "floating_ip", "security_group", "subnet_pool", "qos_policy")
# By kind: the fields that can hold a mark, the usual one first.
FIELDS = {
    **dict.fromkeys((*_TAGGED, "load_balancer", "listener", "pool", "l7_policy"), ("tags", "description")),
    **dict.fromkeys(("member", "health_monitor", "l7_rule", "image", "stack"), ("tags",)),
    **dict.fromkeys(("volume", "snapshot", "backup", "share", "share_snapshot"), ("metadata", "description")),
    **dict.fromkeys(("zone", "recordset", "port_forwarding", "share_network"), ("description",)),
    # Keystone cannot change a credential, so one that an installer made never gets a mark.
    **dict.fromkeys(("application_credential", "keypair", "server_group", "secret_container"), ()),
    "server": ("tags", "metadata", "description"),
    "magnum_cluster": ("labels",),
    "secret": ("_metadata",),
    "container": ("metadata",),
}
# These kinds' marks are not fields of a record: a secret's metadata has its own URL, and a container's is in headers.
_NOT_IN_A_RECORD = ("secret", "container")
# By kind: the field that makes the service itself refuse a delete.
LOCKS = {"server": "locked", "image": "protected"}
# The kinds whose ids appear in the records of the cluster's other resources.
REFERENCED = {
    *("server", "port", "trunk", "volume", "security_group", "network", "subnet", "router", "share", "stack"),
    "subnet_pool",
    *("load_balancer", "listener", "pool", "member", "health_monitor", "l7_policy", "l7_rule"),
}


class Case(NamedTuple):
    # "listing", "omitted", "omitted_later", "legacy_nova", "no_cascade_flag", "no_<field>", or "nothing".
    blind_spot: str
    # A key of MARKS, "locked" or "unmarked".
    mark: str
    field: str = ""


def cases(label: str, kind: str, is_named: bool, in_rounds: bool) -> Iterator[Case]:
    fields = FIELDS[kind]
    marked = [(mark, fields[0]) for mark in ("protected", "retain") if fields]
    yield from (Case("listing", *mark) for mark in marked or [("unmarked",)])
    if kind in REFERENCED and is_named:
        yield from (Case("omitted", *mark) for mark in [*marked, ("unmarked",)])
    if kind in REFERENCED and in_rounds:
        yield Case("omitted_later", "retain", fields[0])
    if fields and kind != "container":  # a container's only field for marks already holds its owner
        yield Case("nothing", "contested", "description" if fields[0] == "metadata" else fields[0])
    if fields and kind not in _NOT_IN_A_RECORD:
        yield Case(f"no_{fields[0]}", "retain", fields[0])
        yield from (Case(f"no_{field}", "protected", field) for field in fields)
    if kind in LOCKS:
        yield Case(f"no_{LOCKS[kind]}", "locked", LOCKS[kind])
    if kind == "server":
        yield Case("legacy_nova", "retain", "tags")
    if label.endswith(("_root", "_volume")):
        yield from (Case(blind_spot, "retain", "metadata") for blind_spot in ("legacy_nova", "no_cascade_flag"))


def put_mark(fast, key: str, case: Case) -> None:
    if case.mark == "locked":
        fast.edit(key, **{case.field: True})
    elif case.mark in MARKS:
        kind, record = fast.store.find(key)
        text, old = MARKS[case.mark], record[case.field]
        name, _, value = text.partition("=")
        if case.field == "description":
            new = f"{old or ''} {text}".strip()
        elif case.field == "tags":
            new = [*(old or ()), text]
        else:
            new = {**old, f"X-Container-Meta-{name}" if kind == "container" else name: value or "true"}
        fast.edit(key, **{case.field: new})


def blind(fast, key: str, case: Case) -> None:
    kind = fast.store.find(key)[0]
    if case.blind_spot == "listing":
        collection = fast.api.collections[kind]
        fast.on(collection.service, "GET", rf"^{collection.path}(/detail)?/?(\?|$)").answer(503)
    elif case.blind_spot == "omitted":
        assert any(key in json.dumps(fast.record(other)) for other in fast.ids() - {key}), "Nothing names it."
        fast.hide(key)
    elif case.blind_spot == "omitted_later":
        fast.on(where=lambda exchange: exchange.writes).before(lambda exchange: fast.hide(key))
    elif case.blind_spot == "legacy_nova":
        fast.use_legacy_nova()
    elif case.blind_spot == "no_cascade_flag":
        fast.drop_field("server", f"{VOLUMES}.delete_on_termination")
    else:
        fast.drop_field(kind, case.field)
