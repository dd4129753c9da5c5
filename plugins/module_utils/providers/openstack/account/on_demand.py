"""The account's reads of containers, secrets and credentials, which the listing of clusters leaves out."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from ....core.model import Resource
from ....domain.openstack import kinds
from ....makers.workloads.barbican import INGRESS_PREFIX
from ..client.session import OpenStackClient
from ..kinds.application_credentials import ApplicationCredentials
from ..kinds.containers import Containers
from ..kinds.secrets import Secrets, served_by

KINDS = (kinds.CONTAINER, kinds.SECRET, kinds.APPLICATION_CREDENTIAL)


def on_demand_reads(
    client: OpenStackClient, listeners: Iterable[Resource]
) -> dict[str, Callable[[], Iterable[Resource]]]:
    containers, secrets, credentials = Containers(client), Secrets(client), ApplicationCredentials(client)
    served = {id for listener in listeners for id in served_by(listener)}

    def unused_secrets() -> Iterable[Resource]:
        """A secret's marks take a request of their own, so only those that an Ingress has left are read."""
        of_ingresses = (each for each in secrets.records() if (each.get("name") or "").startswith(INGRESS_PREFIX))
        return secrets.resources(each for each in of_ingresses if secrets.ref(each).id not in served)

    reads: dict[str, Callable[[], Iterable[Resource]]] = {}
    if client.has("swift"):
        reads[containers.name] = lambda: containers.resources(containers.records())
    if client.has("barbican"):
        reads[secrets.name] = unused_secrets
    if not client.endpoints.other_regions:  # otherwise a running cluster of another region would look like a remnant
        reads[credentials.name] = lambda: credentials.resources(credentials.records())
    return {kind: read for kind, read in reads.items() if kind not in client.context.request.skip_kinds}
