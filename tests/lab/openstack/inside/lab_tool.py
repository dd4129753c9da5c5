"""Runs one of the services' management commands: lab_tool.py CONSOLE_SCRIPT ARGUMENTS..."""

import runpy
import sys
from pathlib import Path

from lab_common import stay_on_loopback

if __name__ == "__main__":
    stay_on_loopback()
    sys.argv = [str(Path(sys.executable).with_name(sys.argv[1])), *sys.argv[2:]]
    runpy.run_path(sys.argv[0], run_name="__main__")
