"""Refuses a variable that was meant to narrow or protect a run, and would have no effect on it.

Ansible refuses an unknown option of a module, but a playbook silently accepts any variable.
"""

from __future__ import annotations

import ipaddress
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

from ..module_utils.core.errors import Refusal
from ..module_utils.core.request import WHOLE_CLUSTER
from ..module_utils.core.text import clean, items, printable
from .near_misses import is_misspelling, is_other_name, squashed

# The options that pick the target, narrow a run or protect something. Losing one of these can cost a resource.
PROTECTIVE = (
    *("cluster_name", "cluster_namespace", "cluster_id", "cluster_maker", "cluster_key", "cluster_metadata"),
    *("owner_tags", "owner_tag_keys", "teardown_scope"),
    *("cluster_providers", "cluster_backend", "cluster_template", "cluster_domain", "cluster_uid"),
    *("openstack_cloud", "openstack_config_file", "openstack_auth", "openstack_project", "openstack_region_name"),
    *("dns_project", "dns_zone", "dns_txt_prefix", "dns_txt_suffix", "vcenter_hostname", "vcenter_datacenter"),
    *("management_kubeconfig", "management_context", "management_host", "management_namespace"),
    *("openstack_credentials_from_cluster", "workload_kubeconfig", "workload_context"),
    *("retain_ids", "retain_tags", "skip_kinds", "delete_volumes", "floating_ip_mode", "before_delete_tasks"),
    "before_remove_tasks",
    *("approved_plan", "require_approved_plan", "plan_path", "plan_lifetime", "teardown_confirm"),
    *("openstack_projects", "cluster_keys", "name_pattern", "older_than", "max_clusters", "purge"),
    *("master_count", "node_count", "node_groups", "nodes_to_remove", "bastion_enabled", "allowed_cidrs"),
    *("retain", "expires_in", "allow_removal", "fixed_network", "fixed_subnet"),
    *("api_floating_ip", "floating_ip_enabled", "allocate_floating_ips", "ssh_private_key_path"),
    *("ssh_allowed_cidrs", "api_allowed_cidrs", "node_port_allowed_cidrs", "protect"),
    *("data_volumes", "master_data_volumes", "availability_zones", "master_availability_zones"),
    *("master_security_groups", "resource_tags"),
)

_IDENTITY = tuple(f"cluster_{part}" for part in ("name", "namespace", "id", "uid", "maker", "key", "metadata"))
_WHOLE_CLUSTERS = "Only delete_cluster.yml can leave the installer's resources."
_APPROVAL = ("approved_plan", "require_approved_plan", "plan_path", "teardown_confirm")
# For each module: options of other playbooks that a user might expect to limit it, and what to use instead.
_SIBLINGS = {
    "cluster_teardown": {
        ("cluster_uid",): "Only reconcile_cluster.yml reads it. Did you mean cluster_id?",
        ("cluster_keys", "name_pattern", "older_than"): "It narrows reap_clusters.yml; a teardown takes cluster_name.",
        ("nodes_to_remove",): "A teardown deletes the whole cluster. To remove nodes, use create_cluster.yml.",
        ("purge",): "A teardown deletes a running cluster too. Did you mean purge_cluster.yml?",
    },
    "cluster_purge": {
        ("teardown_scope",): _WHOLE_CLUSTERS,
        ("cluster_uid",): "Only reconcile_cluster.yml reads it. Did you mean cluster_id?",
        ("cluster_keys", "name_pattern", "older_than"): "It narrows reap_clusters.yml; a purge takes cluster_name.",
        ("reap",): "Only reap_clusters.yml reads it. Did you mean purge?",
        ("teardown_confirm",): "A purge does not ask. It previews until you set purge=true.",
        ("before_delete_tasks",): "Only delete_cluster.yml runs your tasks first.",
        ("openstack_credentials_from_cluster",): "A purge has no Cluster to take a login from. Set openstack_cloud.",
    },
    "cluster_reap": {
        ("owner_tags",): "The reaper takes every cluster that is due. Use owner_tag_keys and cluster_keys.",
        ("teardown_scope",): _WHOLE_CLUSTERS,
        ("openstack_credentials_from_cluster",): "The reaper needs one login for the project. Set openstack_cloud.",
        _IDENTITY: "The reaper takes every cluster that is due. Use cluster_keys, or delete_cluster.yml.",
        _APPROVAL: "The reaper has no plan to approve. Use delete_cluster.yml.",
        ("purge",): "Only purge_cluster.yml reads it. Did you mean reap?",
        ("before_delete_tasks",): "Only delete_cluster.yml runs your tasks first.",
    },
    "cluster_reconcile": {
        ("owner_tags",): "The Clusters are chosen by their label.",
        ("teardown_scope",): _WHOLE_CLUSTERS,
        _APPROVAL: "An event's run has no plan to approve. Protect the Cluster, or use delete_cluster.yml.",
        ("before_delete_tasks",): "Only delete_cluster.yml runs your tasks first.",
        (*_IDENTITY, "cluster_keys", "name_pattern", "older_than"): "The Clusters are chosen by their label.",
        ("purge",): "Only purge_cluster.yml reads it.",
    },
    "cluster_infrastructure": {
        _APPROVAL: "A create has no plan to approve. Preview it with --check.",
        ("cluster_id", "cluster_key"): "A create finds its cluster by cluster_name and cluster_namespace.",
    },
}
# The teardown role reads these itself.
_ROLE_VARIABLES = ("before_delete_tasks", "teardown_confirm")
_DELETING = ("cluster_teardown", "cluster_purge", "cluster_reap", "cluster_reconcile")
_SWITCHES = ("require_approved_plan", "teardown_confirm", "openstack_credentials_from_cluster")
_PREVIEWS_WITHOUT = {"cluster_reap": "reap", "cluster_purge": "purge"}
_READ_ONLY = ("cluster_info", "creds_check")
# One of these shows that the variables describe the cluster for create_cluster.yml too.
_CREATE_VARIABLES = ("image", "flavor", "cluster_template")

