# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The steps of molecule_create.yml and molecule_destroy.yml on the controller. The module of this name documents it."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils.core.errors import Refusal, TeardownError
from ..module_utils.core.file_output import write_json
from ..module_utils.core.text import boolean, clean, printable, some
from ..module_utils.domain.create import inventory_file
from ..module_utils.domain.molecule import LOCAL
from ..modules.molecule_scenario import argument_spec
from ..plugin_utils.molecule import hosts, processes
from ..plugin_utils.molecule.folder import EphemeralFolder
from ..plugin_utils.molecule.job import current_job

DEFAULT_SSH_TIMEOUT = 300
_NAMES = ("cluster_name", "cluster_namespace")
_CONTROLLER = ("localhost", "127.0.0.1", "::1")


class ActionModule(ActionBase):
    TRANSFERS_FILES = False
    _requires_connection = False

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        _, self.options = self.validate_argument_spec(argument_spec())
        self.variables = task_vars or {}
        steps = {
            "before_create": self._before_create,
            "after_create": self._after_create,
            "login": self._login,
            "before_destroy": self._before_destroy,
            "after_destroy": self._after_destroy,
        }
        try:
            if not os.environ.get("MOLECULE_EPHEMERAL_DIRECTORY"):
                raise Refusal(
                    "This playbook needs molecule, and MOLECULE_EPHEMERAL_DIRECTORY is not set.",
                    "Import it in a scenario's create.yml or destroy.yml. Elsewhere, use create_cluster.yml and "
                    "delete_cluster.yml.",
                )
            self.folder = EphemeralFolder(os.environ)
            state = self.folder.molecules("state.yml")
            self.job = current_job(os.environ, self.folder.path.name if state.get("is_parallel") else "")
            return {"changed": False, **(steps[self.options["step"]]() or {})}
        except TeardownError as error:
            return {"failed": True, "msg": printable(str(error))}

    def _given(self, name: str) -> Any:
        value = self._templar.template(self.variables.get(name))
        return value if clean(value) else None

    def _switch(self, name: str, default: bool) -> bool:
        value = self._given(name)
        if value is not None and boolean(value) is None:
            raise Refusal(f"{name} is '{clean(value)[:60]}'.", "Set it to true or false.")
        return default if value is None else bool(boolean(value))

    def _cluster(self) -> dict[str, Any]:
        """The scenario's cluster: the one that the variables name, else the recorded one, else the default."""
        record, given = self.folder.record(), {name: self._given(name) for name in _NAMES}
        is_same_job = record.get("job") == self.job.default_name
        if record and (is_same_job or given["cluster_name"]) and all(given[n] in (None, record[n]) for n in _NAMES):
            # A runner may keep the folder for the next job, which did not make those nodes.
            return record if is_same_job else {**record, "job": self.job.default_name, "node_ids": []}
        if record:
            Display().warning(
                printable(f"An earlier run made cluster {record['cluster_name']} for this scenario. ")
                + "It is left to the reaper. To delete it now, run delete_cluster.yml."
            )
        return {
            "job": self.job.default_name,
            "cluster_name": given["cluster_name"] or self.job.default_name,
            "cluster_namespace": given["cluster_namespace"] or "",
        }

    def _variables(self, cluster: Mapping[str, Any], **more: Any) -> dict[str, Any]:
        run = {
            "pipeline": self.job.pipeline,
            "default_name": self.job.default_name,
            "node_ids": cluster.get("node_ids", []),
            "job": self.job.id,
            "is_test": self._is_test(),
        }
        return {**{name: cluster[name] for name in _NAMES}, "molecule_run": {**run, **more}}

    def _is_test(self) -> bool:
        """A CI job's closing `molecule destroy` counts too, or it would delete the cluster that its test had spared."""
        if not processes.is_under_molecule_test():
            return self.folder.has_unfinished_test(self.job.default_name)
        if self.job.pipeline != LOCAL and not self._task.check_mode:
            self.folder.note_test(self.job.default_name)
        return True

    def _before_create(self) -> dict[str, Any]:
        waits, timeout = self._switch("wait_for_ssh", True), clean(self._given("wait_for_ssh_timeout"))
        self._switch("converge_bastion", False)
        if timeout and not (timeout.isascii() and timeout.isdecimal()):
            raise Refusal(f"wait_for_ssh_timeout is '{timeout[:60]}'.", "Give a number of seconds, such as 600.")
        self._keep_converge_off_the_controller()
        cluster = self._cluster()
        if not self._task.check_mode:
            self.folder.save(cluster)
        return {
            **self._variables(cluster, waits_for_ssh=waits, key_path=str(self.folder.key)),
            "inventory_path": self._given("inventory_path") or f"{self.folder.own}/",
            "waits_for_ssh": waits,
            "ssh_timeout": int(timeout or DEFAULT_SSH_TIMEOUT),
        }

    def _keep_converge_off_the_controller(self) -> None:
        local = next((host for host in self.variables["groups"]["all"] if host in _CONTROLLER), None)
        if not local:
            return
        cause = f"The scenario's inventory has {local}, so a play on `all` runs on this machine too."
        config = self.folder.molecules("molecule.yml")
        name = (config.get("ansible") or config.get("provisioner", {})).get("playbooks", {}).get("converge")
        path = os.path.join(os.environ.get("MOLECULE_SCENARIO_DIRECTORY", ""), name or "converge.yml")
        plays = self._loader.load_from_file(path) if os.path.isfile(path) else None
        is_platform = any(platform["name"] == local for platform in config.get("platforms") or ())
        if is_platform or any(isinstance(play, Mapping) and play.get("hosts") in ("all", "*") for play in plays or ()):
            raise Refusal(
                cause,
                "Remove it from the inventory and from platforms. Plays can still name localhost, and its "
                "variables can be in host_vars.",
            )
        Display().warning(f"{cause} For the nodes alone, use the group k8s_cluster.")

    def _after_create(self) -> None:
        if self._task.check_mode:
            return
        result = self.options["result"]
        cluster, entries = result["cluster"], result["inventory_hosts"]
        node_ids = [node["id"] for node in cluster["nodes"]]
        self.folder.save({**self.folder.record(), "node_ids": node_ids, "place": cluster["place"]})
        if missing := {node["name"] for node in cluster["nodes"]} - {entry["name"] for entry in entries}:
            raise TeardownError(
                f"Converge could not reach {some(sorted(missing))}, whose address is unknown. On vSphere, leave "
                "vcenter_wait_for_addresses on, and check that the template runs VMware Tools."
            )
        config = self.folder.molecules("molecule.yml")
        document = hosts.inventory(entries, config, self._switch("converge_bastion", False))
        inventory_file.write(self.folder.inventory, document, hosts.HEADER)

    def _login(self) -> None:
        if not self._task.check_mode:
            names, variables = self.variables["groups"][hosts.GROUP], self.variables["hostvars"]
            write_json(self.folder.instance_config, [hosts.login_entry(name, variables[name]) for name in names])

    def _before_destroy(self) -> dict[str, Any]:
        return self._variables(self._cluster())

    def _after_destroy(self) -> None:
        if self._task.check_mode:
            return
        record, report = self.folder.record(), self.options["result"]["report"]
        if record.get("place") and record["cluster_name"] == report["cluster"]["name"]:
            made = inventory_file.identity("", record["place"])
            searched = [inventory_file.identity("", place) for place in report["places"].values()]
            if not any(place.items() <= made.items() for place in searched if len(place) > 1):
                raise TeardownError(
                    f"Cluster {record['cluster_name']} was not deleted: it is at {record['place']['endpoint']}, "
                    f"{', '.join(f'{part} {text}' for part, text in made.items() if text)}, where destroy did not "
                    "look. Give destroy.yml the same cloud as create.yml, and run `molecule destroy`."
                )
        self.folder.clear()
