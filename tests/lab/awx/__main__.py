"""`python -m tests.lab.awx install`"""

from __future__ import annotations

import sys

from tests.lab.awx.collection import install

if sys.argv[1:] != ["install"]:
    sys.exit("Usage: python -m tests.lab.awx install")
print(install())
