"""A job's variables file, in the form that AWX 24.6.1 was seen to write."""

from __future__ import annotations

from collections.abc import Mapping

import yaml


class _Tagging(yaml.SafeDumper):
    pass


_Tagging.add_representer(str, lambda dumper, text: dumper.represent_scalar("!unsafe", text))


def variables_file(variables: Mapping[str, object], of_template: Mapping[str, object]) -> str:
    """Every string is tagged, keys too, unless the variable still has the value that the job template gave it."""
    trusted = {name: value for name, value in variables.items() if (name, value) in of_template.items()}
    tagged = {name: value for name, value in variables.items() if name not in trusted}
    parts = ((trusted, yaml.SafeDumper), (tagged, _Tagging))
    return "".join(yaml.dump(part, Dumper=dumper) for part, dumper in parts if part)
