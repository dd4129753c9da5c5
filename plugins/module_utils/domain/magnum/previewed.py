"""The templates that earlier tasks of a preview would create, change or delete.

Magnum knows nothing of them. The action plugin keeps them for the run, and passes them to later tasks in check mode.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...core.settings import Options

# A template's preview returns its entry under this key, and later tasks get all the entries under it.
PREVIEWED = "previewed_templates"


@dataclass(frozen=True)
class PreviewedTemplates:
    # Each has `place`, `uuid` and `template`, which is empty for a delete.
    entries: Sequence[Mapping[str, Any]]

    @classmethod
    def parse(cls, options: Options) -> PreviewedTemplates:
        return cls(options.get(PREVIEWED) or ())
