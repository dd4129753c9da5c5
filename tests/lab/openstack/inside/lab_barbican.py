"""Barbican's API, which does its own work when it has no queue."""

from lab_common import LAB
from paste import deploy


def application():
    return deploy.loadapp(f"config:{LAB / 'etc/barbican/barbican-api-paste.ini'}")
