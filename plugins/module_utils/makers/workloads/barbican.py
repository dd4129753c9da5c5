"""What the Octavia ingress controller and Magnum keep in Barbican."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...core.model import Tie
from ...core.ownership.findings import Finding, Inherit, Sight
from .cloud_controller import mention

INGRESS_PREFIX = "kube_ingress_"
MAGNUM_SECRETS = frozenset({"Certificate", "Private Key", "Private Key Passphrase"})

# The cluster's name is free text; the namespace, the Ingress and its Secret hold no underscore.
_INGRESS_SECRET = re.compile(INGRESS_PREFIX + r"(.*)(?:_[^_]+){3}")


def read(sight: Sight) -> Iterator[Finding]:
    inventory = sight.inventory
    for secret in inventory.of_kind("secret"):
        if match := _INGRESS_SECRET.fullmatch(secret.name):
            listeners = inventory.sources(secret.ref, Tie.USES, "listener")
            yield mention(secret, match[1], "name", (listener.ref for listener in listeners))
    for container in inventory.of_kind("secret_container"):
        secrets = inventory.targets(container.ref, Tie.USES, "secret")
        if secrets and all(secret.name in MAGNUM_SECRETS for secret in secrets):
            yield from (Inherit(secret.ref, (container.ref,), f"part of {container.label}") for secret in secrets)
