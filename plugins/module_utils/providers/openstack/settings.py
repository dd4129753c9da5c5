"""Finds the cloud's settings with openstacksdk's own loader. It contacts nothing."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Mapping
from typing import Any

from ...core.errors import AccessFault, Fault, MissingLibrary, Refusal
from ...core.text import clean, some

# Our option, and what openstacksdk calls it.
_OVERRIDES = {
    "openstack_auth": "auth",
    "openstack_auth_type": "auth_type",
    "openstack_region_name": "region_name",
    "openstack_interface": "interface",
    "openstack_validate_certs": "verify",
    "openstack_ca_cert": "cacert",
    "openstack_client_cert": "cert",
    "openstack_client_key": "key",
}


def load_region(options: Mapping[str, Any]) -> Any:
    """An openstack.config.CloudRegion."""
    try:
        from openstack.config import OpenStackConfig
    except ImportError:
        raise MissingLibrary("openstacksdk", "reach OpenStack", sys.executable) from None

    cloud = options.get("openstack_cloud")
    given = {theirs: options[ours] for ours, theirs in _OVERRIDES.items() if options.get(ours) is not None}
    if isinstance(cloud, Mapping):
        given = {**cloud, **given}
    name = "" if isinstance(cloud, Mapping) else clean(cloud)
    standalone = not name and "auth" in given
    config = _read_files(OpenStackConfig, clean(options.get("openstack_config_file")), standalone)
    if not standalone:
        _check_name(name or config.default_cloud, config)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return config.get_one(name or None, **given)
    except Exception as error:
        # The SDK's own errors name options; any other may quote a value.
        own = type(error).__module__.startswith(("openstack", "keystoneauth"))
        problem = " ".join(str(error).split()) if own else "a setting has the wrong shape; check the indentation"
        raise _misconfigured(
            f"The settings of cloud '{name or config.default_cloud}' cannot be used: {problem}"
        ) from None


def _read_files(loader: Any, path: str, standalone: bool) -> Any:
    source = "openstack_config_file" if path else "OS_CLIENT_CONFIG_FILE"
    path = os.path.expanduser(path or os.environ.get("OS_CLIENT_CONFIG_FILE", ""))
    if path and not standalone:
        # The SDK would move on to the next clouds.yaml, where the same name may be another cloud.
        if not os.path.isfile(path) or not os.access(path, os.R_OK):
            raise _misconfigured(f"{source} names {path}, which is not a file that can be read")
        os.environ["OS_CLIENT_CONFIG_FILE"] = path
    try:
        return loader(load_yaml_config=not standalone, load_envvars=not standalone)
    except Exception as error:
        # A YAML error's own text quotes the line, which may hold the password.
        mark = getattr(error, "problem_mark", None)
        if mark:
            problem = f"{mark.name} is not valid YAML at line {mark.line + 1}, column {mark.column + 1}"
        elif isinstance(error, UnicodeError):
            problem = f"{path or 'clouds.yaml'} is not UTF-8 text; save it as UTF-8"
        elif type(error).__module__.startswith("openstack"):
            problem = " ".join(str(error).split())
        else:
            problem = f"{path or 'clouds.yaml'} is not a mapping of 'clouds:' to named clouds; check its indentation"
        raise _misconfigured(problem) from None


def _check_name(name: str | None, config: Any) -> None:
    clouds = config.cloud_config.get("clouds")
    known = sorted(map(str, clouds)) if isinstance(clouds, Mapping) else []
    known = [cloud for cloud in known if cloud != "defaults"]
    if name in known:
        return
    where = config.config_filename or "clouds.yaml"
    if not known:
        found = f"{where} names no cloud" if config.config_filename else "no clouds.yaml was found"
        raise _misconfigured(f"Cloud '{name}' is unknown: {found}", "Set OS_CLIENT_CONFIG_FILE to your clouds.yaml.")
    problem = f"Cloud '{name}' is not in {where}" if name and name != "defaults" else f"{where} names several clouds"
    raise _misconfigured(problem, f"Set openstack_cloud to one of: {some(known, 20)}.")


def _misconfigured(problem: str, fix: str = "Correct that and run again.") -> Refusal:
    return AccessFault(Fault.MISCONFIGURED, problem.rstrip(".") + ".", fix)
