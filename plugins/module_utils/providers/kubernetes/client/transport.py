"""Sends HTTPS requests to one API server through the official client, and raises the errors of core/errors.py."""

from __future__ import annotations

import copy
import json
import ssl
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from concurrent.futures import TimeoutError as Unfinished
from contextlib import contextmanager
from functools import partial
from typing import Any
from urllib.parse import urlencode

from ....core.discovery.provider import Context
from ....core.errors import CloudError, MissingLibrary, Outdated, Retryable, misconfigured
from ....core.http_status import error_for_status
from ....core.text import printable
from ....core.timing import Deadline, retry_after
from ....domain.capi.fields import Object, dig
from .api_server import ApiServer

_LOADING = threading.Lock()


class Unauthorized(CloudError):
    """The API server answered 401, even after a new login."""


class UntrustedApiServer(CloudError):
    """The server's certificate failed verification."""


def require_library() -> None:
    try:
        import kubernetes  # noqa: F401
    except ImportError:
        raise MissingLibrary("kubernetes", "reach a Kubernetes cluster", sys.executable) from None


class Transport:
    """Uses only the official client's configuration and connection pool, since its methods change between releases."""

    def __init__(self, settings: ApiServer, context: Context) -> None:
        self.settings, self.context = settings, context
        self._client: Any = None

    def log_in(self) -> None:
        from kubernetes.client import ApiClient, Configuration
        from kubernetes.config.kube_config import KubeConfigLoader
        from urllib3.exceptions import InsecureRequestWarning

        role, configuration = self.settings.role, Configuration()
        try:
            loader = KubeConfigLoader(
                copy.deepcopy(dict(self.settings.config)),
                config_base_path=self.settings.folder,
                get_google_credentials=_no_google_credentials,
            )
            with _temporary_files_removed():
                _within(self.context.deadline.first_contact(), partial(loader.load_and_set, configuration))
                tls = _tls_context(configuration)
        except Unfinished:
            fix = "If it waits for a browser or a code, log in with kubectl first."
            raise misconfigured(f"The exec plugin of the {role} cluster's kubeconfig did not answer.", fix) from None
        except Exception as error:
            missing = str(error) if str(error).startswith("File does not exist") else type(error).__name__
            fix = "Check its certificates, key and token file. Google's old auth-provider needs an exec plugin instead."
            raise misconfigured(f"The {role} cluster's credentials cannot be loaded ({missing}).", fix) from None
        if not configuration.verify_ssl:
            warnings.simplefilter("ignore", InsecureRequestWarning)
        configuration.connection_pool_maxsize = self.context.request.concurrency
        configuration.ssl_ca_cert = configuration.cert_file = configuration.key_file = None
        client: Any = ApiClient(configuration)
        client.rest_client.pool_manager.connection_pool_kw.update(ssl_context=tls, ca_certs=None)
        self._client = client

    def close(self) -> None:
        if self._client:
            self._client.rest_client.pool_manager.clear()

    def send(
        self,
        method: str,
        path: str,
        body: Object | None = None,
        *,
        query: Mapping[str, Any] | None = None,
        accept: str = "application/json",
        deadline: Deadline | None = None,
    ) -> Object:
        what = printable(f"{method} {path}")
        # An access review is a POST that stores nothing.
        if method != "GET" and not path.endswith("/selfsubjectaccessreviews"):
            self.context.guard.allow(what)
        content = "application/merge-patch+json" if method == "PATCH" else "application/json"
        url = self.settings.url + path + (f"?{urlencode(query)}" if query else "")
        headers = {"Accept": accept, "Content-Type": content, "User-Agent": "clusterops.teardown"}
        request = (method, url, headers, body, deadline or self.context.deadline)
        reply = self._exchange(*request)
        if reply.status == 401:
            self.log_in()
            reply = self._exchange(*request)
        self.context.request.clock.set_from_header(f"{self.settings.role} cluster", reply.headers.get("Date"))
        return _document(reply, what)

    def _exchange(self, method: str, url: str, headers: dict[str, str], body: Object | None, deadline: Deadline) -> Any:
        from urllib3.exceptions import HTTPError

        client = self._client
        login = {auth["key"]: auth["value"] for auth in client.configuration.auth_settings().values() if auth["value"]}
        try:
            return client.rest_client.pool_manager.request(
                method,
                url,
                body=None if body is None else json.dumps(body).encode(),
                headers=headers | login,
                timeout=deadline.request_timeout(),
                retries=False,
                redirect=False,
            )
        except (HTTPError, OSError) as error:
            text = str(error)
            if "CERTIFICATE_VERIFY_FAILED" in text or "doesn't match" in text:
                raise UntrustedApiServer(f"the certificate of {self.settings.url} is not trusted") from None
            raise Retryable(f"{self.settings.url} did not answer ({type(error).__name__})") from None


def _within(deadline: Deadline, action: Callable[[], object]) -> None:
    """Runs a kubeconfig's exec plugin with a time limit, which the Kubernetes client does not set.

    It uses a daemon thread, because Python waits for a thread pool's workers before it exits.
    """
    result: Future[object] = Future()

    def run() -> None:
        try:
            result.set_result(action())
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    result.result(deadline.remaining)


def _no_google_credentials() -> None:
    """Replaces the Kubernetes client's Google login, which would contact the cloud metadata address."""
    raise NotImplementedError


@contextmanager
def _temporary_files_removed() -> Iterator[None]:
    """Removes the temporary file to which the Kubernetes client writes the private key.

    The client itself removes it only at a normal exit. All logins share that file, so they take turns.
    """
    from kubernetes.config.kube_config import _cleanup_temp_files

    with _LOADING:
        try:
            yield
        finally:
            _cleanup_temp_files()


def _tls_context(configuration: Any) -> ssl.SSLContext:
    """Loads the certificates and the key into memory.

    A damaged file then fails at login, and is not mistaken for a lost connection later.
    """
    from urllib3.util.ssl_ import create_urllib3_context

    context = create_urllib3_context(cert_reqs=ssl.CERT_REQUIRED if configuration.verify_ssl else ssl.CERT_NONE)
    if configuration.ssl_ca_cert:
        context.load_verify_locations(configuration.ssl_ca_cert)
    else:
        context.load_default_certs()
    if configuration.cert_file:
        context.load_cert_chain(configuration.cert_file, configuration.key_file, password="")
    return context


def _document(reply: Any, what: str) -> Object:
    try:
        document = json.loads(reply.data)
    except ValueError:
        document = None
    if reply.status < 300:
        if not isinstance(document, dict):
            raise Retryable(f"{what} was answered with something that is not JSON")
        return document
    message = printable(f"{what} answered {reply.status} {str(dig(document, 'message') or '')[:300]}".strip())
    if reply.status == 404 and "text/html" in reply.headers.get("Content-Type", ""):
        # The API server answers in JSON, so this 404 comes from a proxy and does not mean that the object is gone.
        raise Retryable(message, retry_after(reply.headers.get("Retry-After")))
    if reply.status == 409 and dig(document, "reason") == "Conflict":
        raise Outdated(message)
    if reply.status == 401:
        raise Unauthorized(message)
    raise error_for_status(reply.status, message, reply.headers.get("Retry-After"))
