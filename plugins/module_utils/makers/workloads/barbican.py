"""Finds the secrets that the Octavia ingress controller and Magnum store in Barbican."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...core.model import LinkType
from ...core.ownership.findings import Finding, MakerInput, OwnedViaParent
from ...domain.openstack import kinds
from .cloud_controller import name_match

INGRESS_PREFIX = "kube_ingress_"
MAGNUM_SECRETS = frozenset({"Certificate", "Private Key", "Private Key Passphrase"})

# The name is kube_ingress_<cluster>_<namespace>_<ingress>_<secret>. Only <cluster> can contain an underscore.
_INGRESS_SECRET = re.compile(INGRESS_PREFIX + r"(.*)(?:_[^_]+){3}")


def read(maker_input: MakerInput) -> Iterator[Finding]:
    graph = maker_input.graph
    for secret in graph.of_kind(kinds.SECRET):
        if match := _INGRESS_SECRET.fullmatch(secret.name):
            listeners = graph.sources(secret.ref, LinkType.USES, kinds.LISTENER)
            yield name_match(secret, match[1], "name", (listener.ref for listener in listeners))
    for container in graph.of_kind(kinds.SECRET_CONTAINER):
        secrets = graph.targets(container.ref, LinkType.USES, kinds.SECRET)
        if secrets and all(secret.name in MAGNUM_SECRETS for secret in secrets):
            yield from (
                OwnedViaParent(secret.ref, (container.ref,), f"part of {container.label}") for secret in secrets
            )
