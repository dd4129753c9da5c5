"""Builds the shell commands that a report suggests. Names and ids stay text, both in the shell and in Jinja."""

from __future__ import annotations

import json
import os
import re
import shlex
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from ...core.settings import Options
from ...core.text import without_userinfo
from ...domain.capi.names import PROVIDER as KUBERNETES
from ...providers.kubernetes.spec import SPEC as KUBERNETES_SPEC
from ...providers.registry import PROVIDERS

_PLAIN = re.compile(r"[\w./:@+-]+", re.ASCII)
# openstack_cloud may hold a whole entry of clouds.yaml, with its password.
_CLOUD_NAME = re.compile(r"[^{}:=\n]+")
# The options that select the cluster's resources or keep some of them.
_SELECTING = (
    *("cluster_name", "cluster_namespace", "cluster_id", "cluster_maker", "cluster_key", "cluster_metadata"),
    *("cluster_aliases", "owner_tags", "owner_tag_keys"),
)
_NARROWING = ("retain_ids", "retain_tags", "claim_ids", "skip_kinds", "api_floating_ip", "floating_ip_pool")


@dataclass(frozen=True)
class GivenOptions:
    """The run's options that a suggested command repeats. It holds no secret."""

    # By provider.
    connections: Mapping[str, Options]
    selecting: Options
    narrowing: Options

    @classmethod
    def parse(cls, options: Options) -> GivenOptions:
        def given(spec: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
            public = (name for name, option in spec.items() if not option.get("no_log") and option["type"] != "dict")
            found = {
                name: options[name] for name in public if options.get(name) not in (None, spec[name].get("default"))
            }
            if not (isinstance(cloud := found.get("openstack_cloud"), str) and _CLOUD_NAME.fullmatch(cloud)):
                found.pop("openstack_cloud", None)
            return {name: without_userinfo(each) if _is_url(each) else each for name, each in found.items()}

        narrowing = {name: options[name] for name in _NARROWING if options.get(name)}
        for spec in PROVIDERS:
            narrowing |= given(spec.teardown_options)
        connections = {spec.name: given(spec.options) for spec in PROVIDERS}
        # The workload cluster is gone by the time that a suggested command runs.
        management = {name: each for name, each in connections[KUBERNETES].items() if not name.startswith("workload_")}
        connections[KUBERNETES] = management
        named_in_environment = any(os.environ.get(name) for name in KUBERNETES_SPEC.environment)
        if management.keys().isdisjoint(KUBERNETES_SPEC.named_by) and not named_in_environment:
            del connections[KUBERNETES]
        return cls(
            connections,
            {name: options[name] for name in _SELECTING if options.get(name)},
            narrowing,
        )

    def connecting_to(self, providers: Collection[str]) -> dict[str, Any]:
        providers = [provider for provider in providers if provider in self.connections]
        found = {name: value for provider in providers for name, value in self.connections[provider].items()}
        # The environment enables a provider only if no option enables another.
        by_option = all(not found.keys().isdisjoint(spec.named_by) for spec in PROVIDERS if spec.name in providers)
        return found if by_option else {"cluster_providers": [*providers], **found}


def _is_url(value: object) -> bool:
    return isinstance(value, str) and "://" in value


def playbook_command(playbook: str, variables: Options) -> str:
    plain = {name: text for name, value in variables.items() if (text := _as_plain_text(value))}
    words = [f"-e {name}={text}" for name, text in plain.items()]
    if rest := {name: value for name, value in variables.items() if name not in plain}:
        words.append(f"-e {_as_json(rest)}")
    return " ".join([f"ansible-playbook clusterops.teardown.{playbook}", *words])


def module_command(module: str, options: Options) -> str:
    plain = {name: _as_plain_text(value) for name, value in options.items()}
    pairs = " ".join(f"{name}={text}" for name, text in plain.items())
    arguments = shlex.quote(pairs) if all(plain.values()) else _as_json(options)
    return f"ansible localhost -m clusterops.teardown.{module} -a {arguments}"


def _as_plain_text(value: object) -> str:
    """The value as it follows `name=`, or an empty string if it would need quotes."""
    parts = value if isinstance(value, (list, tuple)) else [value]
    texts = [str(part).lower() if isinstance(part, bool) else str(part) for part in parts]
    return ",".join(texts) if all(map(_PLAIN.fullmatch, texts)) else ""


def _as_json(options: Options) -> str:
    return shlex.quote(json.dumps({name: _without_templates(value) for name, value in options.items()}))


def _without_templates(value: object) -> object:
    """Ansible evaluates Jinja in a command's arguments, so each brace becomes an expression that gives a brace."""
    if isinstance(value, (list, tuple)):
        return [*map(_without_templates, value)]
    if isinstance(value, str) and re.search(r"\{[{%#]|^#jinja2", value):
        return re.sub(r"[{#]", lambda match: f'{{{{ "%c" % {ord(match[0])} }}}}', value)
    return value
