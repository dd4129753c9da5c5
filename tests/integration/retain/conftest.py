from __future__ import annotations

from tests.lab.vsphere.fixtures import vcenter, vcsim  # noqa: F401
