"""Runs a purge in the test's own process, to skip Ansible's start-up."""

import subprocess
import tempfile
from pathlib import Path

from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.provider import Context
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.purge.run import purge_cluster
from tests.support.doc_examples import installed_in
from tests.support.environment import BIN, clean_environment


class Purged:
    def __init__(self, result):
        self.report, self.plan = result.report, result.values.get("plan")
        self.changed, self.failure, self.complete = result.changed, result.failure, result.report["complete"]
        self.entries = {entry["id"]: entry for entry in self.report["resources"]}
        self.outcomes = {key: entry["outcome"] for key, entry in self.entries.items()}
        self.commands = [step["command"] for step in self.report["next_steps"] if step["command"]]
        self.text = "\n".join(result.values["summary"])
        print(self.text)

    def reason(self, resource_id):
        return self.entries[resource_id]["reason"]


def purge_with(options, check=False):
    context = Context.start(Request.parse({"purge": True, "teardown_timeout": 400, **options}, check))
    return Purged(purge_cluster(context, print, lambda value: False))


def purge(name="prod", check=False, **options):
    return purge_with({"openstack_cloud": "lab", "cluster_name": name, **options}, check)


def run_as_printed(command, folder, env=None):
    """Runs a report's command in a shell, with the collection installed."""
    home = Path(tempfile.mkdtemp(dir=folder))
    environment = clean_environment(home, {**installed_in(home / "installed"), **(env or {})})
    environment["PATH"] = f"{BIN}:{environment['PATH']}"
    ran = subprocess.run(
        ["sh", "-c", command], env=environment, cwd=home, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    print(command, ran.stdout, ran.stderr, sep="\n")
    return ran
