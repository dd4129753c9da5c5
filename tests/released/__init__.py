"""What each release wrote and documented, so that tests can hold later versions to it."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent
RELEASES = sorted(path.name for path in FOLDER.glob("[0-9]*"))


def saved(release: str, name: str) -> Any:
    return json.loads((FOLDER / release / name).read_text())
