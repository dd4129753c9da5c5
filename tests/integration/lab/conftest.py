from tests.lab.kubernetes.fixtures import (  # noqa: F401
    control_plane,
    management,
    management_server,
    workload,
    workload_server,
)
from tests.lab.vsphere.fixtures import vcenter, vcsim  # noqa: F401
