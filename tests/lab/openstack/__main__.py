"""Install, start and stop a real OpenStack control plane on 127.0.0.1."""

from __future__ import annotations

import argparse
import sys

from tests.lab.openstack import commands
from tests.lab.openstack.lab import Lab, LabError
from tests.lab.openstack.services import SERVICES


def service_name(text: str) -> str:
    if text not in SERVICES:
        raise argparse.ArgumentTypeError("choose from " + ", ".join(SERVICES))
    return text


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m tests.lab.openstack",
        description=__doc__,
        epilog="OPENSTACK_LAB_DIR moves the lab from build/lab/openstack; OPENSTACK_LAB_PORT_BASE, read by the first "
        "install, moves its ports from 18100.",
    )
    choices = parser.add_subparsers(dest="command", required=True)
    choices.add_parser("install", help="install the packages and create the databases")
    up = choices.add_parser("up", help="start all services, or the named ones and what they need")
    up.add_argument("--fresh", action="store_true", help="first wipe all data")
    down = choices.add_parser("down", help="stop all services, or the named ones")
    for command in (up, down):
        command.add_argument("services", nargs="*", type=service_name)
    choices.add_parser("status", help="list the processes, with their memory and CPU time")
    options = vars(parser.parse_args())
    try:
        getattr(commands, options.pop("command"))(Lab.create(), **options)
    except LabError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
