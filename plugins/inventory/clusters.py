# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
name: clusters
short_description: Each Kubernetes cluster in a cloud as a host
version_added: 1.0.0
description:
  - Makes a host of each cluster that M(clusterops.teardown.cluster_info) finds, so that a fleet teardown is a play.
  - The name of its file must end in C(clusters.yml) or C(clusters.yaml).
  - Hosts are in the groups C(clusters), C(maker_<maker>), C(project_<project>) and C(state_<state>).
  - A failed listing adds the empty group C(clusters_listing_failed), on which C(reap_inventory.yml) fails.
  - Each host has C(cluster_name), the other variables that pick it, C(cluster_key), and what was found in
    C(cluster_facts). The options that say where to connect become variables too. Secrets do not.
  - C(cluster_expired_count) is the number of expired clusters in the whole listing, which an AWX job slice cannot see.
  - E(CLUSTEROPS_JOB_VARIABLES) may hold a job's variables as JSON, as C(configure_awx.yml) sets it. Those that are
    options of this plugin apply unless the file sets them. The listing then uses the providers that have credentials
    in the environment.
author:
  - The clusterops.teardown maintainers (!UNKNOWN)
options:
  plugin:
    description: Marks the file as this plugin's.
    type: str
    required: true
    choices: [clusterops.teardown.clusters]
  dns_service_account_contents:
    description:
      - A service account's key, as JSON text or as a dictionary.
      - If no credentials are given, E(GCP_SERVICE_ACCOUNT_CONTENTS).
    type: raw
extends_documentation_fragment:
  - ansible.builtin.constructed
  - ansible.builtin.inventory_cache
  - clusterops.teardown.common.providers
  - clusterops.teardown.common.run
  - clusterops.teardown.openstack
  - clusterops.teardown.clouddns
  - clusterops.teardown.vsphere
  - clusterops.teardown.kubernetes
  - clusterops.teardown.fleet
  - clusterops.teardown.fleet.all_projects
"""

EXAMPLES = r"""
# ci.clusters.yml
plugin: clusterops.teardown.clusters
openstack_cloud: ci
groups:
  large: cluster_facts.holds.cores > 64
compose:
  delete_volumes: cluster_name is match('ci-')
