"""Nodes without a port. On the lab, Nova really fails to schedule them, or detaches their port."""

from __future__ import annotations

import time
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from tests.lab.clusters.build import Build
from tests.lab.fast.cloud import FastProject
from tests.support.processes import wait_until


def without_a_host(build: Build, name: str, ports: Sequence[str] = (), group: str | None = None, **fields: Any) -> str:
    """A server in ERROR with the fault "No valid host was found". Nova never binds its `ports`."""
    if isinstance(build.project, FastProject):
        server = build.server(name, group=group, **fields)
        failed = {"status": "ERROR", "OS-EXT-STS:vm_state": "error", "OS-SRV-USG:launched_at": None}
        build.project.fast.edit(server, **failed)
        return server
    image = build.image("for-another-hypervisor", img_hv_type="vmware")
    body = {"name": name, "flavorRef": "small", "imageRef": image, **fields}
    body["networks"] = [{"port": port} for port in ports] or "none"
    hints = {"os:scheduler_hints": {"group": group}} if group else {}
    server = build.rest.post("nova", "/v2.1/servers", {"server": body, **hints})["server"]["id"]
    fault = wait_until(lambda: build.rest.get("nova", f"/v2.1/servers/{server}")["server"].get("fault"), "a fault")
    assert "No valid host" in fault["message"], fault
    build.rest.delete("glance", f"/v2/images/{image}")
    return server


def detach_port(build: Build, server: str, port: str) -> None:
    """Times are whole seconds, so this lets one pass: a real node runs for a while before it loses its port."""
    if isinstance(build.project, FastProject):
        fast = build.project.fast
        fast.store.clock_ahead += timedelta(seconds=1)
        now = fast.store.written_like(fast.record(port)["updated_at"])
        fast.edit(port, device_id="", device_owner="", status="DOWN", updated_at=now)
        return
    time.sleep(1)
    build.rest.delete("nova", f"/v2.1/servers/{server}/os-interface/{port}")
    wait_until(lambda: not build.rest.get("neutron", f"/v2.0/ports/{port}")["port"]["device_id"], "the detach")
