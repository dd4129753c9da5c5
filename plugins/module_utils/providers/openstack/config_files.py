"""Reads clouds.yaml and its companions where openstacksdk looks for them, but not as it does.

The SDK passes over a broken file and takes the next, where the same name may be another cloud.
"""

from __future__ import annotations

import json
import os
from typing import Any

from ...core.errors import AccessFault, Fault, Refusal
from ...core.files import read_text

_INDENT = "Check its indentation: 'clouds:' holds named clouds, and each of those holds 'auth:'."


def misconfigured(problem: str, fix: str = "Correct that and run again.") -> AccessFault:
    return AccessFault(Fault.MISCONFIGURED, problem.rstrip(".") + ".", fix)


def read_config(loader: Any, path: str, source: str) -> Any:
    """An OpenStackConfig from `loader`. A `path`, which `source` names, is the only clouds.yaml that is read."""

    class Strict(loader):
        def _load_config_file(self) -> Any:
            if not path:
                return super()._load_config_file()
            if not os.path.isfile(path) or not os.access(path, os.R_OK):
                raise misconfigured(f"{source} names {path}, which is not a file that can be read")
            return self._load_yaml_json_file([path])

        def _load_yaml_json_file(self, paths: list[str]) -> Any:
            found = next((each for each in paths if os.path.isfile(each) and os.access(each, os.R_OK)), None)
            return found, _document(found) if found else {}

    try:
        return Strict()
    except AccessFault:
        raise
    except Exception as error:
        if type(error).__module__.startswith("openstack"):
            raise misconfigured(" ".join(str(error).split())) from None
        raise misconfigured(f"{path or 'clouds.yaml'} has a section of the wrong shape", _INDENT) from None


def _document(path: str) -> dict[str, Any]:
    import yaml

    class AsTyped(yaml.SafeLoader):
        """A password of 0123 or 1e5 is that text, not a number."""

    for tag in ("int", "float", "timestamp"):
        AsTyped.add_constructor(f"tag:yaml.org,2002:{tag}", lambda loader, node: node.value)
    try:
        text = read_text(path, "OpenStack's settings")
        document = json.loads(text) if path.endswith(".json") else yaml.load(text, AsTyped)
    except Refusal as refusal:
        raise misconfigured(refusal.cause, "Save the file as UTF-8.") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        # The error's own text quotes the line, which may hold the password.
        mark = getattr(error, "problem_mark", None)
        line, column = (
            (mark.line + 1, mark.column + 1) if mark else (getattr(error, "lineno", 0), getattr(error, "colno", 0))
        )
        where = f" at line {line}, column {column}" if line else ""
        fix = "Look there for a tab, a non-breaking space, pasted markup, or a value that needs quotes."
        raise misconfigured(f"{path} is not valid {'JSON' if path.endswith('.json') else 'YAML'}{where}", fix) from None
    if document is not None and not isinstance(document, dict):
        raise misconfigured(
            f"{path} is not a clouds.yaml", "An openrc file is not named here: source it in your shell."
        )
    clouds = (document or {}).get("clouds", {})
    if not isinstance(clouds, dict):
        raise misconfigured(f"'clouds' in {path} holds no named clouds", _INDENT)
    return document or {}  # older releases of the SDK take no None
