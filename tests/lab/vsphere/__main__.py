"""`python -m tests.lab.vsphere install` builds the simulator."""

from __future__ import annotations

import argparse

from tests.lab.vsphere.simulator import install

parser = argparse.ArgumentParser(prog="python -m tests.lab.vsphere", description=__doc__)
parser.add_argument("command", choices=["install"])
parser.parse_args()
print(install())
