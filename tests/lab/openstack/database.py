"""MariaDB, and each service's tables in it."""

from __future__ import annotations

import os
import shutil
import socket
import subprocess
from functools import partial

from tests.lab.openstack import processes
from tests.lab.openstack.lab import Lab, LabError
from tests.lab.openstack.services import Service

PACKAGES = ["mariadb-server-core", "mariadb-client-core"]


def _program(name: str) -> str | None:
    return shutil.which(name, path=os.environ.get("PATH", "") + ":/usr/sbin")


def install() -> None:
    if _program("mariadbd") and _program("mariadb-install-db"):
        return
    if os.geteuid() or not _program("apt-get"):
        raise LabError("MariaDB is missing. On Debian or Ubuntu: sudo apt-get install " + " ".join(PACKAGES))
    environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
    for arguments in (["update"], ["install", "--no-install-recommends", *PACKAGES]):
        subprocess.run(["apt-get", "-qq", *arguments], env=environment, stdout=subprocess.DEVNULL, check=True)


def start(lab: Lab) -> None:
    options = [
        "--no-defaults",
        f"--datadir={lab.state / 'db'}",
        "--innodb-log-file-size=32M",
        "--innodb-flush-log-at-trx-commit=0",
        "--innodb-doublewrite=0",
        "--innodb-file-per-table=0",
        "--innodb-use-native-aio=0",
        "--debug-no-sync",
        "--character-set-server=utf8mb3",
        "--collation-server=utf8mb3_general_ci",
        *(["--user=root"] if os.geteuid() == 0 else []),
    ]
    first = [_program("mariadb-install-db"), *options, "--skip-test-db", "--skip-name-resolve"]
    processes.once(lab, "mariadb-files", partial(processes.call, lab, "mariadb", first))
    # No TCP port and no passwords: only the lab directory's owner can reach the socket.
    access = [f"--socket={lab.db_socket}", "--skip-networking", "--skip-grant-tables"]
    sizes = ["--max-connections=1000", "--innodb-buffer-pool-size=256M"]
    # Planning Neutron's joins of twenty tables in full costs far more than running them.
    processes.spawn(lab, "mariadb", [_program("mariadbd"), *options, *access, *sizes, "--optimizer-search-depth=1"])

    def answers() -> bool:
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(str(lab.db_socket)) == 0

    processes.wait(lab, "mariadb", answers)


def migrate(lab: Lab, service: Service) -> None:
    def run(tool: str, *arguments: str) -> None:
        for name in (service.name, *service.more_databases):
            create = [_program("mariadb"), "--no-defaults", f"--socket={lab.db_socket}", "--user=root"]
            processes.call(lab, "mariadb", [*create, "-e", f"CREATE DATABASE IF NOT EXISTS {name}"])
        command = processes.inside(lab, "lab_tool.py", tool, "--config-file", lab.conf(service.name), *arguments)
        processes.call(lab, f"{service.name}-manage", command)

    for number, command in enumerate(service.schema):
        processes.once(lab, f"schema-{service.name}-{number}", partial(run, *command.split()))
