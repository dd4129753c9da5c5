"""Shows where a run's time went, from the requests that the services logged."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from tests.lab.openstack.project import Request

ID = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}")


def show(title: str, requests: Sequence[Request], began: float) -> None:
    """Prints one line for each type of request, such as `DELETE neutron /v2.0/ports/<id>`."""
    groups: dict[str, list[Request]] = defaultdict(list)
    for request in requests:
        groups[f"{request.method} {request.service} {ID.sub('<id>', request.path.partition('?')[0])}"].append(request)
    print(f"\n  {title}\n    {'first':>6} {'last':>6} {'slowest':>7} {'count':>5}")
    for name, group in groups.items():
        first = group[0].time - began
        last = max(request.time + request.milliseconds / 1000 for request in group) - began
        slowest = max(request.milliseconds for request in group) / 1000
        errors = Counter(request.status for request in group if request.status >= 400)
        refused = "".join(f", {count} answered {status}" for status, count in errors.items())
        print(f"    {first:6.1f} {last:6.1f} {slowest:7.1f} {len(group):5}  {name}{refused}", flush=True)
