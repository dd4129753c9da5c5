"""Loads a kubeconfig's credentials with the official client, and makes the connection pool for its API server."""

from __future__ import annotations

import base64
import copy
import json
import os
import shutil
import ssl
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import contextmanager
from functools import partial
from typing import Any
from urllib.parse import unquote, urlsplit

from ....core.errors import AccessFault, Fault, MissingLibrary, misconfigured
from ....core.text import clean, printable
from ....core.timing import Deadline
from .api_server import ApiServer

_LOADING = threading.Lock()


def api_client(settings: ApiServer, deadline: Deadline, concurrency: int) -> Any:
    from kubernetes.client import ApiClient, Configuration
    from kubernetes.config.kube_config import KubeConfigLoader
    from urllib3.exceptions import InsecureRequestWarning

    role, configuration, config = settings.role, Configuration(), copy.deepcopy(dict(settings.config))
    user = config["users"][0]["user"]
    _replace_auth_provider(user, role)
    try:
        loader = KubeConfigLoader(
            config, config_base_path=settings.folder, get_google_credentials=_no_google_credentials
        )
        with _temporary_files_removed():
            _within(deadline, partial(loader.load_and_set, configuration))
            tls = _tls_context(configuration)
    except TimeoutError:
        cause = f"The exec plugin of the {role} cluster's kubeconfig did not answer; {deadline.advice}."
        raise misconfigured(cause, "If it waits for a browser or a code, log in with kubectl first.") from None
    except Exception as error:
        missing = str(error) if str(error).startswith("File does not exist") else type(error).__name__
        fix = "Check its certificates, key and token file. Google's old auth-provider needs an exec plugin instead."
        raise misconfigured(f"The {role} cluster's credentials cannot be loaded ({missing}).", fix) from None
    if user.get("exec") and not (configuration.api_key or configuration.cert_file):
        # The client only logs a plugin's failure, and would go on without credentials.
        raise _plugin_fault(user["exec"], settings)
    if not configuration.verify_ssl:
        warnings.simplefilter("ignore", InsecureRequestWarning)
    configuration.connection_pool_maxsize = concurrency
    configuration.ssl_ca_cert = configuration.cert_file = configuration.key_file = None
    proxy, configuration.proxy = settings.proxy_url or configuration.proxy, None
    client: Any = ApiClient(configuration)
    pool = client.rest_client.pool_manager
    pool.connection_pool_kw.update(ssl_context=tls, ca_certs=None)
    if proxy and (settings.proxy_url or not _bypasses_proxy(settings.url)):
        client.rest_client.pool_manager = _through_proxy(proxy, pool.connection_pool_kw, role)
    return client


def _bypasses_proxy(url: str) -> bool:
    from requests.utils import should_bypass_proxies

    return should_bypass_proxies(url, None)


def _through_proxy(url: str, pool_options: Mapping[str, Any], role: str) -> Any:
    """We make this pool ourselves, because the client's support for proxies differs between its releases."""
    import urllib3

    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https", "socks5", "socks5h") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        fix = "Set proxy-url in its kubeconfig to a URL that starts with http://, https:// or socks5://."
        raise misconfigured(f"The proxy of the {role} cluster cannot be used.", fix)
    username, password = unquote(parts.username or ""), unquote(parts.password or "")
    address = parts.netloc.rpartition("@")[2]
    if parts.scheme.startswith("http"):
        headers = urllib3.make_headers(proxy_basic_auth=f"{username}:{password}") if username else None
        return urllib3.ProxyManager(f"{parts.scheme}://{address}", proxy_headers=headers, **pool_options)
    try:
        import socks  # noqa: F401
    except ImportError:
        raise MissingLibrary("PySocks", f"use the {role} cluster's socks5 proxy", sys.executable) from None
    from urllib3.contrib.socks import SOCKSProxyManager

    # With socks5h the proxy resolves the server's name, as it does for kubectl.
    return SOCKSProxyManager(f"socks5h://{address}", username or None, password or None, **pool_options)


def _replace_auth_provider(user: dict[str, Any], role: str) -> None:
    """Uses an OIDC provider's id-token as a plain token, so that the client never refreshes it.

    A refresh can use up the refresh token. We do not write to a kubeconfig, so kubectl would be left with a dead one.
    """
    provider = user.get("auth-provider")
    if not isinstance(provider, Mapping) or provider.get("name") == "gcp":
        return
    if provider.get("name") != "oidc":
        cause = f"{role}_kubeconfig has the auth-provider '{clean(provider.get('name'))[:40]}', which is not supported."
        raise misconfigured(cause, "Use an exec plugin instead, such as kubelogin.")
    given = provider.get("config")
    token = clean(given.get("id-token")) if isinstance(given, Mapping) else ""
    if not _is_current(token):
        raise AccessFault(
            Fault.EXPIRED_OR_REVOKED,
            f"The OIDC id-token in {role}_kubeconfig is missing or has expired, and a run never refreshes it.",
            "Run any kubectl command with that file, which saves a new token, and run again. Or use an exec plugin.",
        )
    del user["auth-provider"]
    user["token"] = token


def _is_current(token: str) -> bool:
    try:
        claims = json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))
        return token.isprintable() and bool(claims.get("exp", float("inf")) > time.time())
    except (ValueError, LookupError, AttributeError, TypeError):
        return False


def _plugin_fault(plugin: Any, settings: ApiServer) -> AccessFault:
    """The plugin's own output is not quoted, because it can hold a secret."""
    plugin = plugin if isinstance(plugin, Mapping) else {}
    command = clean(plugin.get("command"))
    what = f"The exec plugin '{command[:200]}' of {settings.role}_kubeconfig"
    if not shutil.which(os.path.join(settings.folder, command) if os.sep in command else command):
        hint = " ".join(clean(plugin.get("installHint")).split())[:300]
        fix = f"Install it where this module runs, or give its full path in the kubeconfig. {hint}"
        return misconfigured(f"{what} is not installed, or is not on PATH.", fix.strip())
    cause = printable(f"{what} failed, or gave no credentials.")
    return AccessFault(Fault.EXPIRED_OR_REVOKED, cause, "Run kubectl with that file to see why, and to log in again.")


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
    while not wait([result], 0.25).done:
        if deadline.passed or deadline.abandoned():
            raise TimeoutError
    result.result()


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
