"""python -m tests.lab.kubernetes install"""

from __future__ import annotations

import argparse

from tests.lab.kubernetes.install import install

parser = argparse.ArgumentParser(prog="python -m tests.lab.kubernetes", description="Manage the Kubernetes lab.")
parser.add_argument("command", choices=["install"])
parser.parse_args()
install()