# A variable with one of these names asks for a preview unless it is false. Example: dry_run=server.
_PREVIEW_WORDS = ("dryrun", "checkmode", "checkonly", "whatif", "previewonly", "planonly")
# These names have other uses too, so they ask for a preview only if the value is true.
_AMBIGUOUS_PREVIEW_WORDS = ("check", "preview", "plan", "dry", "noop", "simulate", "pretend", "testmode")
# These have other uses too, so they stand for teardown_scope only with the value workloads.
_SCOPE_WORDS = ("scope", "teardown", "teardownmode", "only")
_TRUE = ("true", "yes", "on", "y", "t", "1")
_FALSE = ("false", "no", "off", "n", "f", "0")


class VariableGuard:
    def __init__(
        self, module: str, spec: Mapping[str, Any], names: Collection[str], value_of: Callable[[str], Any]
    ) -> None:
        """`value_of` is called only for suspicious names, since evaluating a variable can run a lookup or fail."""
        self.module, self.spec, self.value_of = module, spec, value_of
        ignored = items(value_of("ignore_variables")) if "ignore_variables" in names else ()
        self.names = {name for name in names if isinstance(name, str) and name not in ignored}
        self.options = {*spec, *_ROLE_VARIABLES} if module == "cluster_teardown" else set(spec)
        self.given = self.options.intersection(names)

    def check(self) -> None:
        if "_raw_params" in self.names:
            raise Refusal(
                "A value given with -e contains a space, and Ansible has cut it there.",
                "Write a list as -e retain_ids=a,b or quote it: -e \"retain_ids='a, b'\".",
            )
        for name, fix in (*self._typos(), *self._previews(), *self._siblings(), *self._shared_siblings()):
            raise Refusal(
                f"The variable {printable(name)} has no effect on this run.",
                f"{fix} If you set it for something else, list it in ignore_variables.",
            )
        if "teardown_confirm" in self.given and self._text("teardown_confirm") not in (*_TRUE, *_FALSE):
            raise Refusal("teardown_confirm is neither true nor false.", "Set it to true to be asked before deleting.")

    def _typos(self) -> Iterator[tuple[str, str]]:
        guarded = [option for option in PROTECTIVE if option in self.options]
        for name in sorted(self.names.difference(self.options, PROTECTIVE)):
            for option in guarded:
                if is_misspelling(name, option):
                    mistaken = not self._feeds(name, option) and not self._is_service_address(name)
                else:
                    mistaken = is_other_name(name, option) and not self._is_set(option) and self._is_set(name)
                    mistaken = mistaken and (option != "protect" or self._is_true(name))
                # `project` is one letter from `protect`, but is never true.
                if mistaken and (squashed(name) != "project" or self._is_true(name)):
                    yield name, f"Did you mean {option}?"
            is_a_scope = squashed(name) in _SCOPE_WORDS and self._text(name).startswith("workload")
            if is_a_scope and "teardown_scope" in guarded and not self._is_set("teardown_scope"):
                yield name, "Did you mean teardown_scope?"

    def _feeds(self, name: str, option: str) -> bool:
        """Whether the option's value seems to come from this variable, as cluster_name in a loop over cluster_names."""
        if option not in self.given or not self._is_set(option):
            return False
        value, takes = self.value_of(name), self.spec.get(option, {}).get("type")
        if isinstance(value, (list, Mapping)) and takes in ("str", "path", "int"):
            return True
        return set(items(value)) <= set(items(self.value_of(option)))

    def _is_service_address(self, name: str) -> bool:
        """Kubernetes' cluster_ip is one letter from cluster_id, but an id is never an address."""
        if squashed(name) != "clusterip":
            return False
        try:
            return bool(ipaddress.ip_address(self._text(name)))
        except ValueError:
            return self._text(name) in ("", "none")

    def _previews(self) -> Iterator[tuple[str, str]]:
        if self.module in _READ_ONLY or self._is_true("ansible_check_mode"):
            return
        if self.module in _PREVIEWS_WITHOUT and not self._is_true(_PREVIEWS_WITHOUT[self.module]):
            return
        for name in sorted(self.names):
            word = squashed(name)
            if any(is_misspelling(word, preview) for preview in _PREVIEW_WORDS):
                is_scalar = not isinstance(self.value_of(name), (list, Mapping))
                wants_preview = is_scalar and self._text(name) not in (*_FALSE, "none", "")
            elif word == "reap" and self.module == "cluster_teardown":
                wants_preview = self._text(name) in _FALSE
            else:
                wants_preview = word in _AMBIGUOUS_PREVIEW_WORDS and self._is_true(name)
            if wants_preview:
                yield name, "Did you mean --check, which previews?"

    def _siblings(self) -> Iterator[tuple[str, str]]:
        for names, fix in _SIBLINGS.get(self.module, {}).items():
            for name in self.names.intersection(names) - self.options:
                asks_nothing = name in _SWITCHES and self._text(name) in _FALSE
                asks_nothing |= name == "teardown_scope" and self._text(name) == WHOLE_CLUSTER
                if name == "cluster_keys" or (
                    self._is_set(name) and not asks_nothing
                ):  # an empty cluster_keys narrows too
                    yield name, fix

    def _shared_siblings(self) -> Iterator[tuple[str, str]]:
        """Refuses `retain` and `max_clusters` only if they seem meant for this run: a shared file may set them."""
        if self.module in _DELETING and self._is_set("retain"):
            names_an_id = any(char.isdigit() for char in self._text("retain"))
            if names_an_id or not any(map(self._is_set, _CREATE_VARIABLES)):
                yield "retain", "Only create_cluster.yml reads it. Did you mean retain_ids?"
        # An inventory of several projects gives each host its own openstack_project.
        takes_one = "openstack_project" in self.options and "openstack_projects" not in self.options
        if takes_one and self._is_set("openstack_projects") and not self._is_set("openstack_project"):
            yield "openstack_projects", "Only the listing takes several projects. Did you mean openstack_project?"
        most = self._text("max_clusters") if self.module == "cluster_teardown" else ""
        if most.isdecimal() and int(most) < len(self.value_of("ansible_play_hosts_all")):
            yield (
                "max_clusters",
                "It limits only the reaper, and this play has more hosts than that. Narrow the play with --limit.",
            )

    def _is_set(self, name: str) -> bool:
        return self._text(name) not in ("", "[]", "{}")

    def _is_true(self, name: str) -> bool:
        return self._text(name) in _TRUE

    def _text(self, name: str) -> str:
        return clean(self.value_of(name)).lower() if name in self.names or name in self.given else ""
