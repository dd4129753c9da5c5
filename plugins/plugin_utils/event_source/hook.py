"""Serves the discovery call and the BeforeClusterDelete hook of Cluster API's Runtime SDK.

Anyone who can reach the port can call it. So a request starts nothing, and only says which Cluster to read.
"""

from __future__ import annotations

import asyncio
import json
import logging
import os
import re
import ssl
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

from ...module_utils.core.errors import CloudError, Refusal, TeardownError
from ...module_utils.domain.capi.fields import Object, dig
from ...module_utils.domain.capi.names import HOOK_HANDLER
from ...module_utils.operations.events import stages
from ...module_utils.operations.events.leases import LEASE, RunHistory, lease_name
from ...module_utils.providers.kubernetes.client import api_types
from ...module_utils.providers.kubernetes.client.objects_api import KubernetesClient
from .settings import SourceSettings

log = logging.getLogger(__name__)

API_VERSION = "hooks.runtime.cluster.x-k8s.io/v1alpha1"
RETRY_SECONDS = 5
# A request holds one Cluster, and etcd stores objects of up to 1.5 MiB.
LARGEST_REQUEST = 2 * 1024 * 1024
REQUEST_SECONDS = 10
_NAME = re.compile(r"[a-z0-9][-a-z0-9.]{0,252}")

DISCOVERY = {
    "apiVersion": API_VERSION,
    "kind": "DiscoveryResponse",
    "status": "Success",
    "handlers": [
        {
            "name": HOOK_HANDLER,
            "requestHook": {"apiVersion": API_VERSION, "hook": "BeforeClusterDelete"},
            "timeoutSeconds": REQUEST_SECONDS,
            # With Ignore, the controllers would delete a protected Cluster whenever the rulebook is down.
            "failurePolicy": "Fail",
        }
    ],
}


def reason_to_wait(client: KubernetesClient, lease_namespace: str, namespace: str, name: str, uid: str) -> str:
    """Returns an empty string when the delete may go on."""
    if not client.api_version(api_types.CLUSTER):
        raise CloudError("the API server has no Clusters")
    cluster = client.get(api_types.CLUSTER, namespace, name)
    if not cluster or cluster["metadata"]["uid"] != uid:
        return "The API server has no Cluster with this name and uid."
    if not stages.opted_in(cluster):
        return ""
    if not stages.is_deleting(cluster):
        return "The Cluster is not being deleted."
    if stages.is_paused(cluster):
        return "The Cluster is paused."
    history = RunHistory.of(client.get(LEASE, lease_namespace, lease_name(uid)))
    if history.prepared_for == stages.fingerprint(cluster):
        return ""
    if history.fingerprint == stages.fingerprint(cluster) and not history.succeeded:
        return history.message
    return "The cluster's add-ons and DNS records are being removed, and its retained resources saved."


@asynccontextmanager
async def serving(settings: SourceSettings, client: Callable[[], KubernetesClient]) -> AsyncIterator[None]:
    from aiohttp import web  # ansible-rulebook depends on it

    # Its own threads, so that a flood of requests cannot delay the source's other work.
    pool = ThreadPoolExecutor(8)

    async def discovery(request: Any) -> Any:
        return web.json_response(DISCOVERY)

    async def before_delete(request: Any) -> Any:
        try:
            asked = _cluster_named_in(await asyncio.wait_for(request.read(), REQUEST_SECONDS))
        except asyncio.TimeoutError:
            raise web.HTTPRequestTimeout from None
        if not asked:
            raise web.HTTPBadRequest(text="The request must hold a cluster with a namespace, a name and a uid.")
        try:
            ask = partial(reason_to_wait, client(), settings.lease_namespace, *asked)
            reason = await asyncio.get_running_loop().run_in_executor(pool, ask)
        except TeardownError as error:
            log.warning("The hook cannot read Cluster %s/%s: %s", *asked[:2], error)
            reason = "The hook cannot read the Cluster from the API server. See the rulebook's log."
        return web.json_response(_response(reason))

    application = web.Application(client_max_size=LARGEST_REQUEST)
    application.router.add_post(f"/{API_VERSION}/discovery", discovery)
    application.router.add_post(f"/{API_VERSION}/beforeclusterdelete/{HOOK_HANDLER}", before_delete)
    runner = web.AppRunner(application, access_log=None)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, settings.hook_host, settings.hook_port, ssl_context=_tls(settings)).start()
        except OSError as error:
            cause = f"The hook cannot listen on {settings.hook_host}:{settings.hook_port}: {error.strerror}."
            raise Refusal(cause, "Check hook_host and hook_port.") from None
        yield
    finally:
        await runner.cleanup()
        pool.shutdown(wait=False, cancel_futures=True)


def _cluster_named_in(body: bytes) -> list[str] | None:
    try:
        metadata = dig(json.loads(body), "cluster.metadata")
    except (ValueError, RecursionError):
        return None
    parts = [dig(metadata, key) for key in ("namespace", "name", "uid")]
    return parts if all(isinstance(part, str) and _NAME.fullmatch(part) for part in parts) else None


def _response(reason: str) -> Object:
    answer = {"retryAfterSeconds": RETRY_SECONDS, "message": reason} if reason else {"retryAfterSeconds": 0}
    return {"apiVersion": API_VERSION, "kind": "BeforeClusterDeleteResponse", "status": "Success", **answer}


def _tls(settings: SourceSettings) -> ssl.SSLContext:
    """Loads the certificate again when its file changes, because cert-manager renews it in place."""
    files = settings.hook_certfile, settings.hook_keyfile

    def load() -> tuple[int, ssl.SSLContext]:
        changed_at, context = os.stat(files[0]).st_mtime_ns, ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(*files, password="")
        return changed_at, context

    try:
        loaded = load()
    except OSError:
        cause = "hook_certfile and hook_keyfile are not a PEM certificate and its key."
        raise Refusal(cause, "Give a matching pair, and a key with no passphrase.") from None

    def use_newest(connection: Any, server_name: object, first: object) -> None:
        nonlocal loaded
        with suppress(OSError):  # only one of the two files has been replaced so far
            if os.stat(files[0]).st_mtime_ns != loaded[0]:
                loaded = load()
        connection.context = loaded[1]

    loaded[1].sni_callback = use_newest
    return loaded[1]
