"""Puts the lab's databases back as they were, so that every contender meets the very same cluster."""

from __future__ import annotations

import io
import subprocess
import time
from contextlib import redirect_stdout

from tests.lab.openstack import commands
from tests.lab.openstack.lab import Lab
from tests.support.processes import wait_until

DATABASES = ("neutron", "nova", "nova_api", "placement", "octavia")
# These tables describe the running services, not the cluster, so they are not restored.
LIVE_TABLES = ("services", "compute_nodes")


def _sql(lab: Lab, statements: list[str]) -> list[list[str]]:
    argv = ["mariadb", "--no-defaults", f"--socket={lab.db_socket}", "--user=root", "--batch", "--skip-column-names"]
    done = subprocess.run(argv, input=";\n".join(statements), stdout=subprocess.PIPE, text=True, check=True)
    return [line.split("\t") for line in done.stdout.splitlines()]


def _let_finish(lab: Lab) -> None:
    """Waits for the services to go idle, so that none writes into the restored tables."""
    busy = (
        "SELECT id FROM nova.instances WHERE deleted = 0 AND (task_state IS NOT NULL OR vm_state = 'deleted')",
        "SELECT id FROM octavia.load_balancer WHERE provisioning_status LIKE 'PENDING%'",
    )
    wait_until(lambda: not _sql(lab, list(busy)), "the lab to rest (`up --fresh` restarts it)", timeout=600, pause=1)
    time.sleep(2)


class Bookmark:
    def __init__(self, lab: Lab) -> None:
        _let_finish(lab)
        query = f"SELECT table_schema, table_name FROM information_schema.tables WHERE table_schema IN {DATABASES}"
        self.lab = lab
        self.copies = {
            f"`{database}`.`{table}`": f"bookmark.`{database}_{table}`"
            for database, table in _sql(lab, [query])
            if table not in LIVE_TABLES
        }
        copying = [f"CREATE TABLE {copy} ENGINE=MyISAM AS SELECT * FROM {table}" for table, copy in self.copies.items()]
        _sql(lab, ["DROP DATABASE IF EXISTS bookmark", "CREATE DATABASE bookmark", *copying])

    def rewind(self) -> None:
        _let_finish(self.lab)
        restoring = [
            f"DELETE FROM {table}; INSERT INTO {table} SELECT * FROM {copy}" for table, copy in self.copies.items()
        ]
        _sql(self.lab, ["SET foreign_key_checks=0, sql_mode='NO_AUTO_VALUE_ON_ZERO'", "BEGIN", *restoring, "COMMIT"])
        # Nova also tracks its servers in memory, and deletes one that it does not track with much less work.
        # Without a restart, only the first contender after a build would pay for that work.
        with redirect_stdout(io.StringIO()):
            commands.down(self.lab, ["nova"])
            commands.up(self.lab, ["nova"])
