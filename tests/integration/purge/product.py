"""Runs a purge in the test's own process, to skip Ansible's start-up."""

from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.provider import Context
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.purge.run import purge_cluster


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
