"""openstack_credentials_from_cluster: gives a run the cluster's own OpenStack login and workload kubeconfig."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

from ...core.discovery.provider import Context
from ...core.errors import CloudError, Refusal, Retryable, misconfigured
from ...core.settings import Options, Parseable
from ...core.text import some
from ...core.timing import retrying
from ...domain.capi import names
from ...domain.capi.fields import Object
from ...domain.openstack import kinds as openstack
from ...providers.connections import ProviderSettings, including
from ...providers.kubernetes.client import api_types
from ...providers.kubernetes.client.objects_api import KubernetesClient
from ...providers.kubernetes.client.settings import KubernetesSettings
from ...providers.openstack.client.settings import OpenStackSettings
from . import tenant_secrets
from .identity import IdentityRef, identity_ref, runs_on_openstack, secret_data, secret_of

OPTION = "openstack_credentials_from_cluster"
# These choose another login or project, or would be sent to a server that the tenant names.
_RIVAL_OPTIONS = (
    *("openstack_cloud", "openstack_config_file", "openstack_auth", "openstack_auth_type", "openstack_project"),
    *("openstack_region_name", "openstack_client_cert", "openstack_client_key"),
)
_PROBE_SECONDS = 20


@dataclass(frozen=True)
class ClusterLoginSettings:
    enabled: bool = False
    # What an earlier run saw. It is used once the controllers have deleted the OpenStackCluster.
    earlier_identity: IdentityRef | None = None
    # True when an earlier run of this delete copied the workload cluster's keep marks to the cloud.
    keep_marks_copied: bool = False

    @classmethod
    def parse(cls, options: Options) -> ClusterLoginSettings:
        enabled = options.get(OPTION) is True
        if enabled and (rivals := [name for name in _RIVAL_OPTIONS if options.get(name)]):
            raise Refusal(f"{OPTION} cannot be combined with {some(rivals)}.", "Leave one of them out.")
        return cls(enabled)


class ClusterLogin(NamedTuple):
    context: Context
    warnings: tuple[str, ...] = ()
    reads_workload: bool = False


def with_settings(context: Context, *changed: Parseable) -> Context:
    request = context.request
    return replace(context, request=replace(request, settings=request.settings.replacing(*changed)))


def management_client(context: Context) -> KubernetesClient:
    server = context.request.settings.of(KubernetesSettings).management
    if not server:
        raise misconfigured("No management cluster is named", "Set management_kubeconfig.")
    client = KubernetesClient(server, context)
    client.connect()
    return client


@contextmanager
def cluster_login(context: Context) -> Iterator[ClusterLogin]:
    """Yields the context unchanged unless the option is set."""
    if not context.request.settings.of(ClusterLoginSettings).enabled:
        yield ClusterLogin(context)
        return
    if not context.request.namespace:
        raise Refusal(f"{OPTION} needs the Cluster's namespace.", "Set cluster_namespace.")
    with ExitStack() as files:
        client = management_client(context)
        with closing(client.transport):
            try:
                login = retrying(lambda: _read(client, context, files), context.deadline)
            except CloudError as error:
                fix = "Grant the login the verb get on Clusters, OpenStackClusters and Secrets."
                raise Refusal(f"The cluster's own login cannot be read: {error}.", fix) from None
        yield login


def _read(client: KubernetesClient, context: Context, files: ExitStack) -> ClusterLogin:
    request = context.request
    cluster = client.get(api_types.CLUSTER, request.namespace, request.name)
    if not cluster:
        raise Refusal(
            f"Cluster {request.namespace}/{request.name} does not exist, so it has no login of its own.",
            f"To look for what it left, set openstack_cloud instead of {OPTION}.",
        )
    wanted = request.settings.of(ProviderSettings)
    if runs_on_openstack(cluster):
        context = with_settings(context, _openstack_settings(client, cluster, context, files))
        chosen = including(wanted, [names.PROVIDER, openstack.PROVIDER])
    else:
        # Or a tenant's empty Cluster would be torn down with the OpenStack login in the operator's environment.
        chosen = including(replace(wanted, barred=frozenset({openstack.PROVIDER})), [names.PROVIDER])
    login = _with_workload(client, context)
    return login._replace(context=with_settings(login.context, chosen, ClusterLoginSettings()))


def _openstack_settings(
    client: KubernetesClient, cluster: Object, context: Context, files: ExitStack
) -> OpenStackSettings:
    request = context.request
    reference = identity_ref(client, cluster) or request.settings.of(ClusterLoginSettings).earlier_identity
    if not reference:
        raise misconfigured(
            f"Cluster {request.namespace}/{request.name} has no OpenStackCluster with an identityRef",
            f"If that is gone for good, run delete_cluster.yml with openstack_cloud instead of {OPTION}.",
        )
    namespace, name = secret_of(client, request.namespace, reference)
    source, data = f"Secret {namespace}/{name}", secret_data(client, namespace, name)
    if data is None:
        raise misconfigured(f"{source}, which holds the cluster's login, does not exist", "Create it again.")
    login = tenant_secrets.openstack_login(data, reference, source)
    if pem := tenant_secrets.inline_authority(data, source):
        file = files.enter_context(tempfile.NamedTemporaryFile("w", suffix=".pem"))  # noqa: SIM115
        file.write(pem)
        file.flush()
        login["cacert"] = file.name
    # With `auth` and no cloud name, neither clouds.yaml nor the OS_ variables are read.
    operators = request.settings.of(OpenStackSettings)
    return replace(operators, overrides={**operators.overrides, **login})


def _with_workload(client: KubernetesClient, context: Context) -> ClusterLogin:
    """A cluster that is broken or half deleted must still go. Then everything that a keep mark could keep stays."""
    request, settings = context.request, context.request.settings.of(KubernetesSettings)
    if settings.workload:
        return ClusterLogin(context, reads_workload=True)
    name = f"{request.name}-kubeconfig"
    source, data = f"Secret {request.namespace}/{name}", secret_data(client, request.namespace, name)
    problem = f"{source} does not exist."
    if data is not None:
        try:
            server = tenant_secrets.workload_server(data, source)
            probe = KubernetesClient(server, replace(context, deadline=context.deadline.within(_PROBE_SECONDS)))
            with closing(probe.transport):
                probe.connect(retry=False)
            return ClusterLogin(with_settings(context, replace(settings, workload=server)), reads_workload=True)
        except (Refusal, Retryable) as error:
            problem = error.cause if isinstance(error, Refusal) else f"{error}."
    mode = request.floating_ip_mode.replace("delete", "auto")
    careful = replace(request, delete_volumes=False, floating_ip_mode=mode)
    if request.settings.of(ClusterLoginSettings).keep_marks_copied or (data is None and careful == request):
        return ClusterLogin(context)
    warning = f"The workload cluster's keep marks were not read, so its volumes and Services' addresses stay. {problem}"
    return ClusterLogin(replace(context, request=careful), (warning,))
