from __future__ import annotations

import pytest

from tests.lab.vsphere.fixtures import vcenter, vcsim  # noqa: F401


@pytest.fixture
def product(vcenter):  # noqa: F811
    # pytest loads this file before Ansible's collection loader is ready.
    from tests.integration.vsphere.product import Product

    return Product(vcenter)
