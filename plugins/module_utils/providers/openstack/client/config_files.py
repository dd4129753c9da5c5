"""Reads clouds.yaml, secure.yaml and clouds-public.yaml more strictly than openstacksdk does.

The SDK skips an unreadable file and takes the next, where the same name may be another cloud. It also takes the first
of several regions, and reads `insecure: "false"` as true. It has no public hook for reading files or choosing a region,
so we override private methods. test_sdk_contract.py pins them.
"""

from __future__ import annotations

import os
import re
from typing import Any

from ....core.errors import AccessFault, Refusal, misconfigured
from ....core.files import is_content
from ....core.text import boolean, clean, some
from ....domain.documents.reader import read_document

_INDENT = "Check its indentation: 'clouds:' holds named clouds, and each of those holds 'auth:'."


def read_config(loader: Any, path: str, source: str, **arguments: bool) -> Any:
    """Builds a strict subclass of `loader`, which is the SDK's OpenStackConfig.

    When `path` is given, no other clouds.yaml is read. `source` is the option or variable that gave the path.
    """

    class StrictConfig(loader):
        def _load_config_file(self) -> Any:
            if not path:
                return super()._load_config_file()
            if is_content(path):
                raise misconfigured(f"{source} holds a file's content, not a path", "Give the path of clouds.yaml.")
            if not os.path.isfile(path) or not os.access(path, os.R_OK):
                raise misconfigured(f"{source} names {path}, which is not a file that can be read")
            return self._load_yaml_json_file([path])

        def _load_yaml_json_file(self, paths: list[str]) -> Any:
            found = next((each for each in paths if os.path.isfile(each) and os.access(each, os.R_OK)), None)
            return found, _document(found) if found else {}

        def _get_region(self, cloud: str | None = None, region_name: str | None = "") -> Any:
            if cloud and not region_name:
                # openstacksdk 4.0 gives None for a cloud that names no region.
                listed = [str(region["name"]) for region in self._get_known_regions(cloud) or ()]
                region_name = _one_region(cloud, self.cloud_config["clouds"][cloud], listed)
            return super()._get_region(cloud, region_name)

        def magic_fixes(self, config: dict[str, Any]) -> Any:
            return super().magic_fixes(_normalized(config))

    try:
        return StrictConfig(**arguments)
    except AccessFault:
        raise
    except Exception as error:
        if type(error).__module__.startswith("openstack"):
            raise misconfigured(" ".join(str(error).split())) from None
        raise misconfigured(f"{path or 'clouds.yaml'} has a section of the wrong shape", _INDENT) from None


def _one_region(cloud: str, entry: dict[str, Any], listed: list[str]) -> str:
    if (chosen := clean(entry.get("region_name"))) in listed:
        return chosen
    if len(set(listed)) > 1:
        fix = f"Set openstack_region_name to one of: {some(listed, 20)}."
        raise misconfigured(f"Cloud '{cloud}' has several regions", fix)
    return ""


def _normalized(config: dict[str, Any]) -> dict[str, Any]:
    for name in ("verify", "insecure"):
        if clean(config.get(name)):
            meant = boolean(config[name])
            if meant is None:
                raise misconfigured(f"The cloud's setting '{name}' is neither true nor false", "Put a CA in cacert.")
            config[name] = meant
        else:
            config.pop(name, None)
    if isinstance(config.get("interface"), str):
        config["interface"] = re.sub("url$", "", clean(config["interface"]).lower())
    # gophercloud needs no auth_type for an application credential, so files written for Kubernetes often lack it.
    auth = {**config, **config["auth"]}
    if config.get("auth_type") == "password" and auth.get("application_credential_secret") and not auth.get("password"):
        config["auth_type"] = "v3applicationcredential"
    return config


def _document(path: str) -> dict[str, Any]:
    try:
        document = read_document(path, "OpenStack's settings")
    except Refusal as refusal:
        raise misconfigured(refusal.cause, refusal.fix) from None
    if document is not None and not isinstance(document, dict):
        raise misconfigured(f"{path} is not a clouds.yaml", "If it is an openrc file, source it in your shell instead.")
    clouds = (document or {}).get("clouds", {})
    if not isinstance(clouds, dict):
        raise misconfigured(f"'clouds' in {path} holds no named clouds", _INDENT)
    # An empty file gives None, which older releases of the SDK do not accept.
    return {key: _numbers_as_text(value) for key, value in (document or {}).items()}


def _numbers_as_text(value: Any) -> Any:
    """Turns numbers into text, because a password may be 12345. The SDK converts numeric settings back."""
    if isinstance(value, dict):
        return {key: _numbers_as_text(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_numbers_as_text(inner) for inner in value]
    return str(value) if type(value) in (int, float) else value