cache: true
cache_plugin: ansible.builtin.jsonfile
cache_connection: ~/.cache/clusters
"""

import hashlib
import json
import os
import re
from collections import Counter
from typing import Any

from ansible import template
from ansible.errors import AnsibleParserError
from ansible.inventory.data import InventoryData
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.plugins.inventory import BaseInventoryPlugin, Cacheable, Constructable

from ..module_utils.core.discovery.provider import Context
from ..module_utils.core.errors import TeardownError
from ..module_utils.core.request import Request
from ..module_utils.core.text import items, printable
from ..module_utils.frontend.option_values import require_text
from ..module_utils.frontend.options import MAKER_NAMES
from ..module_utils.frontend.reports.fleet_text import fleet_failure
from ..module_utils.operations.fleet.listing import find_clusters
from ..module_utils.providers.registry import PROVIDERS
from ..modules.cluster_info import argument_spec
from ..plugin_utils.inventory_groups import CLUSTERS, LISTING_FAILED

_RESERVED = re.compile(rf"all|ungrouped|localhost|127\.0\.0\.1|{CLUSTERS}|{LISTING_FAILED}|(maker|project|state)_.*")
_FOR_LISTING_ONLY = ("all_projects", "report_path")
# Each host gets its own openstack_project instead.
_NOT_FOR_HOSTS = (*_FOR_LISTING_ONLY, "openstack_projects")
_JOB_VARIABLES = "CLUSTEROPS_JOB_VARIABLES"


class InventoryModule(BaseInventoryPlugin, Constructable, Cacheable):
    NAME = "clusterops.teardown.clusters"
    inventory: InventoryData  # set by parse

    def verify_file(self, path: str) -> bool:
        return super().verify_file(path) and path.endswith(("clusters.yml", "clusters.yaml"))

    def parse(self, inventory: Any, loader: Any, path: str, cache: bool = True) -> None:
        super().parse(inventory, loader, path, cache)
        try:
            self._populate(path, cache)
        except Exception:
            self.inventory.add_group(LISTING_FAILED)
            raise

    def _populate(self, path: str, cache: bool) -> None:
        config = self._read_config_data(path)
        if unknown := sorted(str(name) for name in config if not self.has_option(name)):
            raise AnsibleParserError(
                f"{path} sets {', '.join(unknown)}, which {self.NAME} does not know. Correct or remove that."
            )
        inherited = _job_options()
        try:
            require_text({**inherited, **config}, argument_spec())
        except TeardownError as error:
            raise AnsibleParserError(f"{path}: {error}") from None
        given = {name: self.get_option(name) for name in argument_spec() if config.get(name) not in (None, "")}
        given = {**inherited, **given}
        report = self._cached_report(given, self.get_cache_key(path), cache)
        self.inventory.add_group(CLUSTERS)
        shared = {**_without_secrets(given), "cluster_providers": report["providers"], "ansible_connection": "local"}
        if region := report["places"].get("openstack", {}).get("region"):
            shared |= _as_text({"openstack_region_name": region})  # the project id alone does not pick a region
        # Run modules with Ansible's own Python: it has just listed the clusters, so it has the SDKs.
        shared["ansible_python_interpreter"] = _as_template("{{ ansible_playbook_python }}")
        shared["cluster_expired_count"] = sum(cluster["state"] == "expired" for cluster in report["clusters"])
        names = _host_names(report["clusters"], bool(given.get("all_projects") or given.get("openstack_projects")))
        for name, cluster in zip(names, report["clusters"], strict=True):
            self._add(name, cluster, shared)

    def _cached_report(self, given: dict[str, Any], key: str, may_read: bool) -> dict[str, Any]:
        if not self.get_option("cache"):
            return self._report(given)
        # The key includes the options, so that editing the inventory file invalidates the cache.
        options = [*sorted(_without_secrets(given).items()), *items(given.get("openstack_projects"))]
        key += hashlib.sha256(repr(options).encode()).hexdigest()[:8]
        key += "_all" * bool(given.get("all_projects"))
        report: dict[str, Any] | None = self._cache.get(key) if may_read else None
        if report is None:
            report = self._cache[key] = self._report(given)
        return report

    def _report(self, given: dict[str, Any]) -> dict[str, Any]:
        checked = ArgumentSpecValidator(argument_spec()).validate(given)
        if checked.error_messages:
            raise AnsibleParserError(" ".join(checked.error_messages))
        try:
            request = Request.parse(checked.validated_parameters, check_mode=True, needs_name=False)
            report = find_clusters(Context.start(request)).as_dict()
            failure = fleet_failure(report)
        except TeardownError as error:
            failure = str(error)
        if failure:
            raise AnsibleParserError(printable(failure))
        for warning in report["warnings"]:
            self.display.warning(printable(warning))
        return report

    def _add(self, host: str, cluster: dict[str, Any], shared: dict[str, Any]) -> None:
        self.inventory.add_host(host, CLUSTERS)
        for part in ("maker", "project", "state"):
            if cluster[part]:
                group = self.inventory.add_group(re.sub(r"\W", "_", f"{part}_{cluster[part]}", flags=re.ASCII))
                self.inventory.add_child(group, host)
        identity = {
            "cluster_name": cluster["name"],
            "cluster_namespace": cluster["namespace"],
            "cluster_id": cluster["id"],
            "cluster_maker": cluster["maker"] if cluster["maker"] in MAKER_NAMES else "",
            "cluster_key": cluster["key"],
            "cluster_facts": cluster,
            "openstack_project": cluster["project_id"],
        }
        variables = {**shared, **_as_text(identity)}
        for name, value in variables.items():
            self.inventory.set_variable(host, name, value)
        strict = self.get_option("strict")
        self._set_composite_vars(self.get_option("compose"), variables, host, strict)
        self._add_host_to_composed_groups(self.get_option("groups"), {}, host, strict)
        self._add_host_to_keyed_groups(self.get_option("keyed_groups"), {}, host, strict)


def _job_options() -> dict[str, Any]:
    """The options among the variables of AWX's job templates. AWX passes an inventory source only its environment."""
    try:
        variables = dict(json.loads(os.environ.get(_JOB_VARIABLES) or "{}"))
    except (ValueError, TypeError):
        raise AnsibleParserError(f"{_JOB_VARIABLES} is not a JSON object. Run configure_awx.yml again.") from None
    known = argument_spec().keys() - _FOR_LISTING_ONLY
    options = {name: value for name, value in variables.items() if name in known and value not in (None, "")}
    # An inventory source has one credential, while the jobs may use several providers.
    wanted = items(options.get("cluster_providers"))
    reachable = [spec.name for spec in PROVIDERS if any(map(os.environ.get, spec.environment))]
    if variables and (providers := [name for name in reachable if name in wanted or not wanted]):
        options["cluster_providers"] = providers
    return options


def _without_secrets(given: dict[str, Any]) -> dict[str, Any]:
    """The options that may become host variables. Dictionaries are left out, since a cloud entry holds a password."""
    spec = argument_spec()
    return {
        name: value
        for name, value in given.items()
        if not (spec[name].get("no_log") or isinstance(value, dict) or name in _NOT_FOR_HOSTS)
    }


def _host_names(clusters: list[dict[str, Any]], with_project: bool) -> list[str]:
    """Host names that work with --limit. A name that clashes with a cluster, a group or localhost gets a hash."""
    parts = [(each["project"] * with_project, each["namespace"], each["name"], each["id"]) for each in clusters]
    names = [re.sub(r"[^\w.-]", "_", ".".join(filter(None, each)), flags=re.ASCII) for each in parts]
    uses = Counter(names)
    return [
        f"{name}.{hashlib.sha256(ascii((cluster['project_id'], cluster['key'])).encode()).hexdigest()[:8]}"
        if uses[name] > 1 or _RESERVED.fullmatch(name)
        else name
        for name, cluster in zip(names, clusters, strict=True)
    ]


def _as_template(text: str) -> str:
    return template.trust_as_template(text) if hasattr(template, "trust_as_template") else text


def _as_text(variables: dict[str, Any]) -> dict[str, Any]:
    """Stops Ansible from evaluating the values as templates, which it does by default before ansible-core 2.19."""
    if hasattr(template, "trust_as_template"):
        return variables
    from ansible.utils.unsafe_proxy import wrap_var

    wrapped: dict[str, Any] = wrap_var(variables)
    return wrapped
