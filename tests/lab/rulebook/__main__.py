"""`python -m tests.lab.rulebook install`"""

import sys

from tests.lab.rulebook import java

if sys.argv[1:] != ["install"]:
    raise SystemExit("Usage: python -m tests.lab.rulebook install")
java.install()
