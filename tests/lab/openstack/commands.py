"""What install, up, down and status do."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from tests.lab.openstack import config, database, processes
from tests.lab.openstack.lab import HERE, REGION, Lab, LabError
from tests.lab.openstack.rest import Rest
from tests.lab.openstack.services import SERVICES, Service


def _install_packages(lab: Lab) -> None:
    wanted, installed = HERE / "requirements.txt", lab.venv / "requirements.txt"
    if installed.exists() and installed.read_text() == wanted.read_text():
        return
    uv = shutil.which("uv", path=f"{HERE.parents[2] / 'build/tools/bin'}:{os.environ.get('PATH', '')}")
    if not uv:
        raise LabError("uv is missing. Run make in the checkout first, or put uv on PATH.")
    if not lab.venv.exists():
        subprocess.run([uv, "venv", "-q", "-p", sys.executable, lab.venv], check=True)
    subprocess.run([uv, "pip", "install", "-q", "-p", lab.venv, "-r", wanted], check=True)
    shutil.copy(wanted, installed)
    processes.say("packages")


def install(lab: Lab) -> None:
    database.install()
    _install_packages(lab)
    if lab.blank.exists():
        return
    config.write(lab, SERVICES.values())
    try:
        database.start(lab)
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(partial(database.migrate, lab), SERVICES.values()))
    finally:
        processes.stop(lab, ["mariadb"])
    shutil.copytree(lab.state, lab.root / "blank.part", dirs_exist_ok=True)
    (lab.root / "blank.part").rename(lab.blank)
    processes.say("installed")


def _with_needs(names: Collection[str]) -> set[str]:
    return {"keystone", *names}.union(*(_with_needs(SERVICES[name].needs) for name in names))


def _register(admin: Rest, service: Service) -> None:
    entry = admin.ensure("keystone", "/v3/services", "service", name=service.name, type=service.type)
    present = {found["interface"] for found in admin.list("keystone", f"/v3/endpoints?service_id={entry}", "endpoints")}
    for interface in {"public", "internal"} - present:
        url = admin.lab.url(service.name) + service.path
        fields = {"service_id": entry, "interface": interface, "region_id": REGION, "url": url}
        admin.post("keystone", "/v3/endpoints", {"endpoint": fields})


def up(lab: Lab, services: Collection[str] = (), fresh: bool = False) -> None:
    if not lab.blank.exists():
        raise LabError("The lab is not installed. Run: python -m tests.lab.openstack install")
    if fresh:
        down(lab)
        for folder in (lab.state, lab.etc, lab.logs):
            shutil.rmtree(folder)
        shutil.copytree(lab.blank, lab.state)
        lab = Lab.create()
    config.write_shared(lab)
    database.start(lab)
    names = _with_needs(services or SERVICES)
    starting = {}

    def start(service: Service) -> None:
        name = service.name
        for need in service.needs:
            starting[need].result()
        if not processes.is_up(lab, name):
            # Written this late, because it may name something that an earlier service created.
            config.write(lab, [service])
            database.migrate(lab, service)
            command = processes.inside(lab, "lab_serve.py", name, lab.port(name), "--config-file", lab.conf(name))
            processes.spawn(lab, name, command)
            processes.wait(lab, name, partial(processes.is_up, lab, name))
            processes.say(f"{name} is up")
        if name != "keystone":
            starting["keystone"].result()
            # The catalog lists only what has started, so that clients do not try absent services.
            processes.once(lab, f"catalog-{name}", lambda: _register(Rest(lab, "admin", "admin"), service))
        if service.seed:
            processes.once(lab, f"seed-{name}", partial(service.seed, lab))

    with ThreadPoolExecutor(len(SERVICES)) as pool:
        for service in SERVICES.values():
            if service.name in names:
                starting[service.name] = pool.submit(start, service)
    for future in starting.values():
        future.result()
    processes.say(f"ready: export OS_CLIENT_CONFIG_FILE={lab.clouds_yaml}")


def down(lab: Lab, services: Collection[str] = ()) -> None:
    processes.stop(lab, services or SERVICES)
    if not services:
        processes.stop(lab, ["mariadb"])
    processes.say("stopped")


def status(lab: Lab) -> None:
    for name in ["mariadb", *SERVICES]:
        pid = processes.pid_of(lab, name)
        if not pid:
            print(f"{name:10} down")
            continue
        stat = processes.proc_stat(pid)
        seconds = (int(stat[11]) + int(stat[12])) / os.sysconf("SC_CLK_TCK")
        mebibytes = int(stat[21]) * os.sysconf("SC_PAGE_SIZE") >> 20
        where = lab.db_socket if name == "mariadb" else lab.url(name)
        print(f"{name:10} pid {pid:<8} {mebibytes:4} MiB {seconds:8.1f} s CPU  {where}")
