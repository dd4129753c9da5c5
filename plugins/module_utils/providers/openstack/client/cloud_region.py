"""Combines clouds.yaml, the environment and the module's options into one CloudRegion. It sends no request."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Mapping
from typing import Any

from ....core.errors import AccessFault, MissingLibrary, misconfigured
from ....core.files import is_content
from ....core.text import clean, some
from .config_files import read_config
from .settings import OpenStackSettings


def load_region(settings: OpenStackSettings) -> Any:
    """Returns an openstack.config.CloudRegion, or raises AccessFault for settings that cannot work."""
    try:
        from openstack.config import OpenStackConfig
    except ImportError:
        raise MissingLibrary("openstacksdk", "reach OpenStack", sys.executable) from None

    name, given = settings.cloud, settings.overrides
    standalone = not name and "auth" in given
    config = _read_files(OpenStackConfig, settings.config_file, standalone)
    if not standalone:
        _check_name(name or config.default_cloud, config)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            region = config.get_one(name or None, **given)
    except AccessFault:
        raise
    except Exception as error:
        # The SDK's own errors only name options. Another error could quote a value, such as a password.
        own = type(error).__module__.startswith(("openstack", "keystoneauth"))
        problem = " ".join(str(error).split()) if own else "a setting has the wrong shape; check the indentation"
        raise misconfigured(
            f"The settings of cloud '{name or config.default_cloud}' cannot be used: {problem}"
        ) from None
    _check_usable(region)
    return region


def _read_files(loader: Any, path: str, standalone: bool) -> Any:
    if standalone:
        return read_config(loader, "", "", load_yaml_config=False, load_envvars=False)
    source = "openstack_config_file" if path else "OS_CLIENT_CONFIG_FILE"
    return read_config(loader, os.path.expanduser(path or clean(os.environ.get(source))), source)


def _check_name(name: str | None, config: Any) -> None:
    clouds = config.cloud_config.get("clouds")
    known = sorted(map(str, clouds)) if isinstance(clouds, Mapping) else []
    known = [cloud for cloud in known if cloud != "defaults"]
    if name in known:
        return
    # The value looks like pasted YAML and may hold a password, so the message does not quote it.
    if name and any(sign in name for sign in ("\n", "=", "{", ": ")):
        raise misconfigured(
            "openstack_cloud is neither a name nor a dictionary", "Give an entry's name in clouds.yaml."
        )
    where = config.config_filename or "clouds.yaml"
    if not known:
        found = f"{where} names no cloud" if config.config_filename else "no clouds.yaml was found"
        raise misconfigured(f"Cloud '{name}' is unknown: {found}", "Set OS_CLIENT_CONFIG_FILE to your clouds.yaml.")
    problem = f"Cloud '{name}' is not in {where}" if name and name != "defaults" else f"{where} names several clouds"
    raise misconfigured(problem, f"Set openstack_cloud to one of: {some(known, 20)}.")


def _check_usable(region: Any) -> None:
    """Refuses bad settings before the login.

    Otherwise Keystone would count a missing password as a failed login, and the SDK would report a missing CA file as a
    network error.
    """
    settings, auth = region.config, region.config.get("auth") or {}
    kind = str(settings.get("auth_type"))
    if kind in ("password", "v3password") and auth.get("auth_url"):
        for what, given in (
            ("password", auth.get("password")),
            ("username", auth.get("username") or auth.get("user_id")),
        ):
            if not given:
                fix = f"Set auth.{what} in clouds.yaml or secure.yaml; nothing prompts for it."
                raise misconfigured(f"Cloud '{region.name}' has no {what}", fix)
    for secret in ("password", "application_credential_secret"):
        if not isinstance(auth.get(secret) or "", str):
            raise misconfigured(f"The {secret} of cloud '{region.name}' is not text", "Put it in quotes.")
    for option in ("cacert", "cert", "key"):
        path = settings.get(option)
        unused = option == "cacert" and settings.get("verify") is False
        if path and not unused and not os.path.exists(os.path.expanduser(str(path))):
            shown = "PEM text, not a path" if is_content(path) else f"{path}, which does not exist"
            raise misconfigured(f"The {option} of cloud '{region.name}' is {shown}")
