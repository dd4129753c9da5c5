"""`python -m tests.lab.clouddns install` checks that the stand-in can run; it has nothing to download."""

from __future__ import annotations

import argparse
import importlib.util
import sys


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tests.lab.clouddns", description=__doc__)
    parser.add_argument("command", choices=["install"])
    parser.parse_args()
    missing = [name for name in ("cryptography", "googleapiclient", "jsonschema") if not importlib.util.find_spec(name)]
    if missing:
        sys.exit(f"The Cloud DNS stand-in needs {', '.join(missing)}: install tests/requirements.txt.")


main()
